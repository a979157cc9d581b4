'use client';

import { useMutation } from '@tanstack/react-query';
import { dollars, type TeamSettings, type Use } from '@warrant/protocol';
import type { ReactNode } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { useSavedDraft } from '#client/saved-draft.ts';
import { ConcurrencyField } from '#ui/concurrency-field.tsx';
import { Rows, TextField } from '#ui/field.tsx';
import { useCan } from '#ui/roles.tsx';
import { SaveBar } from '#ui/save-bar.tsx';
import { Section } from '#ui/section.tsx';
import { draftOf, type LimitsDraft, type PriceDraft, repeatedModel, settingsOf } from './draft.ts';

interface MonthlyProps {
  whose: 'team' | 'person';
  used: Use;
  value: LimitsDraft;
  onChange: (value: LimitsDraft) => void;
  error: unknown;
}

function MonthlyFields({ whose, used, value, onChange, error }: MonthlyProps): ReactNode {
  const count = (number: number): string => Math.ceil(number).toLocaleString('en');
  const unpriced = used.steps > 0 && used.usd === 0;
  const measures = [
    { key: 'steps', label: 'Steps', soFar: count(used.steps) },
    { key: 'minutes', label: 'Minutes', soFar: count(used.ms / 60_000) },
    { key: 'usd', label: 'Dollars', soFar: unpriced ? null : dollars(used.usd) },
  ] as const;
  return (
    <fieldset className="min-w-0">
      <legend className="mb-2 text-xs font-medium tracking-wide text-muted uppercase">
        {whose === 'team' ? 'The whole team' : 'Each person'}
      </legend>
      <div className="grid grid-cols-3 gap-3">
        {measures.map(({ key, label, soFar }) => (
          <TextField
            key={key}
            label={label}
            inputMode="decimal"
            placeholder="No limit"
            hint={soFar === null ? 'No priced call yet' : `${whose === 'team' ? 'Used' : 'You used'}: ${soFar}`}
            value={value[key]}
            onChange={(typed) => onChange({ ...value, [key]: typed })}
            error={
              fieldError(error, `monthly.${whose}.${key}`) && `Give a ${key === 'steps' ? 'whole ' : ''}number above 0.`
            }
          />
        ))}
      </div>
    </fieldset>
  );
}

const RATES = [
  { key: 'input', label: 'Input' },
  { key: 'output', label: 'Output' },
  { key: 'cached', label: 'Cached' },
] as const;

function PriceRow({ value, onChange }: { value: PriceDraft; onChange: (value: PriceDraft) => void }): ReactNode {
  return (
    <div className="grid grid-cols-3 gap-3 rounded-md border bg-canvas p-3 sm:grid-cols-5">
      <div className="col-span-3 sm:col-span-2">
        <TextField label="Model" code value={value.model} onChange={(model) => onChange({ ...value, model })} />
      </div>
      {RATES.map(({ key, label }) => (
        <TextField
          key={key}
          label={label}
          inputMode="decimal"
          placeholder={key === 'cached' ? value.input : undefined}
          value={value[key]}
          onChange={(typed) => onChange({ ...value, [key]: typed })}
        />
      ))}
    </div>
  );
}

interface Props {
  settings: TeamSettings;
  used: Record<MonthlyProps['whose'], Use>;
}

export function LimitsForm({ settings, used }: Props): ReactNode {
  const locked = !useCan('configure');
  const { draft, setDraft, changed, onSaved } = useSavedDraft(settings, draftOf);
  const save = useMutation(api.settings.setLimits.mutationOptions({ onSuccess: onSaved }));
  const { error } = save;
  const repeated = repeatedModel(draft);

  return (
    <form
      noValidate
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (!repeated) save.mutate(settingsOf(draft));
      }}
    >
      <fieldset disabled={locked || save.isPending} className="min-w-0 space-y-4">
        <Section title="Queue" text="Tasks over the limit wait their turn. A repository can have a limit of its own.">
          <ConcurrencyField
            value={draft.concurrency}
            onChange={(concurrency) => setDraft({ ...draft, concurrency })}
            error={error}
          />
        </Section>
        <Section
          title="Each month"
          text="By the calendar, in UTC. At a limit, tasks stop with their work kept, and can go on once it is raised."
        >
          {(['team', 'person'] as const).map((whose) => (
            <MonthlyFields
              key={whose}
              whose={whose}
              used={used[whose]}
              value={draft[whose]}
              onChange={(limits) => setDraft({ ...draft, [whose]: limits })}
              error={error}
            />
          ))}
        </Section>
        <Section
          title="Prices"
          text="A price here wins over the catalogue's. A model with no price at all counts against no limit in dollars."
        >
          <Rows
            label="Dollars for a million tokens"
            noun="price"
            rows={draft.prices}
            blank={{ model: '', input: '', output: '', cached: '' }}
            onChange={(prices) => setDraft({ ...draft, prices })}
            error={
              repeated
                ? `${repeated} has two prices. Remove one.`
                : fieldError(error, 'prices') && "Give each price its model's name, and 0 or more for input and output."
            }
          >
            {(price, change) => <PriceRow value={price} onChange={change} />}
          </Rows>
        </Section>
      </fieldset>
      <SaveBar changed={changed} request={save} />
    </form>
  );
}
