'use client';

import { useMutation } from '@tanstack/react-query';
import { describeSetup } from '@warrant/evals/words';
import {
  type EvalSuite,
  Fault,
  FAULT_WORDS,
  isOn,
  Mechanism,
  type NamedProfile,
  plural,
  type Solver,
} from '@warrant/protocol';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { api } from '#client/api.tsx';
import { fieldError } from '#client/errors.ts';
import { numberOf } from '#client/numbers.ts';
import { Button } from '#ui/button.tsx';
import { Checks, Radios, Select } from '#ui/choices.tsx';
import { Disclosure } from '#ui/disclosure.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { ModelField } from '#ui/model-fields.tsx';
import { MechanismChecks } from '../../profiles/mechanisms.tsx';
import { ablationPage, runPage } from '../links.ts';

type Way = Solver | 'ablation';

const WAYS: { value: Way; label: string; hint: string }[] = [
  { value: 'model', label: 'The agent', hint: 'Measures a model under a profile.' },
  { value: 'ablation', label: 'An ablation', hint: 'Runs the agent, and again without each mechanism in turn.' },
  { value: 'reference', label: 'The reference patches', hint: 'No model. Every sound case is resolved.' },
  { value: 'empty', label: 'Empty patches', hint: 'No model. No sound case is resolved.' },
];

const FAULTS = Fault.shape.type.options.map((value) => ({ value, label: `Inject ${FAULT_WORDS[value]}` }));
const BLANK = {
  model: '',
  repeats: '1',
  parallel: '2',
  usd: '',
  steps: '',
  trialSteps: '',
  trialMinutes: '',
  rubric: '',
};

interface Props {
  suites: EvalSuite[];
  profiles: NamedProfile[];
  first: { suite: EvalSuite; profile: NamedProfile };
}

export function RunForm({ suites, profiles, first }: Props): ReactNode {
  const router = useRouter();
  const [suiteName, setSuiteName] = useState(first.suite.name);
  const [profileName, setProfileName] = useState(first.profile.name);
  const [way, setWay] = useState<Way>('model');
  const [chosen, setChosen] = useState<Mechanism[]>(Mechanism.options);
  const [faults, setFaults] = useState<Fault['type'][]>([]);
  const [typed, setTyped] = useState(BLANK);
  const start = useMutation(api.evalRuns.start.mutationOptions({ onSuccess: ({ id }) => router.push(runPage(id)) }));
  const ablate = useMutation(
    api.evalRuns.ablate.mutationOptions({ onSuccess: ({ id }) => router.push(ablationPage(id)) }),
  );

  const suite = suites.find(({ name }) => name === suiteName) ?? first.suite;
  const profile = profiles.find(({ name }) => name === profileName) ?? first.profile;
  const request = way === 'ablation' ? ablate : start;
  const byModel = way === 'model' || way === 'ablation';
  const on = Mechanism.options.filter((mechanism) => isOn(profile.switches, mechanism));
  const mechanisms = on.filter((mechanism) => chosen.includes(mechanism));
  const trials = suite.cases * (numberOf(typed.repeats) ?? 1) * (way === 'ablation' ? mechanisms.length + 1 : 1);
  const field = (name: keyof typeof BLANK, path: string = name): Parameters<typeof ModelField>[0] => ({
    label: '',
    value: typed[name],
    onChange: (value) => setTyped({ ...typed, [name]: value }),
    error: fieldError(request.error, path),
  });

  function submit(): void {
    const shared = { suite: suite.name, repeats: numberOf(typed.repeats), parallel: numberOf(typed.parallel) };
    if (!byModel) return start.mutate({ ...shared, solver: way });
    const body = {
      ...shared,
      profile: profile.name,
      model: typed.model.trim() || undefined,
      budget: { usd: numberOf(typed.usd), steps: numberOf(typed.steps) },
      trialBudget: { steps: numberOf(typed.trialSteps), minutes: numberOf(typed.trialMinutes) },
      faults: faults.map((type) => ({ type })),
      rubric: typed.rubric.split('\n').filter((line) => line.trim()),
    };
    return way === 'ablation' ? ablate.mutate({ ...body, mechanisms }) : start.mutate(body);
  }

  return (
    <form
      className="space-y-5"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <Select
        label="Suite"
        options={suites.map(({ name, cases }) => ({ value: name, label: `${name} (${plural(cases, 'case')})` }))}
        value={suite.name}
        onChange={setSuiteName}
      />
      <Radios label="What is tried" options={WAYS} value={way} onChange={setWay} />
      <div className="grid gap-4 sm:grid-cols-2">
        {byModel && (
          <>
            <Select
              label="Profile"
              hint={`Uses ${describeSetup(profile)}.`}
              options={profiles.map(({ name }) => ({ value: name, label: name }))}
              value={profile.name}
              onChange={setProfileName}
            />
            <ModelField {...field('model')} label="Model" hint="Leave it empty for the profile's." />
            <TextField
              {...field('usd', 'budget.usd')}
              label="Budget in dollars"
              hint="For all trials together."
              inputMode="decimal"
            />
            <TextField
              {...field('steps', 'budget.steps')}
              label="Budget in steps"
              hint="It also holds where the price is unknown."
              inputMode="numeric"
            />
          </>
        )}
        <TextField {...field('repeats')} label="Repeats" hint="Trials for each case." inputMode="numeric" />
        <TextField {...field('parallel')} label="At once" hint="Trials in the queue at a time." inputMode="numeric" />
      </div>
      {way === 'ablation' && (
        <MechanismChecks label="Switch off in turn" offered={on} value={chosen} onChange={setChosen} />
      )}
      {byModel && (
        <div className="card">
          <Disclosure summary="Faults, a rubric, and each trial's budget" className="px-4 py-2.5 text-sm font-medium">
            <div className="space-y-4 border-t p-4">
              <Checks
                label="In every trial, beside its case's own"
                options={FAULTS}
                value={faults}
                onChange={setFaults}
              />
              <TextField
                {...field('rubric')}
                label="Rubric"
                rows={2}
                hint="One statement on each line, for a model to judge."
              />
              <div className="grid gap-4 sm:grid-cols-2">
                <TextField
                  {...field('trialSteps', 'trialBudget.steps')}
                  label="Steps for each trial"
                  placeholder="100"
                />
                <TextField
                  {...field('trialMinutes', 'trialBudget.minutes')}
                  label="Minutes for each trial"
                  placeholder="60"
                />
              </div>
            </div>
          </Disclosure>
        </div>
      )}
      <Failure error={request.error} />
      <Button
        type="submit"
        variant="primary"
        size="large"
        busy={request.isPending || request.isSuccess}
        disabled={way === 'ablation' && mechanisms.length === 0}
      >
        Start {Number.isInteger(trials) ? plural(trials, 'trial') : 'the run'}
      </Button>
    </form>
  );
}
