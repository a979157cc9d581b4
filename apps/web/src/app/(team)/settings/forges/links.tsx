'use client';

import { useMutation } from '@tanstack/react-query';
import { type ForgeLink, FORGES, type Person } from '@warrant/protocol';
import { Link2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, client, useViewer } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import type { ForgeView } from '#server/forges.ts';
import { Button } from '#ui/button.tsx';
import { Select } from '#ui/choices.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Entries, Entry } from '#ui/entries.tsx';
import { beyondFields, Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';

interface Props {
  forge: ForgeView;
  links: ForgeLink[];
  /** Those whose accounts the viewer may link. */
  members: Person[];
  onChange: () => void;
}

function LinkDialog({
  forge: { name, kind },
  members,
  onClose,
}: Pick<Props, 'forge' | 'members'> & { onClose: () => void }): ReactNode {
  const viewer = useViewer();
  const [login, setLogin] = useState('');
  const [member, setMember] = useState(viewer.id);
  const link = useMutation({
    mutationFn: () =>
      member === viewer.id
        ? client.forges.linkMine.mutate({ name, login })
        : client.forges.link.mutate({ name, login, member }),
    onSuccess: onClose,
  });
  return (
    <Dialog
      title="Link an account"
      text="Whoever holds the account can start tasks in the member's name."
      confirm="Link account"
      request={beyondFields(link)}
      onConfirm={() => link.mutate()}
      onClose={onClose}
    >
      <TextField
        label={`User name on ${FORGES[kind].title}`}
        code
        autoComplete="off"
        value={login}
        onChange={setLogin}
        error={fieldError(link.error, 'login')}
      />
      {members.length > 1 && (
        <Select
          label="Member"
          options={members.map(({ id, name: label }) => ({ value: id, label }))}
          value={member}
          onChange={setMember}
        />
      )}
    </Dialog>
  );
}

export function Links({ forge, links, members, onChange }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const unlink = useMutation(api.forges.unlinkMine.mutationOptions({ onSuccess: onChange }));
  return (
    <div>
      <div>
        <h3 className="text-sm font-medium">Accounts</h3>
        <p className="mt-1 text-sm text-muted">
          A label or a mention starts a task only from an account that is linked to a member.
          {forge.kind === 'github' && ' Those who sign in to Warrant with this GitHub need no link.'}
        </p>
      </div>
      <Entries>
        {links.map(({ login, member }) => (
          <Entry key={login} title={login} text={`Acts as ${member.name}`}>
            {members.some(({ id }) => id === member.id) && (
              <Button
                variant="quiet"
                aria-label={`Unlink ${login}`}
                onClick={() => unlink.mutate({ name: forge.name, login })}
              >
                Unlink
              </Button>
            )}
          </Entry>
        ))}
      </Entries>
      <Failure error={unlink.error} />
      <Button size="small" icon={Link2} onClick={() => setOpen(true)}>
        Link an account
      </Button>
      {open && (
        <LinkDialog
          forge={forge}
          members={members}
          onClose={() => {
            setOpen(false);
            onChange();
          }}
        />
      )}
    </div>
  );
}
