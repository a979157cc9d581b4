'use client';

import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError, wrongFields } from '#client/errors.ts';
import type { ProviderView } from '#server/provider.ts';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { useCan } from '#ui/roles.tsx';
import { Mark } from '#ui/tone.tsx';

/** `saved` is the team's own provider, if it has one. */
export function ProviderForm({ saved }: { saved: ProviderView | null }): ReactNode {
  const router = useRouter();
  const [baseUrl, setBaseUrl] = useState(saved?.baseUrl ?? 'https://api.openai.com/v1');
  const [model, setModel] = useState(saved?.model ?? '');
  const [apiKey, setApiKey] = useState('');
  const onSuccess = (): void => {
    setApiKey('');
    router.refresh();
  };
  const save = useMutation(api.provider.save.mutationOptions({ onSuccess }));
  const remove = useMutation(api.provider.remove.mutationOptions({ onSuccess, onMutate: () => save.reset() }));
  const error = remove.error ?? (wrongFields(save.error).length === 0 && save.error);
  const keepsKey = saved?.hasKey && saved.baseUrl === baseUrl.trim();

  if (!useCan('configure'))
    return <p className="text-sm">Ask a maintainer or an owner of your team to set the model.</p>;
  return (
    <form
      className="space-y-4"
      onChange={() => save.isSuccess && save.reset()}
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate({ baseUrl, model, apiKey });
      }}
    >
      <TextField
        label="Base URL"
        hint="OpenAI, Anthropic, or any server that speaks Chat Completions."
        code
        inputMode="url"
        value={baseUrl}
        onChange={setBaseUrl}
        error={fieldError(save.error, 'baseUrl')}
      />
      <TextField
        label="Model"
        placeholder="Its name at the provider"
        code
        autoComplete="off"
        value={model}
        onChange={setModel}
        error={fieldError(save.error, 'model')}
      />
      <TextField
        label="API key"
        type="password"
        autoComplete="new-password"
        placeholder={keepsKey ? 'Leave empty to keep it' : 'If the server needs one'}
        hint="Stored encrypted and never shown again. It never enters a sandbox."
        code
        value={apiKey}
        onChange={setApiKey}
        error={fieldError(save.error, 'apiKey')}
      />
      <Failure error={error} />
      <div className="flex items-center gap-2">
        <Button type="submit" busy={save.isPending}>
          Save model
        </Button>
        {saved && (
          <Button variant="quiet" busy={remove.isPending} onClick={() => remove.mutate()}>
            Remove
          </Button>
        )}
        {save.isSuccess && (
          <span role="status" className="flex items-center gap-1.5 text-sm text-good">
            <Mark tone="good" /> Saved
          </span>
        )}
      </div>
    </form>
  );
}
