'use client';

import { useMutation } from '@tanstack/react-query';
import type { Invitation } from '@warrant/db';
import type { Role } from '@warrant/protocol';
import { MailCheck, UserPlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { useRefreshing } from '#client/refresh.ts';
import type { Invited } from '#server/people.ts';
import { Button } from '#ui/button.tsx';
import { Radios } from '#ui/choices.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Entries, Entry } from '#ui/entries.tsx';
import { beyondFields, Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { Command } from '#ui/output.tsx';
import { ROLES } from '#ui/roles.tsx';
import { Until } from '#ui/time.tsx';
import { Badge, Notice } from '#ui/tone.tsx';

function Result({ email, link, mailError }: Invited): ReactNode {
  return (
    <Notice tone={mailError ? 'warn' : 'good'} icon={mailError ? undefined : MailCheck}>
      {link ? (
        <div className="space-y-2">
          <p>
            {mailError} Send this link to {email} yourself. It works once, and is not shown again.
          </p>
          <Command text={link} />
        </div>
      ) : (
        `The invitation was mailed to ${email}.`
      )}
    </Notice>
  );
}

export function Invitations({ invitations }: { invitations: Invitation[] }): ReactNode {
  const [draft, setDraft] = useState<{ email: string; role: Role } | null>(null);
  const invite = useMutation(api.people.invite.mutationOptions(useRefreshing(() => setDraft(null))));
  const withdraw = useMutation(api.people.withdraw.mutationOptions(useRefreshing(invite.reset)));
  const begin = (): void => {
    invite.reset();
    setDraft({ email: '', role: 'member' });
  };
  return (
    <>
      <Entries>
        {invitations.map(({ id, email, role, expiresAt }) => (
          <Entry
            key={id}
            title={
              <>
                {email} <Badge>Invited</Badge>
              </>
            }
            text={
              <>
                {ROLES[role].label} · expires <Until at={new Date(expiresAt)} />
              </>
            }
          >
            <Button
              variant="quiet"
              size="small"
              aria-label={`Withdraw the invitation of ${email}`}
              onClick={() => withdraw.mutate({ id })}
            >
              Withdraw
            </Button>
          </Entry>
        ))}
      </Entries>
      <Failure error={withdraw.error} />
      {invite.data && <Result {...invite.data} />}
      <Button variant="primary" icon={UserPlus} onClick={begin}>
        Invite someone
      </Button>
      {draft && (
        <Dialog
          title="Invite someone"
          text="They join by the invitation's link, or by signing in with this address."
          confirm="Invite"
          request={beyondFields(invite)}
          onConfirm={() => invite.mutate(draft)}
          onClose={() => setDraft(null)}
        >
          <TextField
            label="Email"
            inputMode="email"
            autoComplete="off"
            value={draft.email}
            onChange={(email) => setDraft({ ...draft, email })}
            error={fieldError(invite.error, 'email')}
          />
          <Radios
            label="Role"
            options={Object.values(ROLES)}
            value={draft.role}
            onChange={(role) => setDraft({ ...draft, role })}
          />
        </Dialog>
      )}
    </>
  );
}
