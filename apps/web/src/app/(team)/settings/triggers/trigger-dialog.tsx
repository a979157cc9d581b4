'use client';

import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { client } from '#client/api.tsx';
import { fieldError, wrongFields } from '#client/errors.ts';
import type { TriggerView } from '#server/triggers.ts';
import { Select } from '#ui/choices.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Disclosure } from '#ui/disclosure.tsx';
import { beyondFields } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { bodyOf, type Draft, draftOf } from './draft.ts';
import { bind, type Form, IssueFields, ScheduleFields, TaskFields } from './fields.tsx';

const TYPES: Record<Draft['type'], { value: Draft['type']; label: string; text: string }> = {
  issue: {
    value: 'issue',
    label: 'A label or a mention on an issue',
    text: 'Each task is submitted in the name of the member who asked. Closing the issue stops it.',
  },
  schedule: {
    value: 'schedule',
    label: 'A schedule',
    text: 'Its tasks are submitted in your name. A time is skipped while the last task has not ended.',
  },
  webhook: {
    value: 'webhook',
    label: 'A signed webhook',
    text: 'Its tasks are submitted in your name. You get its address and its secret next.',
  },
};
const UNDER_MORE = /^(task|on\.(kinds|pollSeconds|most))\b/;

interface Props {
  old: TriggerView | null;
  repositories: string[];
  onSaved: (trigger: TriggerView & { secret?: string }) => void;
  onClose: () => void;
}

export function TriggerDialog({ old, repositories, onSaved, onClose }: Props): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(old, repositories[0] ?? ''));
  const save = useMutation({
    mutationFn: () => (old ? client.triggers.replace : client.triggers.add).mutate(bodyOf(draft, old)),
    onSuccess: onSaved,
    gcTime: 0,
  });
  const { error } = save;
  const form: Form = { draft, change: (fields) => setDraft({ ...draft, ...fields }), error };
  const { type } = draft;
  return (
    <Dialog
      title={old ? `Change ${old.name}` : 'Add a trigger'}
      text={TYPES[type].text}
      confirm="Save trigger"
      request={beyondFields(save)}
      onConfirm={() => save.mutate()}
      onClose={onClose}
    >
      {!old && (
        <Select
          label="It starts a task on"
          options={Object.values(TYPES)}
          value={type}
          onChange={(chosen) => form.change({ type: chosen })}
        />
      )}
      <div className={old ? undefined : 'grid gap-4 sm:grid-cols-2'}>
        {!old && <TextField label="Name" {...bind(form, 'name', 'name')} />}
        <Select
          label="Repository"
          options={repositories.map((value) => ({ value, label: value }))}
          value={draft.repo}
          onChange={(repo) => form.change({ repo })}
          error={fieldError(error, 'repo')}
        />
      </div>
      {type === 'issue' && (
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField label="Label" placeholder="None" code {...bind(form, 'label', 'on.label')} />
          <TextField label="Mention" placeholder="None" code {...bind(form, 'mention', 'on.mention')} />
        </div>
      )}
      {type === 'schedule' && <ScheduleFields {...form} />}
      <TextField
        label={type === 'schedule' ? 'Goal' : 'Instructions'}
        hint={
          type === 'schedule'
            ? 'The first line becomes the title.'
            : `Optional. They go before the ${type}'s text, with the repository's .warrant/workflow.md.`
        }
        rows={3}
        {...bind(form, 'goal', 'goal')}
      />
      <div className="rounded-md border">
        <Disclosure
          summary="More options"
          className="px-3 py-2.5 text-sm font-medium"
          open={wrongFields(error).some((field) => UNDER_MORE.test(field))}
        >
          <div className="space-y-4 border-t p-3">
            {type === 'issue' && <IssueFields {...form} />}
            {type === 'webhook' && (
              <TextField
                label="Most tasks at a time"
                hint="Webhooks beyond that are refused."
                inputMode="numeric"
                {...bind(form, 'most', 'on.most')}
              />
            )}
            <TaskFields {...form} />
          </div>
        </Disclosure>
      </div>
    </Dialog>
  );
}
