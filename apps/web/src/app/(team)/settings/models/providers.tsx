'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { can, describeAbilities, INSTALLATION_PROVIDER, PROVIDER_PRESETS, WIRE_NAMES } from '@warrant/protocol';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import type { ProviderEntry } from '#server/models.ts';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Loading } from '#ui/empty.tsx';
import { Entries } from '#ui/entries.tsx';
import { Failure } from '#ui/failure.tsx';
import { Section } from '#ui/section.tsx';
import { Ladder } from './ladder.tsx';
import { ProviderDialog } from './provider-dialog.tsx';

type Opened = { type: 'edit'; provider: ProviderEntry | null } | { type: 'remove'; provider: ProviderEntry };

function describeKey({ type, name }: ProviderEntry['key']): string {
  if (type === 'variable') return `key from ${name ?? "the server's variables"}`;
  if (type === 'helper') return name ? `key from the helper ${name}` : 'key from a helper';
  return type === 'stored' ? 'stored key' : 'no key';
}

function RemoveDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const remove = useMutation(api.providers.remove.mutationOptions({ onSuccess: onClose }));
  return (
    <Dialog
      title={`Remove ${name}?`}
      text="Its key is deleted. A task that names it will need another model."
      confirm="Remove provider"
      request={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    />
  );
}

function Row({ provider, onOpen }: { provider: ProviderEntry; onOpen: (opened: Opened) => void }): ReactNode {
  const { name, preset, wire, baseUrl, model, key, abilities } = provider;
  const viewer = useViewer();
  const test = useMutation(api.providers.test.mutationOptions());
  return (
    <li aria-label={name} className="space-y-3 p-3 text-sm">
      <div className="space-y-0.5 wrap-anywhere">
        <p className="font-mono">
          <span className="font-semibold">{name}</span>:{model}
        </p>
        <p className="text-muted">
          {[preset !== 'custom' && PROVIDER_PRESETS[preset].label, WIRE_NAMES[wire], baseUrl, describeKey(key)]
            .filter(Boolean)
            .join(' · ')}
        </p>
        <p className="text-muted">{describeAbilities(abilities)}</p>
      </div>
      <div className="flex flex-wrap gap-1 empty:hidden">
        {can(viewer, 'work') && (
          <Button busy={test.isPending} onClick={() => test.mutate({ name })}>
            Test this provider
          </Button>
        )}
        {can(viewer, 'configure') && name !== INSTALLATION_PROVIDER && (
          <>
            <Button variant="quiet" onClick={() => onOpen({ type: 'edit', provider })}>
              Edit
            </Button>
            <Button variant="quiet" onClick={() => onOpen({ type: 'remove', provider })}>
              Remove
            </Button>
          </>
        )}
      </div>
      <Failure error={test.error} />
      {test.data && <Ladder task={test.data} />}
    </li>
  );
}

export function Providers(): ReactNode {
  const queries = useQueryClient();
  const mayChange = can(useViewer(), 'configure');
  const { data: providers, error } = useQuery(api.providers.list.queryOptions());
  const [open, setOpen] = useState<Opened | null>(null);
  const close = (): void => {
    setOpen(null);
    void queries.invalidateQueries(api.providers.list.queryFilter());
    void queries.invalidateQueries(api.models.suggestions.queryFilter());
  };
  return (
    <Section
      title="Providers"
      text="A test makes a few requests and runs one small task, which the provider charges for as usual."
    >
      <Failure error={error} />
      {!providers && !error && <Loading>Loading the providers…</Loading>}
      {providers?.length === 0 && (
        <p className="text-sm">
          None yet. Add one to give the agent your own tasks. The samples, and checks of a change, need no model.
        </p>
      )}
      <Entries>
        {providers?.map((provider) => (
          <Row key={provider.name} provider={provider} onOpen={setOpen} />
        ))}
      </Entries>
      {mayChange && (
        <Button icon={Plus} onClick={() => setOpen({ type: 'edit', provider: null })}>
          Add a provider
        </Button>
      )}
      {open?.type === 'remove' && <RemoveDialog name={open.provider.name} onClose={close} />}
      {open?.type === 'edit' && (
        <ProviderDialog old={open.provider} taken={providers?.map(({ name }) => name) ?? []} onClose={close} />
      )}
    </Section>
  );
}
