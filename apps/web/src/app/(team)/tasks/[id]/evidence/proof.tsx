import { describeCriterion, type Evidence, LEVELS, listed, type Predicate, PREDICATES } from '@warrant/protocol';
import clsx from 'clsx';
import { CircleMinus, FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { errorMessage } from '#client/errors.ts';
import { Button } from '#ui/button.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { Badge, Mark, TEXT, type Tone } from '#ui/tone.tsx';
import { useSend, useTakes, useTask } from '../task-context.ts';
import { Observed, Row } from '../voices.tsx';

export const STATUSES: Record<Predicate['status'], { tone: Tone; label: string }> = {
  proven: { tone: 'good', label: 'Proven' },
  refuted: { tone: 'bad', label: 'Refuted' },
  unproven: { tone: 'warn', label: 'Unproven' },
};

function Finding({
  tone,
  title,
  status,
  reason,
  icon,
}: {
  tone: Tone;
  title: string;
  status: string;
  reason: string;
  icon?: typeof CircleMinus;
}): ReactNode {
  return (
    <Row
      mark={<Mark tone={tone} icon={icon} />}
      aside={<span className={clsx('shrink-0 text-xs/5 font-medium', TEXT[tone])}>{status}</span>}
    >
      <div className="gap-4 md:flex">
        <p className="w-44 shrink-0 font-medium">{title}</p>
        <p className="min-w-0 text-muted">
          <Sentence text={reason} />
        </p>
      </div>
    </Row>
  );
}

export function PredicateRow({ predicate: { id, status, reason } }: { predicate: Predicate }): ReactNode {
  return (
    <Finding tone={STATUSES[status].tone} title={PREDICATES[id]} status={STATUSES[status].label} reason={reason} />
  );
}

export function ProvingTests({ tests }: { tests: Evidence['provingTests'] }): ReactNode {
  if (tests.length === 0) return null;
  return (
    <Observed title="Tests that prove it">
      {tests.map(({ name, file, weak }, index) => (
        <Row
          key={index}
          mark={<FlaskConical className="text-muted" />}
          aside={weak && <Badge tone="warn">Weaker evidence</Badge>}
        >
          <p className="flex flex-wrap items-baseline justify-between gap-x-4">
            {name} <span className="font-mono text-xs text-muted">{file}</span>
          </p>
          {weak && (
            <p className="text-muted">Before the change it failed only because it could not load the new code.</p>
          )}
        </Row>
      ))}
    </Observed>
  );
}

export function Levels({ levels }: Pick<Evidence, 'levels'>): ReactNode {
  const required = useTask().state.contract.level;
  if (levels.length === 0) return null;
  return (
    <Observed title="Levels of evidence">
      {levels.map(({ level, reached, reason }) => (
        <Finding
          key={level}
          tone={reached ? 'good' : 'neutral'}
          icon={reached ? undefined : CircleMinus}
          title={`${LEVELS[level]}${level === required ? ' (required)' : ''}`}
          status={reached ? 'Reached' : 'Not reached'}
          reason={reason}
        />
      ))}
    </Observed>
  );
}

function CriterionRow({ criterion, tests, signedOffBy }: Evidence['criteria'][number]): ReactNode {
  const { state } = useTask();
  const send = useSend();
  const signer = signedOffBy ?? state.signOffs[criterion.id];
  const met = tests.length > 0 || signer !== undefined;
  const signable = useTakes({ type: 'sign_off', criterion: criterion.id });
  return (
    <Row
      mark={<Mark tone={met ? 'good' : criterion.owner ? 'warn' : 'neutral'} label={met ? 'Met' : 'Not shown'} />}
      aside={
        !met &&
        signable && (
          <Button
            needs="approve"
            size="small"
            busy={send.isPending}
            onClick={() => send.mutate({ type: 'sign_off', criterion: criterion.id })}
          >
            Sign off
          </Button>
        )
      }
    >
      <p>
        <span className="mr-1.5 font-mono text-xs text-muted">{criterion.id}</span>
        {describeCriterion(criterion)}
      </p>
      <p className="text-muted">
        {tests.length > 0 ? `Tested by: ${listed(tests)}.` : 'No test.'}
        {signer && ` Signed off by ${signer.name}.`}
        {!met &&
          (criterion.owner ? ` ${criterion.owner.name} requires it.` : " It is the agent's own, so it does not block.")}
      </p>
      {send.error && <p className="text-bad">{errorMessage(send.error)}</p>}
    </Row>
  );
}

export function Criteria({ criteria }: Pick<Evidence, 'criteria'>): ReactNode {
  if (criteria.length === 0) return null;
  return (
    <Observed title="Criteria">
      {criteria.map((entry) => (
        <CriterionRow key={entry.criterion.id} {...entry} />
      ))}
    </Observed>
  );
}
