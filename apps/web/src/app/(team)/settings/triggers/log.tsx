'use client';

import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Firing } from '@warrant/protocol';
import { Ban, CirclePlay, CircleStop, Clock, type LucideIcon, MessageSquareText } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Section } from '#ui/section.tsx';
import { STANDINGS } from '#ui/standing.tsx';
import { Ago } from '#ui/time.tsx';
import { Badge, Mark, type Tone } from '#ui/tone.tsx';

export const REFRESH_MS = 3000;
const [PAGE, MOST] = [25, 500];

const RESULTS: Record<Firing['result'], { words: string; tone: Tone; icon: LucideIcon }> = {
  pending: { words: 'Waiting to start.', tone: 'neutral', icon: Clock },
  started: { words: 'Started', tone: 'good', icon: CirclePlay },
  passed_on: { words: 'Passed on to', tone: 'neutral', icon: MessageSquareText },
  stopped: { words: 'Stopped', tone: 'neutral', icon: CircleStop },
  refused: { words: 'Refused:', tone: 'warn', icon: Ban },
};

function Line({ firing: { trigger, at, cause, url, result, reason, task } }: { firing: Firing }): ReactNode {
  const { words, tone, icon } = RESULTS[result];
  const standing = task && result === 'started' && STANDINGS[task.outcome ?? task.status];
  return (
    <li className="flex gap-2.5 py-2.5 text-sm">
      <Mark tone={tone} icon={icon} className="mt-0.5" />
      <div className="min-w-0 flex-1">
        <p className="flex flex-wrap justify-between gap-x-4">
          {url ? (
            <a href={url} rel="noreferrer" className="font-medium hover:underline">
              {cause}
            </a>
          ) : (
            <span className="font-medium">{cause}</span>
          )}
          <span className="text-muted">
            {trigger} · <Ago at={at} />
          </span>
        </p>
        <p className="mt-0.5 text-muted">
          {words} {reason}{' '}
          {task && (
            <Link href={`/tasks/${task.id}`} prefetch={false} className="link">
              {task.title}
            </Link>
          )}{' '}
          {standing && <Badge tone={standing.tone}>{standing.label}</Badge>}
        </p>
      </div>
    </li>
  );
}

export function Log(): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const { data, error } = useQuery(
    api.triggers.firings.queryOptions({ limit }, { refetchInterval: REFRESH_MS, placeholderData: keepPreviousData }),
  );
  return (
    <Section title="Log" text="What started a task, and what was refused and why.">
      {!data && (error ? <Failure error={error} /> : <Loading>Loading the log…</Loading>)}
      {data?.firings.length === 0 && <p className="text-sm">Nothing has fired yet.</p>}
      <ul className="-my-2.5 divide-y empty:hidden">
        {data?.firings.map((firing) => (
          <Line key={firing.id} firing={firing} />
        ))}
      </ul>
      {data?.firings.length === limit && limit < MOST && (
        <Button size="small" className="mt-4" onClick={() => setLimit(Math.min(limit * 2, MOST))}>
          Show older
        </Button>
      )}
    </Section>
  );
}
