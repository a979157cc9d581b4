'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { can, type ModelChoice } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { api, useViewer } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Loading } from '#ui/empty.tsx';
import { Failure } from '#ui/failure.tsx';
import { ModelField, ReasoningField } from '#ui/model-fields.tsx';
import { Section } from '#ui/section.tsx';
import { Mark } from '#ui/tone.tsx';
import { describeReference } from './reference.ts';

interface Props {
  /** A registered repository's name, or null for the whole team. */
  repository: string | null;
}

function Fields({ repository, saved }: Props & { saved: ModelChoice }): ReactNode {
  const queries = useQueryClient();
  const locked = !can(useViewer(), 'configure');
  const [model, setModel] = useState(saved.model ?? '');
  const [fallbackModel, setFallbackModel] = useState(saved.fallbackModel ?? '');
  const [reasoning, setReasoning] = useState(saved.reasoning);
  const onSuccess = (): Promise<void> => queries.invalidateQueries(api.models.choice.queryFilter());
  const save = useMutation(api.models.choose.mutationOptions({ onSuccess }));
  const providers = useQuery(api.providers.list.queryOptions()).data ?? [];
  const ofTeam = useQuery(api.models.choice.queryOptions({ repository: null })).data;
  const references = [repository ? ofTeam?.model : undefined, model.trim()];
  const fallback = describeReference(providers, [...references, fallbackModel.trim()]);
  const inherited = repository ? "The team's" : null;
  return (
    <form
      onChange={() => save.reset()}
      onSubmit={(event) => {
        event.preventDefault();
        const named = { model: model.trim() || undefined, fallbackModel: fallbackModel.trim() || undefined };
        save.mutate({ repository, ...named, reasoning });
      }}
    >
      <fieldset disabled={locked} className="space-y-4">
        <ModelField
          label="Usual model"
          placeholder={inherited ?? "The first provider's"}
          hint={describeReference(providers, references) ?? "A provider's name, or PROVIDER:MODEL."}
          value={model}
          onChange={setModel}
        />
        <ModelField
          label="Fallback"
          placeholder={inherited ?? 'None'}
          hint={`Takes over when the provider is down or out of credit. ${fallback ?? ''}`}
          value={fallbackModel}
          onChange={setFallbackModel}
        />
        <ReasoningField unset={inherited ?? "The provider's own"} value={reasoning} onChange={setReasoning} />
        <Failure error={save.error} />
        {!locked && (
          <div className="flex items-center gap-3">
            <Button type="submit" busy={save.isPending}>
              Use these models
            </Button>
            {save.isSuccess && (
              <span role="status" className="flex items-center gap-1.5 text-sm text-good">
                <Mark tone="good" /> In use
              </span>
            )}
          </div>
        )}
      </fieldset>
    </form>
  );
}

export function ModelChoiceForm({ repository }: Props): ReactNode {
  const { data, error } = useQuery(api.models.choice.queryOptions({ repository }));
  return (
    <Section
      title={repository ? 'Models' : 'What tasks use'}
      text={`${repository ? 'A task' : "A repository's page or a task"} can choose otherwise. No file in a repository can.`}
    >
      <Failure error={error} />
      {data ? <Fields repository={repository} saved={data} /> : !error && <Loading>Loading the models…</Loading>}
    </Section>
  );
}
