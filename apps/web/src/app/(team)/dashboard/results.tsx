import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { SearchX, X } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { addressOf, type Params } from '#ui/address.ts';
import { Button, buttonStyle } from '#ui/button.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { IndexingNotice } from '#ui/indexing.tsx';
import { repoName } from '#ui/repo-name.ts';
import { Group, taskRow } from '../task-list.tsx';
import { LinkedTasks } from './linked-tasks.tsx';

function describe(name: string, value: string): string {
  if (name === 'refused') return 'The verifier refused a “done”';
  if (name === 'repo') return `Repository: ${repoName(value)}`;
  return `${name.charAt(0).toUpperCase()}${name.slice(1)}: ${name === 'outcome' ? value.replace('_', ' ') : value}`;
}

/** The tasks that a search, or a link from a chart, asks for. */
export function Results({ filter }: { filter: Params }): ReactNode {
  const list = useInfiniteQuery(
    api.dashboard.search.infiniteQueryOptions(
      { filter },
      { getNextPageParam: ({ next }) => next, placeholderData: keepPreviousData },
    ),
  );
  const tasks = list.data?.pages.flatMap((page) => page.tasks) ?? [];
  const chips = Object.entries(filter).filter(([name]) => name !== 'q');
  return (
    <>
      {chips.length > 0 && (
        <nav aria-label="Filters" className="flex flex-wrap gap-1.5">
          {chips.map(([name, value]) => (
            <Link
              key={name}
              href={addressOf('/', { ...filter, [name]: null })}
              prefetch={false}
              className={`${buttonStyle({ size: 'small' })} max-w-full`}
            >
              <span className="truncate">{describe(name, value)}</span> <X role="img" aria-label="Remove" />
            </Link>
          ))}
        </nav>
      )}
      {filter.q && <LinkedTasks text={filter.q} />}
      {list.data?.pages[0]?.indexing && <IndexingNotice />}
      {list.isPending && <Loading>Searching…</Loading>}
      {list.isSuccess && tasks.length === 0 && (
        <Empty
          icon={SearchX}
          title="No task has these words"
          text="This searches goals, messages, summaries and changed files. The audit also searches commands and output."
        />
      )}
      <Group title="Matching tasks" rows={tasks.map(taskRow)} />
      <Failure error={list.error} />
      {list.hasNextPage && (
        <Button className="w-full" busy={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
          Show older tasks
        </Button>
      )}
    </>
  );
}
