'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { FORGES, listed, type Person } from '@warrant/protocol';
import { CircleCheck, GitPullRequest, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import type { ForgeTest, ForgeView } from '#server/forges.ts';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Badge, Notice } from '#ui/tone.tsx';
import { ConnectionDialog } from './connection-dialog.tsx';
import { Links } from './links.tsx';
import { Webhook } from './webhook.tsx';

function RemoveDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const remove = useMutation(api.forges.remove.mutationOptions({ onSuccess: onClose }));
  return (
    <Dialog
      title={`Remove ${name}?`}
      text="Its linked accounts go with it. Pull requests there are no longer followed, and issues start no tasks."
      confirm="Remove connection"
      request={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    />
  );
}

function Tested({ result }: { result: ForgeTest }): ReactNode {
  if (!result.ok) return <Notice tone="bad">{result.problem}</Notice>;
  const { login, repositories: count, more } = result;
  const seen = count === 1 ? '1 repository' : `${more ? 'more than ' : ''}${count} repositories`;
  return (
    <Notice tone={count > 0 ? 'good' : 'warn'} icon={count > 0 ? CircleCheck : undefined}>
      It acts as {login}, and sees {seen}.
    </Notice>
  );
}

type Opened = { type: 'edit'; forge: ForgeView | null } | { type: 'remove'; name: string };

export function Connections({ members }: { members: Person[] }): ReactNode {
  const queries = useQueryClient();
  // The page shows when the first webhook arrives.
  const { data, error } = useQuery(api.forges.list.queryOptions(undefined, { refetchInterval: 5000 }));
  const test = useMutation(api.forges.test.mutationOptions());
  const [open, setOpen] = useState<Opened | null>(null);
  const [secrets, setSecrets] = useState<Record<string, string>>({});
  const refresh = (): void => void queries.invalidateQueries(api.forges.pathFilter());
  const close = (): void => {
    setOpen(null);
    refresh();
  };
  if (!data) return error ? <Failure error={error} /> : <Loading>Loading the connections…</Loading>;

  const add = (
    <Button needs="configure" icon={Plus} onClick={() => setOpen({ type: 'edit', forge: null })}>
      Connect a forge
    </Button>
  );
  return (
    <>
      {data.forges.map((forge) => {
        const { id, name, kind, url, auth, reach, owners } = forge;
        const isTested = test.variables?.name === name;
        return (
          <section key={id} aria-label={name} className="card divide-y *:space-y-3 *:p-5">
            <div>
              <div className="flex flex-wrap items-start gap-x-4 gap-y-2">
                <div className="min-w-0 flex-1 basis-56">
                  <h2 className="flex flex-wrap items-center gap-2 font-semibold">
                    {name} <Badge>{`${FORGES[kind].title} ${auth === 'app' ? 'App' : 'token'}`}</Badge>
                  </h2>
                  <p className="mt-1 text-sm text-muted">
                    {url} · {reach === 'all' ? 'every repository' : 'registered repositories'}
                    {owners.length > 0 && ` of ${listed(owners)}`}
                  </p>
                </div>
                <div className="flex gap-1">
                  <Button needs="configure" busy={isTested && test.isPending} onClick={() => test.mutate({ name })}>
                    Test
                  </Button>
                  <Button needs="configure" onClick={() => setOpen({ type: 'edit', forge })}>
                    Change
                  </Button>
                  <Button needs="configure" variant="quiet" onClick={() => setOpen({ type: 'remove', name })}>
                    Remove
                  </Button>
                </div>
              </div>
              {isTested && (test.data ? <Tested result={test.data} /> : <Failure error={test.error} />)}
            </div>
            <Webhook
              forge={forge}
              secret={secrets[id]}
              onSecret={(secret) => setSecrets({ ...secrets, [id]: secret })}
            />
            <Links
              forge={forge}
              links={data.links.filter((link) => link.forge === name)}
              members={members}
              onChange={refresh}
            />
          </section>
        );
      })}
      {data.forges.length > 0 ? (
        add
      ) : (
        <Empty
          icon={GitPullRequest}
          title="No forge is connected"
          text="Until one is, published work goes to a branch and no further."
        >
          {add}
        </Empty>
      )}
      {open?.type === 'remove' && <RemoveDialog name={open.name} onClose={close} />}
      {open?.type === 'edit' && (
        <ConnectionDialog
          old={open.forge}
          taken={data.forges.map(({ name }) => name)}
          onSaved={({ id, name, webhookSecret }) => {
            if (webhookSecret) setSecrets({ ...secrets, [id]: webhookSecret });
            test.mutate({ name });
            close();
          }}
          onClose={close}
        />
      )}
    </>
  );
}
