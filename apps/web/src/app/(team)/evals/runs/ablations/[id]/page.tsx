import * as words from '@warrant/evals/words';
import { isOver, labelOfRun, plural } from '@warrant/protocol';
import type { Metadata } from 'next';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { readAblation } from '#server/evals/reading.ts';
import { requireCaller } from '#server/session.ts';
import { buttonStyle } from '#ui/button.tsx';
import { KeepFresh } from '#ui/keep-fresh.tsx';
import { PageTitle } from '#ui/section.tsx';
import { Badge, Notice } from '#ui/tone.tsx';
import { ChartCard } from '../../../../insights/charts.tsx';
import { orNotFound } from '../../../../tasks/or-not-found.ts';
import { MECHANISMS } from '../../../profiles/mechanism-names.ts';
import { CancelRun } from '../../actions.tsx';
import { Intervals } from '../../charts.tsx';
import { comparisonPage, runPage } from '../../links.ts';
import { ProgressBar } from '../../marks.tsx';

export const metadata: Metadata = { title: 'Ablation' };

/** A run that is worse without a mechanism speaks for that mechanism. */
const TONES = { worse: 'good', better: 'bad', same: 'neutral', too_few: 'neutral' } as const;

export default async function AblationPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { baseline, variants } = await orNotFound(readAblation(await requireCaller(), (await params).id));
  const runs = [baseline, ...variants.map(({ run }) => run)];
  const progress = words.progressOf(runs);
  const rows = variants.map((variant) => {
    const { mechanism, run, difference, paired } = variant;
    const finding = words.findingOf(variant);
    const costs = words.MEASURED.flatMap((measure) => {
      const change = variant[measure];
      const name = words.MEASURES[measure].label.toLowerCase();
      return change ? `${name} ${words.describeChange(measure, { ...change, interval: null })}` : [];
    });
    return {
      name: mechanism,
      label: (
        <>
          <Link href={comparisonPage(baseline.id, run.id)} prefetch={false} className="link font-medium">
            {MECHANISMS[mechanism] ?? mechanism}
          </Link>{' '}
          <Badge tone={TONES[finding]}>{words.WORTH[finding]}</Badge>
        </>
      ),
      reading: difference
        ? [`${words.describeDifference(difference)} on ${plural(paired, 'case')}`, ...costs].join(' · ')
        : 'No case is paired yet',
      estimate: difference,
    };
  });
  return (
    <div className="space-y-4">
      <PageTitle
        title={`Ablation of ${baseline.suite}, ${labelOfRun(baseline.settings)}`}
        text={words.describeProgress(progress)}
      >
        <div className="flex flex-wrap gap-2">
          <Link href={runPage(baseline.id)} className={buttonStyle()}>
            The baseline's report
          </Link>
          {runs.some(({ status }) => status === 'running') && <CancelRun run={baseline} />}
        </div>
      </PageTitle>
      <ProgressBar progress={progress} />
      {variants[0] && (
        <p className="text-sm text-muted">
          The baseline has {words.describeDenominators(variants[0].denominators.before)}.
        </p>
      )}
      {[...new Set(runs.flatMap(({ reason }) => reason ?? []))].map((reason) => (
        <Notice key={reason} tone="warn">
          Some of its runs stopped. {reason}
        </Notice>
      ))}
      <ChartCard
        title="Without each mechanism"
        text={`With every mechanism on, the agent resolved ${baseline.progress.resolved} of ${plural(baseline.progress.valid, 'valid trial')}. Each bar is how that share moves without one, with its 95% interval: left of zero, the mechanism helps.`}
      >
        <Intervals signed rows={rows} />
      </ChartCard>
      {!runs.every(isOver) && <KeepFresh />}
    </div>
  );
}
