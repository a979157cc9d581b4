'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import type { SecretSummary } from '@warrant/protocol';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Loading } from '#ui/empty.tsx';
import { Entries, Entry } from '#ui/entries.tsx';
import { Failure } from '#ui/failure.tsx';
import { useCan } from '#ui/roles.tsx';
import { Ago } from '#ui/time.tsx';
import { type Scope, scopeName, SecretDialog, USES } from './secret-dialog.tsx';

function RemoveDialog({ secret, onClose }: { secret: SecretSummary; onClose: () => void }): ReactNode {
  const remove = useMutation(api.secrets.remove.mutationOptions({ onSuccess: onClose }));
  return (
    <Dialog
      title={`Remove ${secret.name}?`}
      text="Later tasks will not have it, and its value is no longer masked."
      confirm="Remove secret"
      request={remove}
      onConfirm={() => remove.mutate({ id: secret.id })}
      onClose={onClose}
    />
  );
}

type Opened = { type: 'add' } | { type: 'replace' | 'remove'; secret: SecretSummary };

/** The secrets of the given scopes. A new one starts in the first. */
export function Secrets({ scopes }: { scopes: [Scope, ...Scope[]] }): ReactNode {
  const queries = useQueryClient();
  const locked = !useCan('configure');
  const all = useQuery(api.secrets.list.queryOptions());
  const [open, setOpen] = useState<Opened | null>(null);
  const close = (): void => {
    setOpen(null);
    void queries.invalidateQueries(api.secrets.list.queryFilter());
  };
  if (all.error) return <Failure error={all.error} />;
  if (!all.data) return <Loading>Loading the secrets…</Loading>;
  const secrets = all.data.filter(({ repository }) => scopes.includes(repository));

  return (
    <>
      {secrets.length === 0 ? (
        <p className="text-sm">None yet. Add one if installing or testing needs a token.</p>
      ) : (
        <Entries>
          {secrets.map((secret) => (
            <Entry
              key={secret.id}
              title={<span className="font-mono">{secret.name}</span>}
              text={
                <>
                  {scopeName(secret.repository)} · {USES[secret.use].label} · set <Ago at={secret.updatedAt} />
                </>
              }
            >
              {!locked && (
                <>
                  <Button aria-label={`Replace ${secret.name}`} onClick={() => setOpen({ type: 'replace', secret })}>
                    Replace
                  </Button>
                  <Button
                    variant="quiet"
                    aria-label={`Remove ${secret.name}`}
                    onClick={() => setOpen({ type: 'remove', secret })}
                  >
                    Remove
                  </Button>
                </>
              )}
            </Entry>
          ))}
        </Entries>
      )}
      {!locked && (
        <Button icon={Plus} onClick={() => setOpen({ type: 'add' })}>
          Add a secret
        </Button>
      )}
      {open?.type === 'remove' && <RemoveDialog secret={open.secret} onClose={close} />}
      {open && open.type !== 'remove' && (
        <SecretDialog scopes={scopes} known={secrets} old={open.type === 'add' ? null : open.secret} onClose={close} />
      )}
    </>
  );
}
