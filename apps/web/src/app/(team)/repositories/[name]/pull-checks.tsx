'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import type { PullCheckSettings } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { Checkbox } from '#ui/choices.tsx';
import { Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { useCan } from '#ui/roles.tsx';
import { Section } from '#ui/section.tsx';
import { ShortForm } from '#ui/short-form.tsx';
import { Notice } from '#ui/tone.tsx';

function Form({ name }: { name: string }): ReactNode {
  // A worker tries the forge within moments of a save, and what went wrong shows here.
  const standing = useQuery(
    api.checks.ofPulls.queryOptions({ name }, { refetchInterval: ({ state }) => state.data?.enabled === true && 3000 }),
  );
  const [edits, setEdits] = useState<Partial<PullCheckSettings>>({});
  const save = useMutation(api.checks.setOfPulls.mutationOptions({ onSuccess: () => standing.refetch() }));
  const maintains = useCan('configure');
  if (!standing.data)
    return standing.error ? <Failure error={standing.error} /> : <Loading>Loading the setting…</Loading>;
  const { error, ...saved } = standing.data;
  const draft = { ...saved, ...edits };
  const problem = error && <Notice tone="bad">{error}</Notice>;
  if (!maintains) {
    return (
      <>
        <p className="text-sm">
          They are {saved.enabled ? '' : 'not '}checked. Only a maintainer or an owner can change that.
        </p>
        {problem}
      </>
    );
  }
  const box = (field: keyof PullCheckSettings, label: string, hint?: string): ReactNode => (
    <Checkbox
      label={label}
      hint={hint}
      value={draft[field]}
      onChange={(value) => setEdits({ ...edits, [field]: value })}
    />
  );
  return (
    <ShortForm
      action="Save checks"
      changed={JSON.stringify(draft) !== JSON.stringify(saved)}
      request={save}
      onSubmit={() => save.mutate({ name, ...draft })}
    >
      {box(
        'enabled',
        'Check every pull request',
        'Those that are open now too. A label such as warrant:refactor says what kind of change one is.',
      )}
      {draft.enabled && (
        <div className="space-y-3 pl-6">
          {box('drafts', 'Drafts too')}
          {box(
            'forks',
            'From forks too',
            'Their code runs in a sandbox like any other, and gets none of your secrets.',
          )}
        </div>
      )}
      {problem}
    </ShortForm>
  );
}

export function PullChecks({ repository }: { repository: string }): ReactNode {
  return (
    <Section
      title="Checks on pull requests"
      text="Warrant judges each new head, with no model, and reports the verdict as the status warrant/check."
    >
      <Form name={repository} />
    </Section>
  );
}
