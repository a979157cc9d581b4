'use client';

import { useMutation } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { Button, buttonStyle } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Entries, Entry } from '#ui/entries.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { ROLES } from '#ui/roles.tsx';
import { Badge } from '#ui/tone.tsx';
import { SwitchTeam } from '../account-menu.tsx';

function CreateDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const create = useMutation(
    api.account.createTeam.mutationOptions({ onSuccess: () => location.assign('/settings/people') }),
  );
  return (
    <Dialog
      title="Create a team"
      text="You are its first owner. It starts empty, and shares nothing with your other teams."
      confirm="Create team"
      request={beyondFields(create)}
      onConfirm={() => create.mutate({ name })}
      onClose={onClose}
    >
      <TextField label="Team name" value={name} onChange={setName} error={fieldError(create.error, 'name')} />
    </Dialog>
  );
}

function LeaveDialog({ onClose }: { onClose: () => void }): ReactNode {
  const leave = useMutation(api.account.leaveTeam.mutationOptions({ onSuccess: () => location.assign('/sign-in') }));
  return (
    <Dialog
      title={`Leave ${useViewer().team.name}?`}
      text="You are signed out, and your tokens for this team stop working. Coming back takes an invitation."
      confirm="Leave the team"
      request={leave}
      onConfirm={() => leave.mutate()}
      onClose={onClose}
    />
  );
}

export function Teams(): ReactNode {
  const { team, teams, operator } = useViewer();
  const [open, setOpen] = useState<'create' | 'leave' | null>(null);
  const close = (): void => setOpen(null);
  return (
    <>
      <Entries>
        {teams.map(({ id, name, role }) => (
          <Entry
            key={id}
            title={
              <>
                {name} {id === team.id && <Badge>You are here</Badge>}
              </>
            }
            text={`${ROLES[role].label}. ${ROLES[role].hint}`}
          >
            {id === team.id ? (
              <Button variant="quiet" onClick={() => setOpen('leave')}>
                Leave
              </Button>
            ) : (
              <SwitchTeam team={{ id, name }} next="/" className={buttonStyle()} />
            )}
          </Entry>
        ))}
      </Entries>
      {operator ? (
        <Button icon={Plus} onClick={() => setOpen('create')}>
          Create a team
        </Button>
      ) : (
        <p className="text-sm text-muted">The operator of this installation creates teams.</p>
      )}
      {open === 'create' && <CreateDialog onClose={close} />}
      {open === 'leave' && <LeaveDialog onClose={close} />}
    </>
  );
}
