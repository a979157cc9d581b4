import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Output } from '#ui/output.tsx';
import { routeOf, useTask } from './task-context.ts';

export function StoredLog({ digest, fromEnd }: { digest: string; fromEnd?: boolean }): ReactNode {
  const { id } = useTask();
  const { data, error } = useQuery(api.tasks.logTail.queryOptions({ id, digest }, { staleTime: Infinity }));
  if (error) return <Failure error={error} />;
  if (!data) return <Loading>Loading the log…</Loading>;
  return (
    <div>
      <Output text={data.text} fromEnd={fromEnd} />
      <p className="mt-1.5 text-xs text-muted">
        {data.cut && 'Only the end is shown. '}
        <a href={routeOf(id, `logs/${digest}`)} target="_blank" rel="noreferrer" className="link">
          Open the whole log
        </a>
      </p>
    </div>
  );
}
