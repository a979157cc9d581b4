'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Loading } from '#ui/empty.tsx';
import { Entries, Entry } from '#ui/entries.tsx';
import { Failure } from '#ui/failure.tsx';
import { Ago } from '#ui/time.tsx';
import { Badge } from '#ui/tone.tsx';

export function Sessions(): ReactNode {
  const { data: sessions, error, refetch } = useQuery(api.account.sessions.queryOptions());
  const then = { onSettled: () => refetch() };
  const end = useMutation(api.account.endSession.mutationOptions(then));
  const endOthers = useMutation(api.account.endOtherSessions.mutationOptions(then));
  if (!sessions) return error ? <Failure error={error} /> : <Loading>Loading your sessions…</Loading>;
  return (
    <>
      <Entries>
        {sessions.map(({ id, device, address, method, createdAt, seenAt, current }) => (
          <Entry
            key={id}
            title={
              <>
                {device} {current && <Badge>This browser</Badge>}
              </>
            }
            text={
              <>
                Signed in with {method} <Ago at={createdAt} />
                {address && `, from ${address}`} · seen <Ago at={seenAt} />
              </>
            }
          >
            {!current && (
              <Button busy={end.isPending && end.variables.id === id} onClick={() => end.mutate({ id })}>
                End session
              </Button>
            )}
          </Entry>
        ))}
      </Entries>
      <Failure error={end.error ?? endOthers.error} />
      {sessions.length > 2 && (
        <Button busy={endOthers.isPending} onClick={() => endOthers.mutate()}>
          End all other sessions
        </Button>
      )}
    </>
  );
}
