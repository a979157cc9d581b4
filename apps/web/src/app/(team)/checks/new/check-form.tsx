'use client';

import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { useDraft } from '#client/draft.ts';
import { fieldError } from '#client/errors.ts';
import type { KnownRepositories } from '#server/known-repositories.ts';
import { ChecksField, KindChoice, LevelField, ScopeField } from '#ui/contract-fields.tsx';
import { TextField } from '#ui/field.tsx';
import { BenchmarkFields } from '../../tasks/new/benchmark-fields.tsx';
import { describeHead, RepositoryField } from '../../tasks/new/repository-field.tsx';
import { StartForm } from '../../tasks/new/start-form.tsx';
import { Draft, fromAddress, requestOf } from './draft.ts';

const KINDS = Draft.shape.kind.unwrap();
const ALWAYS_SHOWN = /^(repo|base|head|kind|benchmark)\b/;

export function CheckForm({
  initial,
  from,
  known,
}: {
  initial: Draft;
  from: string;
  known: KnownRepositories;
}): ReactNode {
  const router = useRouter();
  const [draft, setDraft, forgetDraft] = useDraft(`new-check:${from}`, Draft, initial);
  const submit = useMutation(
    api.checks.submit.mutationOptions({
      onSuccess({ id }) {
        forgetDraft();
        router.push(`/tasks/${id}`);
      },
    }),
  );
  const { error } = submit;
  const change = (fields: Partial<Draft>): void => setDraft({ ...draft, ...fields });
  const bind = <Name extends keyof Draft>(
    name: Name,
  ): { value: Draft[Name]; onChange: (value: Draft[Name]) => void; error?: string } => ({
    value: draft[name],
    onChange: (value) => change({ [name]: value }),
    error: fieldError(error, name),
  });
  const head = describeHead(draft.repo, known);
  const more = (
    <div className="space-y-5 border-t p-4">
      <TextField
        label="Goal"
        hint="What it is meant to do. Empty takes its commit messages."
        rows={2}
        {...bind('goal')}
      />
      <TextField
        label="Setup"
        placeholder="npm ci"
        hint="Installs dependencies. Empty detects how."
        rows={1}
        code
        {...bind('setup')}
      />
      <ChecksField {...bind('checks')} />
      <ScopeField {...bind('scope')} />
      <LevelField {...bind('level')} />
    </div>
  );

  return (
    <StartForm
      noun="check"
      request={submit}
      onStart={() => submit.mutate(requestOf(draft))}
      alwaysShown={ALWAYS_SHOWN}
      more={{ summary: 'Goal, setup, checks, scope, level', open: from !== '', fields: more }}
      onPaste={(event) => {
        const pull = event.target instanceof HTMLInputElement && fromAddress(event.clipboardData.getData('text'));
        if (!pull) return;
        event.preventDefault();
        change(pull);
      }}
    >
      <RepositoryField
        known={known}
        hint="A registered name or a git URL. Or paste the address of a pull request."
        {...bind('repo')}
      />
      <div className="grid gap-x-4 gap-y-6 sm:grid-cols-2">
        <TextField
          label="Head"
          placeholder="fix/rounding"
          hint="The change: a branch, a tag or a commit."
          code
          {...bind('head')}
        />
        <TextField
          label="Base"
          placeholder={head}
          hint={`What it is meant for, such as main. Left empty, it is ${head.toLowerCase()}.`}
          code
          {...bind('base')}
        />
      </div>
      <fieldset>
        <legend className="mb-1.5 text-sm font-medium">What kind of change is it?</legend>
        <KindChoice
          className="sm:grid-cols-2"
          kinds={KINDS.options}
          value={draft.kind}
          suggested={null}
          onChange={(kind) => change({ kind: KINDS.parse(kind) })}
        />
      </fieldset>
      {draft.kind === 'performance' && <BenchmarkFields draft={draft} change={change} error={error} />}
    </StartForm>
  );
}
