'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import type { WebhookSummary } from '@warrant/protocol';
import { KeyRound, Plus, Webhook as WebhookIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Disclosure } from '#ui/disclosure.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Command } from '#ui/output.tsx';
import { Badge, Notice } from '#ui/tone.tsx';
import { Deliveries } from './deliveries.tsx';
import { WebhookDialog } from './webhook-dialog.tsx';

interface Secret {
  id: string;
  secret: string;
}

interface Props {
  webhook: WebhookSummary;
  /** Just made, and shown this once. */
  secret: string | undefined;
  onChanged: (made?: Secret) => void;
}

function Webhook({ webhook, secret, onChanged }: Props): ReactNode {
  const { id, label, description, events, enabled, lastError } = webhook;
  const [open, setOpen] = useState<'change' | 'rotate' | 'remove' | null>(null);
  const close = (made?: Secret): void => {
    setOpen(null);
    onChanged(made);
  };
  const test = useMutation(api.webhooks.test.mutationOptions({ onSuccess: () => close() }));
  const rotate = useMutation(
    api.webhooks.rotate.mutationOptions({ onSuccess: (made) => close({ id, ...made }), gcTime: 0 }),
  );
  const remove = useMutation(api.webhooks.remove.mutationOptions({ onSuccess: () => close() }));
  return (
    <section aria-label={description || label} className="card overflow-hidden">
      <div className="space-y-3 p-4 text-sm">
        <div className="space-y-1">
          <h2 className="flex flex-wrap items-center gap-2 font-medium">
            {description} <span className="font-mono text-xs">{label}</span>
            {!enabled ? <Badge>Off</Badge> : lastError && <Badge tone="bad">Failing</Badge>}
          </h2>
          <p className="font-mono text-xs/5 text-muted">{events.join(', ')}</p>
          {lastError && <p>{lastError}</p>}
        </div>
        {secret && (
          <Notice tone="good" icon={KeyRound}>
            <p className="mb-2">Copy the signing secret to your receiver now, since it is not shown again.</p>
            <Command text={secret} />
          </Notice>
        )}
        <div className="flex flex-wrap gap-1">
          <Button disabled={!enabled} busy={test.isPending} onClick={() => test.mutate({ id })}>
            <span>
              <span className="max-sm:hidden">Send a test</span>
              <span className="sm:hidden">Test</span>
            </span>
          </Button>
          <Button onClick={() => setOpen('change')}>Change</Button>
          <Button variant="quiet" onClick={() => setOpen('rotate')}>
            New secret
          </Button>
          <Button variant="quiet" onClick={() => setOpen('remove')}>
            Remove
          </Button>
        </div>
        <Failure error={test.error} />
      </div>
      <Disclosure open={test.isSuccess} className="border-t px-4 py-2.5 text-sm font-medium" summary="Deliveries">
        <Deliveries webhook={id} enabled={enabled} />
      </Disclosure>
      {open === 'change' && <WebhookDialog old={webhook} onClose={close} />}
      {open === 'rotate' && (
        <Dialog
          title="Make a new secret?"
          text="For a day, both the old secret and the new one sign each message, so that you can change the receiver without a gap."
          confirm="Make secret"
          request={rotate}
          onConfirm={() => rotate.mutate({ id })}
          onClose={() => close()}
        />
      )}
      {open === 'remove' && (
        <Dialog
          title={`Remove ${label}?`}
          text="Nothing more is sent there, and the log of its deliveries is deleted."
          confirm="Remove webhook"
          request={remove}
          onConfirm={() => remove.mutate({ id })}
          onClose={() => close()}
        />
      )}
    </section>
  );
}

export function Webhooks(): ReactNode {
  const queries = useQueryClient();
  const { data, error } = useQuery(api.webhooks.list.queryOptions(undefined, { refetchInterval: 5000 }));
  const [adding, setAdding] = useState(false);
  const [shown, setShown] = useState<Secret>();
  const onChanged = (made?: Secret): void => {
    setAdding(false);
    if (made) setShown(made);
    void queries.invalidateQueries(api.webhooks.pathFilter());
  };
  if (!data) return error ? <Failure error={error} /> : <Loading>Loading the webhooks…</Loading>;
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add a webhook
    </Button>
  );
  return (
    <>
      {data.webhooks.map((webhook) => (
        <Webhook
          key={webhook.id}
          webhook={webhook}
          secret={shown?.id === webhook.id ? shown.secret : undefined}
          onChanged={onChanged}
        />
      ))}
      {data.webhooks.length > 0 ? (
        add
      ) : (
        <Empty
          icon={WebhookIcon}
          title="No webhooks yet"
          text="Give an address, and choose the events that it hears of."
        >
          {add}
        </Empty>
      )}
      {adding && <WebhookDialog old={null} onClose={onChanged} />}
    </>
  );
}
