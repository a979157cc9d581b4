import type { RunComparison } from '@warrant/evals/analysis';
import * as words from '@warrant/evals/words';
import { type EvalRun, isOver, labelOfRun, plural } from '@warrant/protocol';
import { GitCompareArrows } from 'lucide-react';
import type { Metadata } from 'next';
import Form from 'next/form';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { compareRuns } from '#server/evals/reading.ts';
import { requireCaller } from '#server/session.ts';
import { paramsOf } from '#ui/address.ts';
import { Button } from '#ui/button.tsx';
import { Empty } from '#ui/empty.tsx';
import { FilterChoice } from '#ui/filter-fields.tsx';
import { KeepFresh } from '#ui/keep-fresh.tsx';
import { PageTitle } from '#ui/section.tsx';
import { Badge, Mark } from '#ui/tone.tsx';
import { ChartCard } from '../../insights/charts.tsx';
import { orNotFound } from '../../tasks/or-not-found.ts';
import { Intervals } from '../runs/charts.tsx';
import { runPage, tracesPage } from '../runs/links.ts';
import { Facts, FINDING_TONES } from '../runs/marks.tsx';

export const metadata: Metadata = { title: 'Compare runs' };

const nameOf = ({ suite, settings, createdAt }: EvalRun): string =>
  `${suite}, ${labelOfRun(settings)} (${createdAt.slice(0, 16).replace('T', ' ')} UTC)`;

function Result({ comparison }: { comparison: RunComparison }): ReactNode {
  const { a, b, denominators, rates, difference, flips } = comparison;
  const sides = [
    { side: 'A', run: a, counts: denominators.before },
    { side: 'B', run: b, counts: denominators.after },
  ];
  const finding = words.findingOf(comparison);
  const reading =
    rates &&
    difference &&
    `${words.percent(rates.before)} → ${words.percent(rates.after)}, ${words.describeDifference(difference)}`;
  const costs = words.MEASURED.map((measure): [string, string] => {
    const change = comparison[measure];
    const { label, words: amount } = words.MEASURES[measure];
    const means = change ? `${amount(change.before)} → ${amount(change.after)}, ` : '';
    return [label, means + words.describeChange(measure, change)];
  });
  return (
    <div className="grid gap-4 md:grid-cols-2">
      <ChartCard title="B against A" text={words.describePairing(comparison)} className="md:col-span-2">
        <p role="status" className="flex items-center gap-2 text-lg font-semibold">
          <Mark tone={FINDING_TONES[finding]} /> {words.FINDINGS[finding]}
        </p>
        {reading && <Intervals signed rows={[{ name: 'Resolved', reading, estimate: difference }]} />}
        <ul className="space-y-1 text-sm text-muted">
          {sides.map(({ side, run, counts }) => (
            <li key={side}>
              <Link href={runPage(run.id)} className="link text-ink">
                {side}'s report
              </Link>
              : {words.describeDenominators(counts)}
              {isOver(run) ? '.' : ' so far.'}
            </li>
          ))}
        </ul>
      </ChartCard>
      <ChartCard
        title="Cases that flipped"
        headline={plural(flips.length, 'case')}
        text="Each leads to two traces, side by side."
      >
        <ul className="divide-y text-sm">
          {flips.map(({ caseName, before, after }) => {
            const gained = after.passed / after.trials > before.passed / before.trials;
            return (
              <li key={after.task} className="flex items-center justify-between gap-4 py-1.5">
                <Link href={tracesPage(before.task, after.task)} prefetch={false} className="link">
                  {caseName}
                </Link>
                <Badge tone={gained ? 'good' : 'bad'}>
                  {before.passed}/{before.trials} → {after.passed}/{after.trials}
                </Badge>
              </li>
            );
          })}
        </ul>
      </ChartCard>
      <ChartCard title="Cost and time" text="The mean for one trial. From five cases on, with a 95% interval.">
        <Facts facts={costs} />
      </ChartCard>
      {![a, b].every(isOver) && <KeepFresh />}
    </div>
  );
}

export default async function ComparePage({
  searchParams,
}: {
  searchParams: Promise<Record<string, unknown>>;
}): Promise<ReactNode> {
  const [caller, query] = await Promise.all([requireCaller(), searchParams]);
  const { a, b } = paramsOf(['a', 'b'], (name) => query[name]);
  const choices = (await caller.team.evals.runs.list()).map((run): [string, string] => [run.id, nameOf(run)]);
  return (
    <div className="space-y-4">
      <PageTitle title="Compare" text="Two profiles or models on the same cases, paired case by case." />
      <Form
        key={`${a} ${b}`}
        action="/evals/compare"
        className="grid items-end gap-3 md:grid-cols-[1fr_1fr_max-content]"
      >
        <FilterChoice label="A, the baseline" name="a" any="Choose a run" required defaultValue={a} choices={choices} />
        <FilterChoice
          label="B, the candidate"
          name="b"
          any="Choose a run"
          required
          defaultValue={b}
          choices={choices}
        />
        <Button type="submit">Compare</Button>
      </Form>
      {a && b ? (
        <Result comparison={await orNotFound(compareRuns(caller, { a, b }))} />
      ) : (
        <Empty
          icon={GitCompareArrows}
          title="Choose two runs"
          text="Run one suite twice, and change one thing in between."
        />
      )}
    </div>
  );
}
