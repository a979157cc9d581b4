'use client';

import { useMutation } from '@tanstack/react-query';
import type { Trigger } from '@warrant/protocol';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import type { TriggerView } from '#server/triggers.ts';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Command } from '#ui/output.tsx';
import { RenewSecret, ShownOnce } from '#ui/secret.tsx';
import { Ago, Until } from '#ui/time.tsx';
import { Badge, Notice } from '#ui/tone.tsx';

function When({ trigger: { on, repo, owner, enabled, nextAt, checkedAt } }: { trigger: Trigger }): ReactNode {
  if (on.type === 'webhook') return `A signed webhook starts a task on ${repo}, as ${owner.name}.`;
  if (on.type === 'schedule') {
    return (
      <>
        At <code>{on.cron}</code> in {on.timeZone}, on {repo}, as {owner.name}.
        {nextAt && (
          <>
            {' '}
            Next <Until at={new Date(nextAt)} />.
          </>
        )}
      </>
    );
  }
  const signs = [on.label && `labelled ${on.label}`, on.mention && `that mention ${on.mention}`].filter(Boolean);
  return (
    <>
      Issues of {repo} {signs.join(', or ')}.
      {enabled && checkedAt && (
        <>
          {' '}
          Looked at <Ago at={checkedAt} />.
        </>
      )}
    </>
  );
}

interface Props {
  trigger: TriggerView;
  secret: string | undefined;
  onSecret: (secret: string) => void;
  onChanged: () => void;
  onEdit: () => void;
  onRemove: () => void;
}

export function TriggerRow({ trigger, secret, onSecret, onChanged, onEdit, onRemove }: Props): ReactNode {
  const { name, repo, on, goal, task, enabled, problem, webhookUrl } = trigger;
  const run = useMutation(api.triggers.run.mutationOptions({ onSuccess: onChanged }));
  const replace = useMutation(api.triggers.replace.mutationOptions({ onSuccess: onChanged }));
  const renew = useMutation(api.triggers.renewSecret.mutationOptions({ gcTime: 0 }));
  return (
    <li aria-label={name} className="space-y-2.5 p-4">
      <div>
        <div className="flex items-center justify-between gap-2">
          <h2 className="flex min-w-0 flex-wrap items-center gap-2 font-medium">
            {name} {!enabled && <Badge>Paused</Badge>}
          </h2>
          <Button needs="configure" size="small" variant="quiet" onClick={onRemove}>
            Remove
          </Button>
        </div>
        <p className="mt-0.5 text-sm text-muted">
          <When trigger={trigger} />
        </p>
      </div>
      {enabled && problem && <Notice tone="warn">{problem} Warrant tries again by itself.</Notice>}
      {webhookUrl && <Command text={webhookUrl} />}
      {secret && <ShownOnce secret={secret} />}
      <Failure error={run.error ?? replace.error} />
      <div className="flex flex-wrap gap-1 empty:hidden">
        {enabled && (on.type !== 'webhook' || goal) && (
          <Button needs="configure" size="small" busy={run.isPending} onClick={() => run.mutate({ name })}>
            {on.type === 'issue' ? 'Look now' : 'Run now'}
          </Button>
        )}
        <Button needs="configure" size="small" onClick={onEdit}>
          Change
        </Button>
        <Button
          needs="configure"
          size="small"
          busy={replace.isPending}
          onClick={() => replace.mutate({ name, repo, on, goal, task, enabled: !enabled })}
        >
          {enabled ? 'Pause' : 'Switch on'}
        </Button>
        {webhookUrl && (
          <RenewSecret request={renew} renew={async () => onSecret((await renew.mutateAsync({ name })).secret)} />
        )}
      </div>
    </li>
  );
}
