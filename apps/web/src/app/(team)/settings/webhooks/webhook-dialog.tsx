import { useMutation } from '@tanstack/react-query';
import { WEBHOOK_EVENTS, WebhookEvent, type WebhookInput, type WebhookSummary } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { Checkbox, Checks } from '#ui/choices.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { Notice } from '#ui/tone.tsx';

const EVENTS = WebhookEvent.options.map((value) => ({ value, label: WEBHOOK_EVENTS[value], hint: value }));

interface Props {
  old: WebhookSummary | null;
  onClose: (made?: { id: string; secret: string }) => void;
}

export function WebhookDialog({ old, onClose }: Props): ReactNode {
  const [draft, setDraft] = useState<WebhookInput>({
    url: '',
    description: old?.description ?? '',
    events: old?.events ?? ['task.ended', 'approval.requested'],
    enabled: old?.enabled ?? true,
  });
  const change = (fields: Partial<WebhookInput>): void => setDraft({ ...draft, ...fields });
  const add = useMutation(api.webhooks.add.mutationOptions({ onSuccess: (made) => onClose(made), gcTime: 0 }));
  const edit = useMutation(api.webhooks.change.mutationOptions({ onSuccess: () => onClose() }));
  const request = old ? edit : add;
  const noEvents = fieldError(request.error, 'events');
  return (
    <Dialog
      title={old ? `Change ${old.label}` : 'Add a webhook'}
      text="It hears of what happens from now on, except in repositories that are closed to some of the team."
      confirm={old ? 'Save' : 'Add webhook'}
      request={beyondFields(request)}
      onConfirm={() =>
        old ? edit.mutate({ ...draft, id: old.id, url: draft.url.trim() || undefined }) : add.mutate(draft)
      }
      onClose={() => onClose()}
    >
      <TextField
        label="URL"
        placeholder="https://example.com/hooks/warrant"
        hint={old ? 'Leave it empty to keep the stored one.' : undefined}
        autoComplete="off"
        code
        value={draft.url}
        onChange={(url) => change({ url })}
        error={fieldError(request.error, 'url')}
      />
      <TextField
        label="Description"
        placeholder="Release dashboard"
        autoComplete="off"
        value={draft.description}
        onChange={(description) => change({ description })}
        error={fieldError(request.error, 'description')}
      />
      <Checks label="Events" options={EVENTS} value={draft.events} onChange={(events) => change({ events })} />
      {noEvents && <Notice tone="bad">Choose at least one event.</Notice>}
      {old && (
        <div className="border-t pt-4">
          <Checkbox
            label="Switched on"
            hint="What happens while it is off is never sent."
            value={draft.enabled}
            onChange={(enabled) => change({ enabled })}
          />
        </div>
      )}
    </Dialog>
  );
}
