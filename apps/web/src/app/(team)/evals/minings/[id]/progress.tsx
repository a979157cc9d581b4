'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { type MinedCommit, shortRef } from '@warrant/protocol';
import { CircleStop } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import type { MiningView } from '#server/minings.ts';
import { Button, buttonStyle } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { PageTitle } from '#ui/section.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Mark, Notice, type Tone } from '#ui/tone.tsx';
import { casePage, suitePage } from '../../links.ts';

const POLL_MS = 1000;
const MOST_SHOWN = 500;

const STAGES: Record<MinedCommit['stage'], { tone: Tone; label: string }> = {
  kept: { tone: 'good', label: 'Kept' },
  built: { tone: 'neutral', label: 'Dropped' },
  unbuilt: { tone: 'warn', label: 'Did not build' },
  skipped: { tone: 'neutral', label: 'Passed over' },
};

const COUNTS = [
  ['found', 'Found', 'Commits that change source and tests'],
  ['built', 'Built', 'Their environment works'],
  ['kept', 'Kept', 'Their tests fail before and pass after'],
] as const;

function standing({ status, reason, left, limit }: MiningView): string {
  if (status === 'queued') return 'Waiting for a worker.';
  if (status !== 'running') return reason ?? '';
  if (left === null) return 'Building the first environment and running its tests.';
  return `${left} more to try, or fewer once ${limit} are kept.`;
}

function Row({ commit, subject, stage, reason, case: made }: MinedCommit): ReactNode {
  return (
    <li className="flex gap-3 px-4 py-3">
      <Mark {...STAGES[stage]} className="mt-[3px]" />
      <div className="min-w-0 flex-1">
        <p className="font-medium">
          {made ? (
            <Link href={casePage(made.id)} prefetch={false} className="hover:underline">
              {subject}
            </Link>
          ) : (
            subject
          )}
        </p>
        <p className="mt-0.5 text-sm text-muted">
          <Sentence text={reason} />
        </p>
      </div>
      <span className="font-mono text-xs/6 text-muted max-sm:hidden">{shortRef(commit)}</span>
    </li>
  );
}

export function MiningProgress({ first }: { first: MiningView }): ReactNode {
  const { id } = first;
  const { data: view, error } = useQuery({
    ...api.cases.mining.queryOptions({ id }),
    initialData: first,
    refetchInterval: ({ state }) => state.data?.status !== 'ended' && POLL_MS,
  });
  const stop = useMutation(api.tasks.send.mutationOptions());
  const { title, status, outcome, suite, counts, mined } = view;
  const order = Object.keys(STAGES);
  const rows = mined.toSorted((a, b) => order.indexOf(a.stage) - order.indexOf(b.stage));
  return (
    <div className="space-y-4">
      <PageTitle
        title={title}
        text="A change becomes a case if its tests fail without it and pass with it, every time."
      >
        <div className="flex gap-2">
          {status !== 'ended' && (
            <Button
              needs="work"
              icon={CircleStop}
              busy={stop.isPending || stop.isSuccess}
              onClick={() => stop.mutate({ id, input: { type: 'cancel' } })}
            >
              Stop
            </Button>
          )}
          {counts.kept > 0 && (
            <Link href={suitePage(suite)} prefetch={false} className={buttonStyle({ variant: 'primary' })}>
              Open the suite
            </Link>
          )}
        </div>
      </PageTitle>
      <Failure error={error ?? stop.error} />
      {outcome === 'failed' ? (
        <Notice tone="bad">
          <Sentence text={standing(view)} />
        </Notice>
      ) : (
        <p role="status" className="flex gap-2 text-sm">
          <Mark tone={status !== 'ended' ? 'busy' : counts.kept > 0 ? 'good' : 'neutral'} className="mt-0.5" />
          {standing(view)}
        </p>
      )}
      <dl className="card grid grid-cols-3 divide-x">
        {COUNTS.map(([key, label, meaning]) => (
          <div key={key} className="px-4 py-3">
            <dt className="text-sm text-muted">{label}</dt>
            <dd className="text-2xl font-semibold tabular-nums">{counts[key]}</dd>
            <dd className="text-xs text-muted max-sm:hidden">{meaning}</dd>
          </div>
        ))}
      </dl>
      <ul aria-label="Changes" className="card divide-y empty:hidden">
        {rows.slice(0, MOST_SHOWN).map((row) => (
          <Row key={row.commit} {...row} />
        ))}
        {rows.length > MOST_SHOWN && (
          <li className="px-4 py-3 text-sm text-muted">And {rows.length - MOST_SHOWN} more.</li>
        )}
      </ul>
    </div>
  );
}
