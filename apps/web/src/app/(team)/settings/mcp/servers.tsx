'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { listed, type McpServerSummary } from '@warrant/protocol';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Loading } from '#ui/empty.tsx';
import { Entries } from '#ui/entries.tsx';
import { Failure } from '#ui/failure.tsx';
import { lineOf } from './draft.ts';
import { ServerDialog } from './server-dialog.tsx';

function RemoveDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const remove = useMutation(api.mcpServers.remove.mutationOptions({ onSuccess: onClose }));
  return (
    <Dialog
      title={`Remove ${name}?`}
      text="Later tasks will not have it. Running tasks lose a server at a URL at once."
      confirm="Remove server"
      request={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    />
  );
}

function Facts({ server }: { server: McpServerSummary }): ReactNode {
  const facts = [
    server.type === 'stdio' ? 'In the sandbox' : 'Called by the worker',
    server.repositories.length > 0 ? `for ${listed(server.repositories)}` : 'for every task',
    ...(server.type !== 'stdio' && server.headerNames.length > 0 ? [`sends ${listed(server.headerNames)}`] : []),
  ];
  return (
    <div className="min-w-0 flex-1 space-y-0.5 text-sm">
      <p>
        <span className="mr-2 font-mono font-medium">{server.name}</span> {server.description}
      </p>
      <p className="truncate font-mono text-xs/5">{server.type === 'stdio' ? lineOf(server) : server.origin}</p>
      <p className="text-muted">{facts.join(' · ')}</p>
    </div>
  );
}

type Opened = { type: 'edit'; server: McpServerSummary | null } | { type: 'remove'; name: string };

export function Servers({ locked }: { locked: boolean }): ReactNode {
  const queries = useQueryClient();
  const { data: servers, error } = useQuery(api.mcpServers.list.queryOptions());
  const [open, setOpen] = useState<Opened | null>(null);
  const close = (): void => {
    setOpen(null);
    void queries.invalidateQueries(api.mcpServers.list.queryFilter());
  };
  if (error) return <Failure error={error} />;
  if (!servers) return <Loading>Loading the servers…</Loading>;
  return (
    <>
      {servers.length === 0 && (
        <p className="text-sm">None yet. Add one by its URL, or by the command that starts it.</p>
      )}
      <Entries>
        {servers.map((server) => (
          <li key={server.name} className="flex gap-x-4 gap-y-2 p-3 max-sm:flex-col sm:items-center">
            <Facts server={server} />
            {!locked && (
              <div className="flex gap-1">
                <Button aria-label={`Change ${server.name}`} onClick={() => setOpen({ type: 'edit', server })}>
                  Change
                </Button>
                <Button
                  variant="quiet"
                  aria-label={`Remove ${server.name}`}
                  onClick={() => setOpen({ type: 'remove', name: server.name })}
                >
                  Remove
                </Button>
              </div>
            )}
          </li>
        ))}
      </Entries>
      {!locked && (
        <Button icon={Plus} onClick={() => setOpen({ type: 'edit', server: null })}>
          Add a server
        </Button>
      )}
      {open?.type === 'remove' && <RemoveDialog name={open.name} onClose={close} />}
      {open?.type === 'edit' && <ServerDialog known={servers} old={open.server} onClose={close} />}
    </>
  );
}
