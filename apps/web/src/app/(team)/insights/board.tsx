import type { Figures } from '@warrant/db';
import { dollars, Outcome, plural } from '@warrant/protocol';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { InsightsAnswer } from '#server/audit/reading.ts';
import { addressOf, type Params } from '#ui/address.ts';
import { duration } from '#ui/duration.ts';
import { repoName } from '#ui/repo-name.ts';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { type Bar, ChartCard, Columns, type Rank, Ranking } from './charts.tsx';
import { columnsOf } from './periods.ts';

/** No two that lie next to each other differ by hue alone. From the bottom of a column up. */
const FILLS: Record<Outcome, string> = {
  verified: 'bg-good',
  answered: 'bg-good/40',
  unverified: 'bg-warn striped',
  rejected: 'bg-bad',
  failed: 'bg-bad/40',
  gave_up: 'bg-muted striped',
  cancelled: 'bg-muted/40',
};
const STACK = Object.keys(FILLS).map((outcome) => Outcome.parse(outcome));
const MOST_RANKED = 10;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

const MEASURES = [
  { field: 'usd', title: 'Cost', text: 'Of the model calls whose price is known.', format: dollars },
  {
    field: 'cacheHits',
    title: 'Cache hits',
    text: "Input tokens that came from the provider's cache.",
    format: percent,
    top: 1,
  },
  {
    field: 'verdictMs',
    title: 'Time to verdict',
    text: 'The median, from submission to the first verdict.',
    format: duration,
  },
  {
    field: 'waitedMs',
    title: 'Time waiting for people',
    text: 'The median, among tasks that asked.',
    format: duration,
  },
] as const;

/** A call whose price is unknown was not free. */
const ABSENT: Partial<Record<keyof Figures, string>> = { usd: 'Unknown' };

const outcomesIn = ({ outcomes }: Figures): [Outcome, number][] =>
  STACK.flatMap((outcome) => (outcomes[outcome] ? [[outcome, outcomes[outcome]]] : []));

interface Props {
  insights: InsightsAnswer;
  filter: Params;
  names: Record<string, string>;
}

export function Board({ insights, filter, names }: Props): ReactNode {
  const { total, from, to, claims, rules } = insights;
  const tasksOf = (more: Params): string => addressOf('/', { ...filter, from, to, ...more });
  const barsOf = (draw: (figures: Figures) => Pick<Bar, 'reading' | 'parts'>): Bar[] =>
    columnsOf(insights).map(({ label, figures, ...days }) => ({
      label,
      href: tasksOf(days),
      ...(figures ? draw(figures) : { reading: '', parts: [] }),
    }));
  const tally = (rows: typeof claims): Pick<Rank, 'share' | 'reading'> => {
    const sum = (field: 'claims' | 'refusals'): number => rows.reduce((count, row) => count + row[field], 0);
    const share = sum('refusals') / sum('claims');
    return { share, reading: `${sum('refusals')} of ${sum('claims')} (${percent(share)})` };
  };
  const refusalsBy = (field: 'model' | 'repo'): Rank[] =>
    [...new Set(claims.map((row) => row[field]))]
      .map((name) => ({
        label: field === 'repo' ? (names[name] ?? repoName(name)) : name,
        href: tasksOf({ [field]: name, refused: 'yes' }),
        ...tally(claims.filter((row) => row[field] === name)),
      }))
      .toSorted((a, b) => b.share - a.share)
      .slice(0, MOST_RANKED);

  return (
    <div className="grid gap-4 md:grid-cols-2">
      <ChartCard
        title="The model said done, and the verifier said no"
        headline={claims.length > 0 ? percent(tally(claims).share) : undefined}
        text="Of the times that a model asked for a verdict, how often its work was refused."
        className="md:col-span-2"
      >
        <div className="grid gap-x-8 gap-y-3 md:grid-cols-2">
          {(['model', 'repo'] as const).map((field) => (
            <div key={field} className="min-w-0">
              <h3 className="text-xs font-medium text-muted">By {field === 'repo' ? 'repository' : field}</h3>
              <Ranking ranks={refusalsBy(field)} fill="bg-bad" empty="No model asked for a verdict on these days." />
            </div>
          ))}
        </div>
      </ChartCard>

      <ChartCard
        title="Outcomes"
        headline={plural(total.tasks, 'task')}
        text="The bars count those that have ended."
        className="md:col-span-2"
      >
        <ul className="flex flex-wrap gap-x-4 gap-y-1 text-sm">
          {outcomesIn(total).map(([outcome, count]) => (
            <li key={outcome}>
              <Link href={tasksOf({ outcome })} prefetch={false} className="link flex items-center gap-1.5">
                <span className={`size-3 rounded-xs ${FILLS[outcome]}`} /> {STANDINGS[outcome].label} {count}
              </Link>
            </li>
          ))}
        </ul>
        <Columns
          format={(count) => plural(count, 'task')}
          bars={barsOf((figures) => ({
            reading: outcomesIn(figures)
              .map(([outcome, count]) => `${count} ${STANDINGS[outcome].label.toLowerCase()}`)
              .join(', '),
            parts: outcomesIn(figures).map(([outcome, value]) => ({ value, fill: FILLS[outcome] })),
          }))}
        />
      </ChartCard>

      {MEASURES.map(({ field, title, text, ...scale }) => (
        <ChartCard
          key={field}
          title={title}
          text={text}
          headline={total[field] === null ? ABSENT[field] : scale.format(total[field])}
        >
          <Columns
            {...scale}
            bars={barsOf(({ [field]: value }) =>
              value === null
                ? { reading: '', parts: [] }
                : { reading: scale.format(value), parts: [{ value, fill: 'bg-muted' }] },
            )}
          />
        </ChartCard>
      ))}

      <ChartCard
        title="The rules that ask most"
        text="Each ask stops a task until a person answers."
        className="md:col-span-2"
      >
        <Ranking
          fill="bg-muted"
          empty="No task asked a person on these days."
          ranks={rules.map(({ rule, asks, tasks }) => ({
            label: <Sentence text={rule} />,
            reading: `${plural(asks, 'ask')} in ${plural(tasks, 'task')}`,
            href: tasksOf({ rule }),
            share: asks / (rules[0]?.asks ?? asks),
          }))}
        />
      </ChartCard>
    </div>
  );
}
