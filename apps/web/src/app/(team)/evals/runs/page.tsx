import { describeProgress } from '@warrant/evals/words';
import { can, dollars, type EvalRun, isOver, labelOfRun, plural } from '@warrant/protocol';
import { Play } from 'lucide-react';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { requireCaller } from '#server/session.ts';
import { buttonStyle } from '#ui/button.tsx';
import { Empty } from '#ui/empty.tsx';
import { KeepFresh } from '#ui/keep-fresh.tsx';
import { PageTitle } from '#ui/section.tsx';
import { ablationPage, runPage } from './links.ts';
import { ProgressBar, RunBadge } from './marks.tsx';

export const metadata: Metadata = { title: 'Eval runs' };

/** An ablation is one row, under its baseline. */
function Row({ run, variants }: { run: EvalRun; variants: EvalRun[] }): ReactNode {
  const { id, suite, settings, progress, by, createdAt } = run;
  const usd = [run, ...variants].reduce((sum, { spent }) => sum + spent.usd, 0);
  const status = [run, ...variants].find((each) => !isOver(each))?.status ?? run.status;
  const facts = [
    run.baseline && `ablation of ${plural(variants.length, 'mechanism')}`,
    by.name,
    createdAt.slice(0, 10),
  ];
  return (
    <li>
      <Link
        href={run.baseline ? ablationPage(id) : runPage(id)}
        prefetch={false}
        className="flex flex-wrap items-center gap-x-6 gap-y-2 px-4 py-3 -outline-offset-2 hover:bg-ink/3"
      >
        <span className="min-w-0 flex-1 basis-64">
          <span className="flex flex-wrap items-center gap-x-2 font-medium">
            {suite}, {labelOfRun(settings)} <RunBadge status={status} />
          </span>
          <span className="text-sm text-muted">{[...facts, usd > 0 && dollars(usd)].filter(Boolean).join(' · ')}</span>
        </span>
        <span className="w-full text-sm tabular-nums sm:w-64">
          {isOver(run)
            ? `${progress.resolved} of ${plural(progress.valid, 'valid trial')} resolved`
            : describeProgress(progress)}
          <ProgressBar progress={progress} className="mt-1" />
        </span>
      </Link>
    </li>
  );
}

export default async function RunsPage(): Promise<ReactNode> {
  const { team, actor } = await requireCaller();
  const runs = await team.evals.runs.list();
  const leading = runs.filter(({ id, baseline }) => !baseline || baseline === id);
  return (
    <div className="space-y-4">
      <PageTitle title="Runs" text="Each tries the cases of a suite under one profile, behind your team's own tasks.">
        {can(actor, 'work') && (
          <Link href="/evals/runs/new" className={buttonStyle({ variant: 'primary' })}>
            <Play /> Start a run
          </Link>
        )}
      </PageTitle>
      {runs.length === 0 ? (
        <Empty
          icon={Play}
          title="No runs yet"
          text="Run a suite's reference patches first: that needs no model, and shows which cases work here."
        />
      ) : (
        <ul className="card divide-y overflow-hidden">
          {leading.map((run) => (
            <Row key={run.id} run={run} variants={runs.filter((each) => each !== run && each.baseline === run.id)} />
          ))}
        </ul>
      )}
      {!runs.every(isOver) && <KeepFresh />}
    </div>
  );
}
