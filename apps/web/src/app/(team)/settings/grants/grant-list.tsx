'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { Stamp } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import type { GrantView } from '#server/grants.ts';
import { Button } from '#ui/button.tsx';
import { CoverText } from '#ui/covers.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { repoName } from '#ui/repo-name.ts';
import { Ago } from '#ui/time.tsx';
import { Group } from '../../task-list.tsx';

function GrantRow({ id, cover, repo, task, taskTitle, by, createdAt, revocable }: GrantView): ReactNode {
  const queries = useQueryClient();
  const revoke = useMutation(
    api.grants.revoke.mutationOptions({ onSuccess: () => queries.invalidateQueries(api.grants.list.queryFilter()) }),
  );
  return (
    <li className="flex items-center gap-4 px-4 py-3">
      <div className="min-w-0 flex-1 space-y-0.5">
        <p className="font-medium">
          <CoverText cover={cover} />
        </p>
        <p className="text-sm text-muted">
          {task && (
            <>
              <Link href={`/tasks/${task}`} prefetch={false} className="link">
                {taskTitle}
              </Link>
              {' · '}
            </>
          )}
          <span title={repo}>{repo.startsWith('/') ? repoName(repo) : repo}</span> · given by {by.name},{' '}
          <Ago at={createdAt} />
        </p>
        <Failure error={revoke.error} />
      </div>
      {revocable && (
        <Button busy={revoke.isPending} onClick={() => revoke.mutate({ id })}>
          Revoke
        </Button>
      )}
    </li>
  );
}

const rowOf = (grant: GrantView): ReactNode => <GrantRow key={grant.id} {...grant} />;

export function GrantList(): ReactNode {
  const { data, error } = useQuery(api.grants.list.queryOptions());
  if (error) return <Failure error={error} />;
  if (!data) return <Loading>Loading the grants…</Loading>;
  if (data.length === 0) {
    return (
      <Empty
        icon={Stamp}
        title="No standing grants"
        text="When you approve something for a whole task or repository, it is listed here."
      />
    );
  }
  return (
    <>
      <Group title="For a whole repository" rows={data.filter(({ task }) => !task).map(rowOf)} />
      <Group title="For one task" rows={data.filter(({ task }) => task).map(rowOf)} />
    </>
  );
}
