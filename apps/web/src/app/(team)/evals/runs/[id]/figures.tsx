import type { Report, RunReport } from '@warrant/evals/analysis';
import * as words from '@warrant/evals/words';
import { describeTraceRule, dollars, FAULT_WORDS, layerName, plural } from '@warrant/protocol';
import type { ReactNode } from 'react';
import { ChartCard, Ranking } from '../../../insights/charts.tsx';
import { HorizonChart, Intervals } from '../charts.tsx';
import { Facts } from '../marks.tsx';

/** With many repeats, these say it all. */
const SHOWN_K = [2, 3, 5, 10];

export function Denominators({ report: { denominators, pass } }: Pick<RunReport, 'report'>): ReactNode {
  const { cases, built, trials, valid } = denominators;
  const rate = pass[0]?.any;
  const tiles = [
    [
      'Resolved',
      rate ? words.percent(rate.value) : '–',
      rate && `likely ${words.percent(rate.low)} to ${words.percent(rate.high)}`,
    ],
    ['Cases', cases],
    ['Environments built', built, `of ${cases}`],
    ['Valid verdicts', valid, `of ${trials}`],
  ];
  return (
    <dl className="grid grid-cols-2 gap-4 md:grid-cols-4">
      {tiles.map(([name, value, aside]) => (
        <div key={name} className="card p-4">
          <dt className="text-sm text-muted">{name}</dt>
          <dd className="tabular-nums">
            <span className="text-2xl font-semibold">{value}</span>{' '}
            <span className="text-sm whitespace-nowrap text-muted">{aside}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function PassRates({ pass }: Pick<Report, 'pass'>): ReactNode {
  const rows = pass
    .filter(({ k }) => k === 1 || k === pass.length || SHOWN_K.includes(k))
    .flatMap(({ k, cases, any, all }) =>
      Object.entries({ [`pass@${k}`]: any, ...(k > 1 && { [`pass^${k}`]: all }) }).map(([name, estimate]) => ({
        name,
        label: <code>{name}</code>,
        reading: `${words.describeEstimate(estimate)}, ${plural(cases, 'case')}`,
        estimate,
      })),
    );
  return (
    <ChartCard title="Pass rates" text="pass@k: one of k tries is resolved. pass^k: all k are. Bars are 95% intervals.">
      <Intervals rows={rows} />
      {pass.length === 1 && <p className="text-sm text-muted">A run with repeats also shows how reliably it passes.</p>}
    </ChartCard>
  );
}

export function Figures({ run, report }: RunReport): ReactNode {
  const { horizon, layers, medians } = report;
  const failures = layers.reduce((sum, { trials }) => sum + trials, 0);
  if (run.settings.solver !== 'model') return null;
  return (
    <div className="grid gap-4 md:grid-cols-2">
      <ChartCard
        title="Six dimensions"
        text="The share of trials that did well on each, among those that put it to the test."
      >
        <Intervals
          rows={Object.entries(report.dimensions).map(([name, share]) => ({
            name,
            reading: words.describeShare(share),
            estimate: share.rate,
          }))}
        />
      </ChartCard>
      <PassRates pass={report.pass} />
      <ChartCard
        title="Which layer failed"
        headline={plural(failures, 'trial')}
        text="By the likeliest cause in each trial's log."
      >
        <Ranking
          fill="bg-bad"
          empty="No trial failed."
          ranks={layers.map(({ layer, trials }) => ({
            label: <span className="block first-letter:uppercase">{layerName(layer)}</span>,
            reading: String(trials),
            href: `#${layer}`,
            share: trials / failures,
          }))}
        />
      </ChartCard>
      <ChartCard title="The graders" text="Warrant's own verdict, and the others, beside the hidden tests.">
        <Facts facts={words.describeGraders(report)} />
      </ChartCard>
      <ChartCard title="The median trial" text="The agent's own work, without grading.">
        <Facts
          facts={[
            ...words.MEASURED.map((measure): [string, string] => [
              words.MEASURES[measure].label,
              words.describeMeasure(measure, medians[measure]),
            ]),
            ['Cost of the run for each resolved trial', words.describeMeasure('usd', report.usdPerResolved)],
          ]}
        />
      </ChartCard>
      {horizon && (
        <ChartCard
          title="Time horizon"
          text="How long a task may take a person, for the agent to resolve it this often."
        >
          {horizon.points.length > 1 && <HorizonChart horizon={horizon} />}
          {horizon.curve ? (
            <Facts facts={horizon.horizons.map((each) => [words.percent(each.share), words.describeHorizon(each)])} />
          ) : (
            <p className="text-sm text-muted">{horizon.reason}</p>
          )}
        </ChartCard>
      )}
    </div>
  );
}

export function Provenance({ run: { id, settings }, report }: RunReport): ReactNode {
  const { profile, budget, trialBudget, faults, traceRules, solver } = settings;
  const facts: Record<string, (string | false | 0 | undefined)[]> = {
    profile: [solver === 'model' && `${profile.name} v${profile.version}: ${words.describeSetup(profile)}`],
    ...report.provenance,
    budget: [budget.usd && dollars(budget.usd), budget.steps && plural(budget.steps, 'step')],
    "each trial's budget":
      solver === 'model' ? [plural(trialBudget.steps, 'step'), plural(trialBudget.minutes, 'minute')] : [],
    'faults in every trial': faults.map(({ type }) => FAULT_WORDS[type]),
    'rules for every trial': traceRules.map((rule) => describeTraceRule(rule).replaceAll('`', '')),
  };
  const given = Object.entries(facts).map(([name, values]): [string, string] => [
    name,
    values.filter(Boolean).join(', '),
  ]);
  const download = (
    <a href={`/api/v1/evals/runs/${id}/predictions`} className="link">
      Download as SWE-bench predictions
    </a>
  );
  return (
    <ChartCard title="What ran" text="Prompts and policies are named by a digest of their content.">
      <Facts facts={[...given.filter(([, value]) => value), ['patches', download]]} />
    </ChartCard>
  );
}
