import { type Contract, type Criterion, KINDS, LEVELS, plural } from '@warrant/protocol';
import { Check, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '#ui/button.tsx';
import { CLAUSES } from '#ui/contract-fields.tsx';
import { Failure } from '#ui/failure.tsx';
import { Markdown } from '#ui/markdown.tsx';
import { Ago } from '#ui/time.tsx';
import { Badge, Mark } from '#ui/tone.tsx';
import type { ContractVersion } from '../log/log.ts';
import { useSend, useTakes, useTask } from '../task-context.ts';
import { ContractEditor } from './contract-editor.tsx';

function Term({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="gap-4 px-4 py-3 sm:flex">
      <dt className="w-28 shrink-0 text-muted max-sm:mb-1">{name}</dt>
      <dd className="min-w-0 flex-1 space-y-2">{children}</dd>
    </div>
  );
}

function CodeTerm({ name, items }: { name: string; items: string[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <Term name={name}>
      {items.map((item, index) => (
        <pre key={index} className="text-xs/5 whitespace-pre-wrap">
          {item}
        </pre>
      ))}
    </Term>
  );
}

function CriterionCard({ criterion }: { criterion: Criterion }): ReactNode {
  return (
    <div className={`rounded-md border px-3 py-2 ${criterion.owner ? 'bg-canvas' : 'border-dashed border-edge'}`}>
      <p className="mb-1 flex items-center justify-between gap-2">
        <span className="font-mono text-xs text-muted">{criterion.id}</span>
        {criterion.owner ? (
          <Badge>Required by {criterion.owner.name}</Badge>
        ) : (
          <span className="text-xs text-muted">The agent's proposal</span>
        )}
      </p>
      {CLAUSES.filter(({ key }) => criterion[key]).map(({ key, word }) => (
        <p key={key} className="flex gap-2">
          <span className="w-10 shrink-0 font-medium">{word}</span> {criterion[key]}
        </p>
      ))}
    </div>
  );
}

function AcceptCriteria({ criteria }: { criteria: Criterion[] }): ReactNode {
  const send = useSend();
  const editable = useTakes({ type: 'edit_contract', edit: {} });
  if (!editable || criteria.every(({ owner }) => owner)) return null;
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
      <Button
        needs="work"
        size="small"
        icon={Check}
        busy={send.isPending}
        onClick={() => send.mutate({ type: 'edit_contract', edit: { criteria } })}
      >
        Accept the agent's criteria
      </Button>
      <span className="text-xs text-muted">Each then needs a passing test or a sign-off.</span>
      <Failure error={send.error} />
    </div>
  );
}

function Terms({ contract, current }: { contract: Contract; current: boolean }): ReactNode {
  const { goal, kind, criteria, nonGoals, hiddenChecks, benchmark, level } = contract;
  const editable = useTakes({ type: 'edit_contract', edit: {} });
  const hidden = hiddenChecks.map(({ command, files }) =>
    files.length > 0 ? `${command}  (with ${plural(files.length, 'file')})` : command,
  );
  return (
    <dl className="card divide-y text-sm">
      <Term name="Goal">
        <Markdown text={goal} />
      </Term>
      <Term name="Proof">
        <p>
          <span className="font-medium">{KINDS[kind].label}.</span> {KINDS[kind].proof}
        </p>
      </Term>
      <Term name="Criteria">
        {criteria.length === 0 && (
          <p className="text-muted">None.{editable && ' Edit the contract to add your own.'}</p>
        )}
        {criteria.map((criterion) => (
          <CriterionCard key={criterion.id} criterion={criterion} />
        ))}
        {current && <AcceptCriteria criteria={criteria} />}
      </Term>
      {nonGoals.length > 0 && (
        <Term name="Non-goals">
          {nonGoals.map((text, index) => (
            <p key={index}>{text}</p>
          ))}
        </Term>
      )}
      {contract.scope.length === 0 && <Term name="Scope">Any path may change.</Term>}
      <CodeTerm name="Scope" items={contract.scope} />
      <CodeTerm name="Plans to change" items={contract.plannedScope} />
      <CodeTerm name="Checks" items={contract.checks} />
      <CodeTerm name="Features' checks" items={(contract.approvedChecks ?? []).map(({ command }) => command)} />
      {contract.flows?.map(({ steps, required }) => (
        <CodeTerm
          key={String(required)}
          name={required ? 'Browser flow' : "The agent's flow"}
          items={[steps.join('\n')]}
        />
      ))}
      <CodeTerm name="Hidden checks" items={hidden} />
      <CodeTerm name="Benchmark" items={benchmark ? [benchmark.command] : []} />
      {level && <Term name="Required level">{LEVELS[level]}</Term>}
    </dl>
  );
}

export function ContractPanel({ versions }: { versions: ContractVersion[] }): ReactNode {
  const { state, unread } = useTask();
  const editable = useTakes({ type: 'edit_contract', edit: {} });
  const [editing, setEditing] = useState(false);
  const [picked, setPicked] = useState<number | null>(null);
  const latest = versions.length - 1;
  const shown = versions[picked ?? latest];
  if (editing) return <ContractEditor contract={state.contract} onDone={() => setEditing(false)} />;
  if (!shown) return null;
  return (
    <div className="space-y-3">
      <div className="flex items-center gap-3 text-sm">
        <select
          aria-label="Version"
          className="control w-auto py-1 sm:text-sm"
          value={picked ?? latest}
          onChange={({ target }) => setPicked(Number(target.value) === latest ? null : Number(target.value))}
        >
          {versions.map(({ contract, by }, index) => (
            <option key={index} value={index}>
              Version {contract.version}, by {by ?? 'the agent'}
            </option>
          ))}
        </select>
        <span className="text-muted max-sm:hidden">
          <Ago at={shown.at} />
        </span>
        {editable && (
          <Button
            needs="work"
            className="ml-auto"
            icon={Pencil}
            disabled={picked !== null}
            onClick={() => setEditing(true)}
          >
            Edit
          </Button>
        )}
      </div>
      {unread.some(({ input }) => input.type === 'edit_contract') && (
        <p role="status" className="flex items-center gap-2 text-sm text-muted">
          <Mark tone="busy" /> The edit is saved, and takes effect at the agent's next step.
        </p>
      )}
      <Terms contract={shown.contract} current={picked === null} />
    </div>
  );
}
