import { useQuery } from '@tanstack/react-query';
import { RUNG_NAMES } from '@warrant/protocol';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { RUNG_LOOKS } from '#ui/rungs.ts';
import { Mark, Notice } from '#ui/tone.tsx';

export function Ladder({ task }: { task: string }): ReactNode {
  const { data, error } = useQuery(
    api.providers.ladder.queryOptions(
      { id: task },
      { refetchInterval: ({ state }) => (state.data?.rungs.every(({ status }) => status !== 'pending') ? false : 700) },
    ),
  );
  if (error) return <Failure error={error} />;
  if (!data) return <Loading>Starting the test…</Loading>;
  const current = data.waiting ? null : data.rungs.find(({ status }) => status === 'pending');
  return (
    <div className="space-y-3 border-t pt-3">
      <ol aria-label="Rungs of the test" aria-live="polite" className="space-y-2">
        {data.rungs.map((rung) => (
          <li key={rung.id} className="grid grid-cols-[auto_1fr] gap-x-2 sm:grid-cols-[auto_9rem_1fr]">
            <span className="flex h-5 items-center">
              <Mark {...(rung === current ? { tone: 'busy', label: 'Being tried' } : RUNG_LOOKS[rung.status])} />
            </span>
            <span className="font-medium">{RUNG_NAMES[rung.id]}</span>
            <span className="min-w-0 wrap-anywhere text-muted max-sm:col-start-2">{rung.text}</span>
          </li>
        ))}
      </ol>
      {data.waiting && <Notice tone="warn">{data.waiting}</Notice>}
      <Link href={`/tasks/${task}`} className="link inline-block">
        Open the test's task
      </Link>
    </div>
  );
}
