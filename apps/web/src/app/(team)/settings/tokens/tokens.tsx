'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import type { TokenSummary } from '@warrant/db';
import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Loading } from '#ui/empty.tsx';
import { Entries, Entry } from '#ui/entries.tsx';
import { Failure } from '#ui/failure.tsx';
import { Command } from '#ui/output.tsx';
import { Ago, Until } from '#ui/time.tsx';
import { Badge, Notice } from '#ui/tone.tsx';
import { TokenDialog } from './token-dialog.tsx';

function RevokeDialog({ token, onClose }: { token: TokenSummary; onClose: () => void }): ReactNode {
  const revoke = useMutation(api.tokens.revoke.mutationOptions({ onSuccess: onClose }));
  return (
    <Dialog
      title={`Revoke ${token.name}?`}
      text="Whatever uses it is refused from now on, and its open streams end."
      confirm="Revoke token"
      request={revoke}
      onConfirm={() => revoke.mutate({ id: token.id })}
      onClose={onClose}
    />
  );
}

function Life({ expiresAt, usedAt, now }: TokenSummary & { now: number }): ReactNode {
  if (expiresAt && Date.parse(expiresAt) < now) return 'expired';
  return (
    <>
      {expiresAt ? (
        <>
          expires <Until at={new Date(expiresAt)} />
        </>
      ) : (
        'never expires'
      )}{' '}
      ·{' '}
      {usedAt ? (
        <>
          used <Ago at={usedAt} />
        </>
      ) : (
        'not used yet'
      )}
    </>
  );
}

export function Tokens(): ReactNode {
  const viewer = useViewer();
  const { data: tokens, error, refetch, dataUpdatedAt } = useQuery(api.tokens.list.queryOptions());
  const [open, setOpen] = useState<TokenSummary | 'new' | null>(null);
  const [made, setMade] = useState<string | null>(null);
  const close = (token: string | null = null): void => {
    setOpen(null);
    setMade(token);
    void refetch();
  };
  if (!tokens) return error ? <Failure error={error} /> : <Loading>Loading the tokens…</Loading>;
  return (
    <>
      {made && (
        <Notice tone="good" icon={KeyRound}>
          <p className="mb-2">
            Copy the token now, since it is not shown again. Give it to the command line with warrant login, or as
            WARRANT_TOKEN.
          </p>
          <Command text={made} />
        </Notice>
      )}
      {tokens.length === 0 && (
        <p className="text-sm">None yet. Make one to use the command line from your own machine.</p>
      )}
      <Entries>
        {tokens.map((token) => (
          <Entry
            key={token.id}
            title={
              <>
                {token.name}
                {token.holder.id !== viewer.id && (
                  <Badge>{token.service ? 'Service account' : token.holder.name}</Badge>
                )}
              </>
            }
            text={
              <>
                {token.scopes.join(', ')} · <Life {...token} now={dataUpdatedAt} />
                {token.service &&
                  token.maker &&
                  ` · made by ${token.maker.name}${token.maker.left ? ', who has left the team' : ''}`}
              </>
            }
          >
            <Button variant="quiet" aria-label={`Revoke ${token.name}`} onClick={() => setOpen(token)}>
              Revoke
            </Button>
          </Entry>
        ))}
      </Entries>
      <Button icon={Plus} onClick={() => setOpen('new')}>
        Make a token
      </Button>
      {open === 'new' && <TokenDialog onMade={close} onClose={() => close()} />}
      {open && open !== 'new' && <RevokeDialog token={open} onClose={() => close()} />}
    </>
  );
}
