'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import type { ChannelKind, ChannelSummary } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { errorMessage } from '#client/errors.ts';
import { Button } from '#ui/button.tsx';
import { Entries } from '#ui/entries.tsx';
import { Ago } from '#ui/time.tsx';
import { Badge, Mark, Notice } from '#ui/tone.tsx';

export function useRefreshChannels(): () => Promise<void> {
  const queryClient = useQueryClient();
  return () => queryClient.invalidateQueries(api.notifications.channels.queryFilter());
}

function Health({ lastError, lastSentAt }: ChannelSummary): ReactNode {
  if (!lastError && !lastSentAt) return <p className="text-sm text-muted">Nothing sent yet</p>;
  return (
    <p role="status" className="flex gap-1.5 text-sm">
      <Mark tone={lastError ? 'bad' : 'good'} className="mt-0.5" />
      {lastError ? (
        <span className="text-bad">{lastError}</span>
      ) : (
        <span className="text-muted">Sent {lastSentAt && <Ago at={lastSentAt} />}</span>
      )}
    </p>
  );
}

/** `here` is the fingerprint of this browser's own subscription. */
export function ChannelList({ kind, here }: { kind: ChannelKind; here?: string | null }): ReactNode {
  const all = useQuery(api.notifications.channels.queryOptions());
  const channels = all.data?.filter((channel) => channel.kind === kind) ?? [];
  const [trouble, setTrouble] = useState<string | null>(null);
  const shared = {
    onMutate: () => setTrouble(null),
    onError: (error: unknown) => setTrouble(errorMessage(error)),
    onSettled: useRefreshChannels(),
  };
  const remove = useMutation(api.notifications.remove.mutationOptions(shared));
  const test = useMutation(
    api.notifications.test.mutationOptions({
      ...shared,
      // Any other failure shows on the channel's own row.
      onSuccess: (result) => !result.sent && result.fault === 'gone' && setTrouble(`${result.error} It was removed.`),
    }),
  );

  return (
    <>
      {channels.length > 0 && (
        <Entries>
          {channels.map((channel) => (
            <li key={channel.id} className="flex gap-x-4 gap-y-2 p-3 max-sm:flex-col sm:items-center">
              <div className="min-w-0 flex-1 space-y-0.5">
                <p className="flex flex-wrap items-center gap-x-2 font-medium">
                  {channel.label}
                  {channel.fingerprint === here && <Badge>This device</Badge>}
                </p>
                <Health {...channel} />
              </div>
              <div className="flex gap-1">
                <Button
                  busy={test.isPending && test.variables.id === channel.id}
                  onClick={() => test.mutate({ id: channel.id })}
                >
                  Send a test
                </Button>
                <Button
                  variant="quiet"
                  aria-label={`Remove ${channel.label}`}
                  busy={remove.isPending && remove.variables.id === channel.id}
                  onClick={() => remove.mutate({ id: channel.id })}
                >
                  Remove
                </Button>
              </div>
            </li>
          ))}
        </Entries>
      )}
      {(trouble || all.error) && <Notice tone="bad">{trouble ?? errorMessage(all.error)}</Notice>}
    </>
  );
}
