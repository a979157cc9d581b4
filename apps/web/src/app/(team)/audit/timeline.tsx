'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import type { AuditEntry } from '@warrant/protocol';
import { Download, ScrollText } from 'lucide-react';
import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import type { Choices } from '#server/audit/choices.ts';
import { addressOf, paramsOf } from '#ui/address.ts';
import { Button, buttonStyle } from '#ui/button.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { IndexingNotice } from '#ui/indexing.tsx';
import { LinkedTasks } from '../dashboard/linked-tasks.tsx';
import { EntryRow } from './entry-row.tsx';
import { FILTER_NAMES, Filters } from './filters.tsx';

const DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeZone: 'UTC' });

function byDay(entries: AuditEntry[]): Map<string, AuditEntry[]> {
  const days = new Map<string, AuditEntry[]>();
  for (const entry of entries) {
    const day = DAY.format(new Date(entry.at));
    days.set(day, [...(days.get(day) ?? []), entry]);
  }
  return days;
}

export function Timeline({ choices }: { choices: Choices }): ReactNode {
  const params = useSearchParams();
  const filter = paramsOf(FILTER_NAMES, (name) => params.get(name));
  const list = useInfiniteQuery(
    api.audit.timeline.infiniteQueryOptions({ filter }, { getNextPageParam: ({ next }) => next }),
  );
  const entries = list.data?.pages.flatMap((page) => page.entries) ?? [];
  const narrowed = Object.keys(filter).length > 0;
  return (
    <>
      <Filters filter={filter} choices={choices} />
      <div className="flex flex-wrap items-center gap-2 text-sm text-muted">
        <p className="mr-auto">
          {filter.task ? `Task ${filter.task} only, newest` : 'Newest'} first, in UTC.{' '}
          {narrowed && (
            <Link href="/audit" className="link">
              Clear the filters
            </Link>
          )}
        </p>
        {Object.entries({ csv: 'CSV', jsonl: 'JSON Lines' }).map(([format, name]) => (
          <a
            key={format}
            href={addressOf('/api/v1/audit', { ...filter, format })}
            download
            aria-label={`Export as ${name}`}
            className={`${buttonStyle({ size: 'small' })} text-ink`}
          >
            <Download /> {name}
          </a>
        ))}
      </div>
      {filter.q && <LinkedTasks text={filter.q} />}
      {list.data?.pages[0]?.indexing && <IndexingNotice />}
      {list.isPending && <Loading>Reading the timeline…</Loading>}
      {list.isSuccess && entries.length === 0 && (
        <Empty
          icon={ScrollText}
          title={narrowed ? 'Nothing matches' : 'Nothing has happened yet'}
          text={
            narrowed ? 'Try fewer words, or clear a filter.' : 'Tasks, sign-ins and changes to settings appear here.'
          }
        />
      )}
      {[...byDay(entries)].map(([day, ofDay]) => (
        <section key={day} aria-label={day}>
          <h2 className="mb-2 text-sm font-medium text-muted">{day}</h2>
          <ol className="card divide-y overflow-hidden">
            {ofDay.map((entry) => (
              <EntryRow key={`${entry.chain} ${entry.seq}`} entry={entry} names={choices.names} />
            ))}
          </ol>
        </section>
      ))}
      <Failure error={list.error} />
      {list.hasNextPage && (
        <Button className="w-full" busy={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
          Show older entries
        </Button>
      )}
    </>
  );
}
