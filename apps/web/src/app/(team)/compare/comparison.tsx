'use client';

import { useQuery } from '@tanstack/react-query';
import { describeMoment, PredicateId, PREDICATES } from '@warrant/protocol';
import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import type { Side } from '#server/comparison.ts';
import { buttonStyle } from '#ui/button.tsx';
import { describeCost, describeTokens } from '#ui/cost.ts';
import { PageTitle } from '#ui/section.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { duration } from '#ui/time.tsx';
import { Badge, Mark, Notice, TEXT, type Tone } from '#ui/tone.tsx';
import { tracesPage } from '../evals/runs/links.ts';
import { STATUSES } from '../tasks/[id]/evidence/proof.tsx';
import { Diffs } from './diffs.tsx';

type Sides = [Side, Side];

const COLUMNS = 'grid grid-cols-2 gap-x-4 gap-y-1 px-4 py-2.5 md:grid-cols-[12rem_1fr_1fr] md:gap-x-6';

function useSide(initial: Side): Side {
  const options = api.tasks.side.queryOptions(
    { id: initial.task.id },
    { initialData: initial, refetchInterval: ({ state }) => state.data?.task.status !== 'ended' && 2500 },
  );
  return useQuery(options).data;
}

function Status({ tone, label, icon }: { tone: Tone; label: string; icon?: LucideIcon }): ReactNode {
  return (
    <span className={clsx('inline-flex items-center gap-1.5 font-medium', TEXT[tone])}>
      <Mark tone={tone} icon={icon} /> {label}
    </span>
  );
}

function Reason({ text }: { text: string }): ReactNode {
  return (
    <p className="text-muted">
      <Sentence text={text} />
    </p>
  );
}

type Cell = (side: Side) => ReactNode;

function Table({ title, sides, rows }: { title: string; sides: Sides; rows: Record<string, Cell> }): ReactNode {
  return (
    <section aria-label={title}>
      <h2 className="mb-2 text-sm font-semibold">{title}</h2>
      <dl className="card divide-y text-sm">
        {Object.entries(rows).map(([name, cell]) => (
          <div key={name} className={COLUMNS}>
            <dt className="font-medium max-md:col-span-2">{name}</dt>
            {sides.map((side, index) => (
              <dd key={index} className="min-w-0 tabular-nums">
                {cell(side) || <span className="text-muted">None</span>}
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </section>
  );
}

const verdictCell: Cell = ({ evidence }) =>
  evidence && (
    <>
      <div className="flex flex-wrap items-center gap-x-2">
        <Status {...STANDINGS[evidence.verdict]} /> {evidence.stale && <Badge tone="warn">Stale</Badge>}
      </div>
      <Reason text={evidence.reason} />
    </>
  );

const predicateCell =
  (id: PredicateId): Cell =>
  ({ evidence }) => {
    const predicate = evidence?.predicates.find((each) => each.id === id);
    return (
      predicate && (
        <>
          <Status {...STATUSES[predicate.status]} />
          <Reason text={predicate.reason} />
        </>
      )
    );
  };

const COSTS: Record<string, Cell> = {
  Model: ({ model }) => model,
  Steps: ({ used, forkStep }) => `${used.steps}${forkStep ? ', after the fork' : ''}`,
  Attempts: ({ attempts }) => attempts,
  Time: ({ used }) => duration(used.ms),
  Tokens: ({ tokens }) => tokens.input > 0 && describeTokens(tokens),
  Dollars: ({ used }) => used.steps > 0 && describeCost(used.usd, used.unpriced),
};

function roleOf({ task, forkStep }: Side, other: Side): string {
  if (forkStep !== null) return `Fork from ${describeMoment(forkStep)}`;
  return other.task.forkOf === task.id ? 'Original' : 'Task';
}

export function Comparison({ initial }: { initial: Sides }): ReactNode {
  const sides: Sides = [useSide(initial[0]), useSide(initial[1])];
  const [a, b] = sides;
  const names = [`A: ${roleOf(a, b)}`, `B: ${roleOf(b, a)}`] as const;
  const found = new Set(sides.flatMap(({ evidence }) => evidence?.predicates.map(({ id }) => id) ?? []));
  const judged = PredicateId.options.filter((id) => found.has(id));
  const predicates = Object.fromEntries(judged.map((id) => [PREDICATES[id], predicateCell(id)]));
  const alike = a.task.title === b.task.title;

  return (
    <div className="space-y-5">
      <PageTitle title="Compare" text={alike ? a.task.title : 'Two tasks, by evidence, cost and changes.'}>
        <Link href={tracesPage(a.task.id, b.task.id)} prefetch={false} className={buttonStyle()}>
          Their steps, side by side
        </Link>
      </PageTitle>
      {a.baseCommit && b.baseCommit && a.baseCommit !== b.baseCommit && (
        <Notice tone="warn">These tasks started from different commits. Each diff is against its own.</Notice>
      )}
      <div className="space-y-5">
        <div className={clsx(COLUMNS, 'card sticky top-2 z-10 text-sm shadow-xs')}>
          <span className="max-md:hidden" />
          {sides.map(({ task }, index) => (
            <div key={index} className="min-w-0 space-y-0.5">
              <Link href={`/tasks/${task.id}`} prefetch={false} className="link block font-semibold">
                {names[index]}
              </Link>
              {!alike && <p className="truncate text-muted">{task.title}</p>}
              <Status {...STANDINGS[task.outcome ?? task.status]} />
            </div>
          ))}
        </div>
        <Table title="Evidence" sides={sides} rows={{ Verdict: verdictCell, ...predicates }} />
        <Table title="Cost" sides={sides} rows={COSTS} />
      </div>
      <Diffs sides={sides} names={names} />
    </div>
  );
}
