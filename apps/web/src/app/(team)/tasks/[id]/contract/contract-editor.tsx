import type { Contract, ContractEdit, CriterionText } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { fieldError, wrongFields } from '#client/errors.ts';
import { Button } from '#ui/button.tsx';
import { ChecksField, CriteriaField, LevelField, ScopeField, written } from '#ui/contract-fields.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { FlowField } from '#ui/flow-field.tsx';
import { useSend, useTask } from '../task-context.ts';

interface Form extends Pick<Contract, 'checks' | 'level'> {
  criteria: CriterionText[];
  nonGoals: string;
  scope: string;
  flow: string;
}

const formOf = ({ criteria, nonGoals, scope, checks, level, flows }: Contract): Form => ({
  criteria,
  checks,
  level,
  nonGoals: nonGoals.join('\n'),
  scope: scope.join('\n'),
  flow: flows?.find(({ required }) => required)?.steps.join('\n') ?? '',
});

/** Only what was touched, since sending the criteria makes them all binding. */
function editOf(form: Form, start: Form): ContractEdit {
  const touched = (key: keyof Form): boolean => JSON.stringify(form[key]) !== JSON.stringify(start[key]);
  return {
    ...(touched('criteria') && { criteria: written(form.criteria) }),
    ...(touched('nonGoals') && { nonGoals: form.nonGoals.split('\n') }),
    ...(touched('scope') && { scope: form.scope.split('\n') }),
    ...(touched('checks') && { checks: form.checks }),
    ...(touched('flow') && { flow: form.flow.split('\n') }),
    ...(touched('level') && { level: form.level }),
  };
}

export function ContractEditor({ contract, onDone }: { contract: Contract; onDone: () => void }): ReactNode {
  const { ending, project } = useTask().state;
  const [start] = useState(() => formOf(contract));
  const [form, setForm] = useState(start);
  const send = useSend(onDone);
  const edit = editOf(form, start);
  const field = <Key extends keyof Form>(
    key: Key,
  ): { value: Form[Key]; onChange: (value: Form[Key]) => void; error?: string } => ({
    value: form[key],
    onChange: (value) => setForm({ ...form, [key]: value }),
    error: fieldError(send.error, `input.edit.${key}`),
  });

  return (
    <form
      className="card space-y-5 p-4"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate({ type: 'edit_contract', edit });
      }}
    >
      <CriteriaField
        hint="If you change any, all of them become yours: each needs a passing test or a sign-off."
        {...field('criteria')}
      />
      <TextField label="Non-goals" hint="One to a line." rows={2} {...field('nonGoals')} />
      <ScopeField {...field('scope')} />
      <ChecksField {...field('checks')} />
      {project?.settings.start && <FlowField {...field('flow')} />}
      <LevelField {...field('level')} />
      {send.error && wrongFields(send.error).length === 0 && <Failure error={send.error} />}
      <div className="flex flex-wrap items-center gap-2 border-t pt-4">
        <Button type="submit" variant="primary" busy={send.isPending} disabled={Object.keys(edit).length === 0}>
          Save contract
        </Button>
        <Button variant="quiet" onClick={onDone}>
          Discard
        </Button>
        {ending?.cause === 'verdict' && <span className="text-xs text-muted">The same work is then judged again.</span>}
      </div>
    </form>
  );
}
