'use client';

import { useMutation } from '@tanstack/react-query';
import { can, RIGHTS, Scope, TokenInput } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { Checks, Select } from '#ui/choices.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { Only, ROLES } from '#ui/roles.tsx';

const LIFETIMES = [7, 30, 90, 366].map((value) => ({ value, label: value > 90 ? 'A year' : `${value} days` }));
const HOLDERS = [
  { value: null, label: 'You' },
  ...TokenInput.shape.service
    .unwrap()
    .unwrap()
    .options.map((value) => ({ value, label: `A service account: ${ROLES[value].label.toLowerCase()}` })),
];

export function TokenDialog({ onMade, onClose }: { onMade: (token: string) => void; onClose: () => void }): ReactNode {
  const viewer = useViewer();
  const [draft, setDraft] = useState<TokenInput>({ name: '', scopes: [], days: 30, service: null });
  const change = (fields: Partial<TokenInput>): void => setDraft({ ...draft, ...fields });
  const create = useMutation(api.tokens.create.mutationOptions({ onSuccess: onMade, gcTime: 0 }));
  const offered: Scope[] = Scope.options.filter(
    (scope) => scope !== 'read' && can({ role: draft.service ?? viewer.role }, scope),
  );
  return (
    <Dialog
      title="Make a token"
      text="Every token can read. Give it no more than it needs."
      confirm="Make token"
      request={beyondFields(create)}
      onConfirm={() => create.mutate({ ...draft, scopes: offered.filter((scope) => draft.scopes.includes(scope)) })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        placeholder="Nightly build"
        autoComplete="off"
        value={draft.name}
        onChange={(name) => change({ name })}
        error={fieldError(create.error, 'name')}
      />
      <div className="grid gap-4 sm:grid-cols-[auto_8rem]">
        <Only right="administer">
          <Select
            label="Acts as"
            hint={draft.service ? 'The account takes the name above, and stays when you leave.' : undefined}
            options={HOLDERS}
            value={draft.service}
            onChange={(service) => change({ service })}
          />
        </Only>
        <Select label="Expires after" options={LIFETIMES} value={draft.days} onChange={(days) => change({ days })} />
      </div>
      <Checks
        label="Scopes"
        options={offered.map((value) => ({ value, label: value, hint: `Can ${RIGHTS[value].words}.` }))}
        value={draft.scopes}
        onChange={(scopes) => change({ scopes })}
      />
    </Dialog>
  );
}
