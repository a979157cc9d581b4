'use client';

import { useMutation } from '@tanstack/react-query';
import { ATTACHMENT_LIMITS, Kind, SAMPLE_PREFIX, suggestKind } from '@warrant/protocol';
import { FolderGit2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { useDraft } from '#client/draft.ts';
import { fieldError } from '#client/errors.ts';
import type { KnownRepositories } from '#server/known-repositories.ts';
import { AttachButton, ChosenFiles, useAttaching } from '#ui/attach.tsx';
import { Button } from '#ui/button.tsx';
import { Checkbox } from '#ui/choices.tsx';
import { KindChoice } from '#ui/contract-fields.tsx';
import { TextField } from '#ui/field.tsx';
import { RepositoryPicker } from '#ui/pickers.tsx';
import { REPLAY_MEANING } from '#ui/standing.tsx';
import { SaveTemplate } from '../../dashboard/templates.tsx';
import { BenchmarkFields } from './benchmark-fields.tsx';
import { Draft, kindOf, submissionOf } from './draft.ts';
import { MoreFields } from './more-fields.tsx';
import { describeHead, RepositoryField } from './repository-field.tsx';
import { StartForm } from './start-form.tsx';

interface Props {
  initial: Draft;
  /** The id of the task or the template that `initial` was filled from, or empty. */
  from: string;
  /** That template's name. */
  template?: string;
  known: KnownRepositories;
}

const MOST_SHORTCUTS = 8;
const ALWAYS_SHOWN = /^(repo|goal|kind|benchmark|attachments)\b/;

/** `randomUUID` is missing on a page that is served without TLS. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

export function TaskForm({ initial, from, template, known }: Props): ReactNode {
  const router = useRouter();
  const { operator } = useViewer();
  const [draft, setDraft, forgetDraft] = useDraft(`new-task:${from}`, Draft, initial);
  const [key, setKey] = useState(newKey);
  const attaching = useAttaching(() => setKey(newKey()));
  const submit = useMutation(
    api.tasks.submitOnce.mutationOptions({
      onSuccess(id) {
        forgetDraft();
        router.push(`/tasks/${id}`);
      },
    }),
  );
  const { error } = submit;

  const change = (fields: Partial<Draft>): void => {
    setDraft({ ...draft, ...fields });
    setKey(newKey());
  };
  const repoHint = operator
    ? 'A registered name, a git URL, or an absolute path on the server. Nothing is pushed until the work is published.'
    : 'A registered name or a git URL. Nothing is pushed until the work is published.';

  return (
    <StartForm
      {...attaching.target}
      noun={draft.project ? 'project' : 'task'}
      request={submit}
      onStart={() => submit.mutate({ key, submission: { ...submissionOf(draft), attachments: attaching.uploads } })}
      alwaysShown={ALWAYS_SHOWN}
      more={{
        summary: 'Branch, setup, checks, scope, criteria, rules, model, priority, budget',
        open: from !== '' && !template,
        fields: <MoreFields draft={draft} change={change} error={error} head={describeHead(draft.repo, known)} />,
      }}
      besideButton={<SaveTemplate submission={submissionOf(draft)} name={template} />}
    >
      <div>
        <RepositoryField
          known={known}
          hint={draft.repo.startsWith(SAMPLE_PREFIX) ? `A replay. ${REPLAY_MEANING}` : repoHint}
          value={draft.repo}
          onChange={(repo) => change({ repo })}
          error={fieldError(error, 'repo')}
        />
        <RepositoryPicker to="submit" onPick={({ registered: name, address }) => change({ repo: name ?? address })} />
      </div>
      {known.registered.length > 0 && (
        <div role="group" aria-label="Registered" className="-mt-3 flex flex-wrap gap-1.5">
          {known.registered.slice(0, MOST_SHORTCUTS).map(({ name }) => (
            <Button
              key={name}
              size="small"
              icon={FolderGit2}
              aria-pressed={draft.repo === name}
              className="max-w-full aria-pressed:border-ink"
              onClick={() => change({ repo: name })}
            >
              <span className="truncate">{name}</span>
            </Button>
          ))}
        </div>
      )}
      <TextField
        label="Goal"
        placeholder="What is wrong or missing, and what should happen instead?"
        hint="Write it as you would for a colleague. The first line becomes the title."
        rows={5}
        value={draft.goal}
        onChange={(goal) => change({ goal })}
        error={fieldError(error, 'goal')}
      />
      <div className="-mt-3">
        <div className="flex items-center gap-3">
          <AttachButton attaching={attaching} />
          <p className="text-xs text-muted">Or paste or drop a log or a screenshot. At most {ATTACHMENT_LIMITS}.</p>
        </div>
        <ChosenFiles attaching={attaching} error={fieldError(error, 'attachments')} className="mt-2" />
      </div>
      <Checkbox
        label="Run it as a project"
        hint="For work too big for one conversation. You approve a list of features, and each is built, checked and committed in turn."
        value={draft.project}
        onChange={(project) => change({ project })}
      />
      <fieldset hidden={draft.project}>
        <legend className="mb-1.5 text-sm font-medium">What kind of work is it?</legend>
        <KindChoice
          className="sm:grid-cols-2"
          kinds={Kind.options}
          value={kindOf(draft)}
          suggested={draft.goal.trim() ? suggestKind(draft.goal) : null}
          onChange={(kind) => change({ kind })}
        />
      </fieldset>
      {kindOf(draft) === 'performance' && <BenchmarkFields draft={draft} change={change} error={error} />}
      {kindOf(draft) !== 'question' && !draft.project && (
        <Checkbox
          label="Plan first"
          hint="The agent can change nothing until you approve or edit its plan."
          value={draft.planFirst}
          onChange={(planFirst) => change({ planFirst })}
        />
      )}
    </StartForm>
  );
}
