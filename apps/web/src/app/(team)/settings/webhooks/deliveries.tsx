import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { plural, type WebhookDelivery } from '@warrant/protocol';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Disclosure } from '#ui/disclosure.tsx';
import { Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Ago, duration, Until } from '#ui/time.tsx';
import { Mark, type Tone } from '#ui/tone.tsx';

function standingOf({ status, attempts }: WebhookDelivery): { tone: Tone; words: string } {
  if (status === 'delivered') return { tone: 'good', words: 'Delivered' };
  if (status === 'failed') return { tone: 'bad', words: `Given up after ${plural(attempts.length, 'attempt')}` };
  return attempts.at(-1)?.error ? { tone: 'warn', words: 'Will be tried again' } : { tone: 'neutral', words: 'Queued' };
}

function Delivery({ delivery, action }: { delivery: WebhookDelivery; action: ReactNode }): ReactNode {
  const { id, event, task, attempts, nextAt, createdAt } = delivery;
  const { tone, words } = standingOf(delivery);
  const summary = (
    <>
      <Mark tone={tone} />
      <span className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-3">
        <span className="grow font-mono text-xs">{event}</span>
        <span className="text-muted">
          {words} · <Ago at={createdAt} />
        </span>
      </span>
    </>
  );
  return (
    <li>
      <Disclosure className="px-4 py-2" summary={summary}>
        <div className="space-y-2 pr-4 pb-3 pl-10">
          {task && (
            <Link href={`/tasks/${task.id}`} prefetch={false} className="link">
              {task.title}
            </Link>
          )}
          <p className="font-mono text-xs text-muted">{id}</p>
          <ol className="space-y-0.5 empty:hidden">
            {attempts.map(({ at, ms, error }, index) => (
              <li key={index}>
                {error ?? 'The receiver took it.'}{' '}
                <span className="text-muted">
                  <Ago at={at} />, in {duration(ms)}
                </span>
              </li>
            ))}
          </ol>
          {nextAt && (
            <p className="text-muted">
              The next attempt is <Until at={new Date(nextAt)} />.
            </p>
          )}
          {action}
        </div>
      </Disclosure>
    </li>
  );
}

export function Deliveries({ webhook, enabled }: { webhook: string; enabled: boolean }): ReactNode {
  const log = useInfiniteQuery(
    api.webhooks.deliveries.infiniteQueryOptions(
      { id: webhook },
      { getNextPageParam: ({ next }) => next, refetchInterval: 1500 },
    ),
  );
  const again = useMutation(api.webhooks.redeliver.mutationOptions({ onSuccess: () => log.refetch() }));
  const deliveries = log.data?.pages.flatMap((page) => page.deliveries);
  if (!deliveries) return log.error ? <Failure error={log.error} /> : <Loading>Loading the deliveries…</Loading>;
  if (deliveries.length === 0)
    return <p className="border-t px-4 py-3 text-sm text-muted">Nothing was sent in the last 30 days. Send a test.</p>;
  return (
    <ul aria-label="Deliveries" className="divide-y border-t text-sm">
      {deliveries.map((delivery) => {
        const isAsked = again.variables?.delivery === delivery.id;
        const action = (
          <>
            <Button
              size="small"
              disabled={!enabled}
              busy={isAsked && again.isPending}
              onClick={() => again.mutate({ id: webhook, delivery: delivery.id })}
            >
              Send again
            </Button>
            <Failure error={isAsked && again.error} />
          </>
        );
        return <Delivery key={delivery.id} delivery={delivery} action={action} />;
      })}
      {log.hasNextPage && (
        <li className="p-2">
          <Button
            variant="quiet"
            className="w-full"
            busy={log.isFetchingNextPage}
            onClick={() => void log.fetchNextPage()}
          >
            Show older ones
          </Button>
        </li>
      )}
    </ul>
  );
}
