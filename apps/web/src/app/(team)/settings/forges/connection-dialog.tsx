'use client';

import { useMutation } from '@tanstack/react-query';
import { type ForgeAuth, type ForgeKind, FORGES } from '@warrant/protocol';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import type { ForgeView } from '#server/forges.ts';
import { Checkbox, Select } from '#ui/choices.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';

interface Way {
  kind: ForgeKind;
  auth: ForgeAuth['type'];
  label: string;
  needs: string;
}

const APP: Way = {
  kind: 'github',
  auth: 'app',
  label: 'GitHub, as an App',
  needs: 'Let it write contents, pull requests, issues and commit statuses, and read checks and actions.',
};
const WAYS: Way[] = [
  APP,
  { kind: 'github', auth: 'token', label: 'GitHub, with a token', needs: 'A classic token with the scope repo.' },
  {
    kind: 'gitlab',
    auth: 'token',
    label: 'GitLab, with a token',
    needs: 'A token with the scope api and the role Developer.',
  },
];

interface Props {
  old: ForgeView | null;
  taken: string[];
  onSaved: (forge: ForgeView & { webhookSecret?: string }) => void;
  onClose: () => void;
}

export function ConnectionDialog({ old, taken, onSaved, onClose }: Props): ReactNode {
  const ways = WAYS.filter(({ kind }) => !old || kind === old.kind);
  const [way, setWay] = useState(ways.find(({ auth }) => auth === old?.auth) ?? APP);
  const [everywhere, setEverywhere] = useState(old?.reach === 'all');
  const [texts, setTexts] = useState({
    name: '',
    url: '',
    token: '',
    appId: '',
    privateKey: '',
    owners: old?.owners.join(', ') ?? '',
  });
  const set = useMutation(api.forges.set.mutationOptions({ onSuccess: onSaved, gcTime: 0 }));
  const field = (key: keyof typeof texts, path: string = key): Omit<ComponentProps<typeof TextField>, 'label'> => ({
    value: texts[key],
    onChange: (value: string) => setTexts({ ...texts, [key]: value }),
    error: fieldError(set.error, path),
    autoComplete: 'off',
    code: true,
  });
  const { kind } = way;
  const name = old?.name ?? (texts.name.trim() || FORGES[kind].title);
  const isTaken = !old && taken.includes(name);
  const keeps = old?.auth === way.auth;

  function save(): void {
    const { token, appId, privateKey } = texts;
    const auth: ForgeAuth = way.auth === 'app' ? { type: 'app', appId, privateKey } : { type: 'token', token };
    const isBlank = !(way.auth === 'app' ? appId + privateKey : token).trim();
    const url = old?.url ?? (texts.url.trim() || FORGES[kind].url);
    const owners = texts.owners.split(/[\s,]+/).map((owner) => owner.replace(/^[@/]|\/$/g, ''));
    if (!isTaken)
      set.mutate({
        name,
        kind,
        url,
        auth: keeps && isBlank ? undefined : auth,
        owners,
        reach: everywhere ? 'all' : 'registered',
      });
  }

  const hint = keeps ? 'Leave it empty to keep the stored one.' : 'It is stored encrypted, and never enters a sandbox.';
  return (
    <Dialog
      title={old ? `Change ${old.name}` : 'Connect a forge'}
      text={way.needs}
      confirm={old ? 'Save and test' : 'Connect'}
      request={beyondFields(set)}
      onConfirm={save}
      onClose={onClose}
    >
      {ways.length > 1 && (
        <Select
          label="Forge"
          options={ways.map((value) => ({ value, label: value.label }))}
          value={way}
          onChange={setWay}
        />
      )}
      {!old && (
        <div className="grid gap-4 sm:grid-cols-[1fr_10rem]">
          <TextField
            label="Site"
            placeholder={FORGES[kind].url}
            hint="Fill it in for a server of your own."
            {...field('url')}
          />
          <TextField
            label="Name"
            placeholder={FORGES[kind].title}
            {...field('name')}
            {...(isTaken && { error: 'This name is taken.' })}
          />
        </div>
      )}
      {way.auth === 'app' ? (
        <>
          <TextField label="App ID" placeholder="123456" {...field('appId', 'auth.appId')} />
          <TextField
            label="Private key"
            placeholder="The whole .pem file"
            hint={hint}
            rows={3}
            {...field('privateKey', 'auth.privateKey')}
          />
        </>
      ) : (
        <TextField
          label="Token"
          type="password"
          hint={hint}
          {...field('token', 'auth.token')}
          autoComplete="new-password"
        />
      )}
      <TextField
        label={`Only for these ${kind === 'github' ? 'organisations' : 'groups'}`}
        placeholder="The whole site"
        {...field('owners')}
      />
      <Checkbox
        label="Use it for repositories that are not registered"
        hint="Any member can then work on any repository that it opens."
        value={everywhere}
        onChange={setEverywhere}
      />
    </Dialog>
  );
}
