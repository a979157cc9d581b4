import { describeProgress } from '@warrant/evals/words';
import { dollars, isOver, labelOfRun, plural } from '@warrant/protocol';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { readReport } from '#server/evals/reading.ts';
import { requireCaller } from '#server/session.ts';
import { buttonStyle } from '#ui/button.tsx';
import { KeepFresh } from '#ui/keep-fresh.tsx';
import { PageTitle } from '#ui/section.tsx';
import { Notice } from '#ui/tone.tsx';
import { orNotFound } from '../../../tasks/or-not-found.ts';
import { CancelRun, ResumeRun } from '../actions.tsx';
import { ablationPage, comparisonPage } from '../links.ts';
import { ProgressBar, RunBadge } from '../marks.tsx';
import { Denominators, Figures, Provenance } from './figures.tsx';
import { TrialList } from './trial-list.tsx';

export const metadata: Metadata = { title: 'Eval run' };

export default async function RunPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const view = await orNotFound(readReport(await requireCaller(), (await params).id));
  const { run, report, trials } = view;
  const { progress, spent, settings } = run;
  const facts = [
    describeProgress(progress),
    spent.steps > 0 && plural(spent.steps, 'step'),
    spent.usd > 0 && dollars(spent.usd),
    `started by ${run.by.name}`,
  ];
  const unpriced = settings.budget.usd !== undefined && trials.some(({ result }) => result?.used.usd === null);
  return (
    <div className="space-y-4">
      <PageTitle
        title={`${run.suite}, ${labelOfRun(settings)}`}
        text={
          <>
            <RunBadge status={run.status} /> {facts.filter(Boolean).join(' · ')}
          </>
        }
      >
        <div className="flex flex-wrap gap-2">
          {run.baseline && (
            <Link href={ablationPage(run.baseline)} className={buttonStyle()}>
              Its ablation
            </Link>
          )}
          <Link href={comparisonPage(undefined, run.id)} className={buttonStyle()}>
            Compare
          </Link>
          {run.status === 'running' && <CancelRun run={run} />}
          {isOver(run) && progress.valid < progress.trials && <ResumeRun run={run} />}
        </div>
      </PageTitle>
      <ProgressBar progress={progress} />
      {run.reason && <Notice tone="warn">{run.reason}</Notice>}
      {unpriced && (
        <Notice tone="warn">
          The model's price is unknown, so the budget in dollars does not hold. Set it under Settings.
        </Notice>
      )}
      <Denominators report={report} />
      {progress.valid > 0 && <Figures {...view} />}
      <TrialList trials={trials} />
      <Provenance {...view} />
      {!isOver(run) && <KeepFresh />}
    </div>
  );
}
