'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { can, type Memory } from '@warrant/protocol';
import { BookMarked } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { revealed } from '#ui/exact.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { repoName } from '#ui/repo-name.ts';
import { Ago } from '#ui/time.tsx';
import { Group } from '../../task-list.tsx';

function Entry({ id, repo, text, status, task, reviewer, createdAt }: Memory): ReactNode {
  const queries = useQueryClient();
  const [draft, setDraft] = useState<string | null>(null);
  const onSuccess = async (): Promise<void> => {
    await queries.invalidateQueries(api.knowledge.memories.queryFilter());
    setDraft(null);
  };
  const approve = useMutation(api.knowledge.approve.mutationOptions({ onSuccess }));
  const forget = useMutation(api.knowledge.forget.mutationOptions({ onSuccess }));
  const error = approve.error ?? forget.error;
  const proposed = status === 'proposed';
  return (
    <li className="space-y-2 px-4 py-3">
      {draft === null ? (
        <p className="whitespace-pre-wrap">{revealed(text)}</p>
      ) : (
        <TextField label="What later tasks are told" rows={2} autoFocus value={draft} onChange={setDraft} />
      )}
      <div className="flex flex-wrap items-center gap-2">
        <p className="mr-auto text-sm text-muted">
          <span title={repo}>{repoName(repo)}</span> ·{' '}
          <Link href={`/tasks/${task}`} prefetch={false} className="link">
            from a task
          </Link>
          , <Ago at={createdAt} />
          {reviewer && ` · approved by ${reviewer}`}
        </p>
        {can(useViewer(), 'configure') && (
          <div className="flex gap-2">
            <Button size="small" variant="quiet" busy={forget.isPending} onClick={() => forget.mutate({ id })}>
              {proposed ? 'Reject' : 'Remove'}
            </Button>
            <Button size="small" onClick={() => setDraft(draft === null ? text : null)}>
              {draft === null ? 'Edit' : 'Cancel'}
            </Button>
            {(proposed || draft !== null) && (
              <Button
                size="small"
                variant="primary"
                busy={approve.isPending}
                onClick={() => approve.mutate({ id, text: draft ?? text })}
              >
                {proposed ? 'Approve' : 'Save'}
              </Button>
            )}
          </div>
        )}
      </div>
      <Failure error={error} />
    </li>
  );
}

function entries(memories: Memory[], status: Memory['status']): ReactNode[] {
  return memories.filter((each) => each.status === status).map((each) => <Entry key={each.id} {...each} />);
}

/** For the inbox of someone who can review them. */
export function ProposedMemories(): ReactNode {
  const enabled = can(useViewer(), 'configure');
  const { data = [] } = useQuery(api.knowledge.memories.queryOptions(undefined, { enabled }));
  return <Group title="Memory to review" rows={entries(data, 'proposed')} />;
}

export function MemoryList(): ReactNode {
  const { data, error } = useQuery(api.knowledge.memories.queryOptions());
  if (error) return <Failure error={error} />;
  if (!data) return <Loading>Loading the memory…</Loading>;
  if (data.length === 0) {
    return (
      <Empty
        icon={BookMarked}
        title="Nothing is remembered yet"
        text="When an agent learns something lasting about a repository, it proposes it here. Later tasks see it once a maintainer approves."
      />
    );
  }
  return (
    <>
      <Group title="Memory to review" rows={entries(data, 'proposed')} />
      <Group title="Remembered" rows={entries(data, 'approved')} />
    </>
  );
}
