'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { Plus, Zap } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import type { TriggerView } from '#server/triggers.ts';
import { Button, buttonStyle } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Empty, Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { Log, REFRESH_MS } from './log.tsx';
import { TriggerDialog } from './trigger-dialog.tsx';
import { TriggerRow } from './trigger-row.tsx';

function RemoveDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const remove = useMutation(api.triggers.remove.mutationOptions({ onSuccess: onClose }));
  return (
    <Dialog
      title={`Remove ${name}?`}
      text="Its log goes with it. Its tasks stay."
      confirm="Remove trigger"
      request={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    />
  );
}

type Opened = { type: 'edit'; trigger: TriggerView | null } | { type: 'remove'; name: string };

export function Triggers({ repositories }: { repositories: string[] }): ReactNode {
  const queries = useQueryClient();
  const { data, error } = useQuery(api.triggers.list.queryOptions(undefined, { refetchInterval: REFRESH_MS }));
  const [open, setOpen] = useState<Opened | null>(null);
  const [secrets, setSecrets] = useState<Record<string, string | undefined>>({});
  const refresh = (): void => void queries.invalidateQueries(api.triggers.pathFilter());
  const close = (): void => {
    setOpen(null);
    refresh();
  };
  if (!data) return error ? <Failure error={error} /> : <Loading>Loading the triggers…</Loading>;
  if (repositories.length === 0) {
    return (
      <Empty
        icon={Zap}
        title="No triggers yet"
        text="A trigger belongs to a registered repository, and your team has none."
      >
        <Link href="/repositories" className={buttonStyle()}>
          Go to repositories
        </Link>
      </Empty>
    );
  }

  const add = (
    <Button needs="configure" icon={Plus} onClick={() => setOpen({ type: 'edit', trigger: null })}>
      Add a trigger
    </Button>
  );
  return (
    <>
      {data.triggers.length === 0 ? (
        <Empty icon={Zap} title="No triggers yet" text="Add one, and a label on an issue is enough to start a task.">
          {add}
        </Empty>
      ) : (
        <>
          <ul className="card divide-y">
            {data.triggers.map((trigger) => (
              <TriggerRow
                key={trigger.id}
                trigger={trigger}
                secret={secrets[trigger.id]}
                onSecret={(secret) => setSecrets({ ...secrets, [trigger.id]: secret })}
                onChanged={refresh}
                onEdit={() => setOpen({ type: 'edit', trigger })}
                onRemove={() => setOpen({ type: 'remove', name: trigger.name })}
              />
            ))}
          </ul>
          {add}
          <Log />
        </>
      )}
      {open?.type === 'remove' && <RemoveDialog name={open.name} onClose={close} />}
      {open?.type === 'edit' && (
        <TriggerDialog
          old={open.trigger}
          repositories={repositories}
          onSaved={({ id, secret }) => {
            if (secret) setSecrets({ ...secrets, [id]: secret });
            close();
          }}
          onClose={close}
        />
      )}
    </>
  );
}
