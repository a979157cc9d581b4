import type { ApprovalRequest, ApprovalSubject, Decision, Person } from '@warrant/protocol';
import { Hand, UserCheck, UserX } from 'lucide-react';
import type { ReactNode } from 'react';
import { CoverText } from '#ui/covers.tsx';
import { revealed } from '#ui/exact.tsx';
import { Markdown } from '#ui/markdown.tsx';
import { Sentence } from '#ui/sentence.tsx';
import { ActionFacts } from '../approval/action.tsx';
import { useTask } from '../task-context.ts';
import { Step } from './step.tsx';

const NOUNS: Record<ApprovalSubject['type'], string> = {
  command: 'the command',
  tool: 'the tool call',
  network: 'the named hosts',
  write: 'the change',
  exceptions: 'the exceptions',
  plan: 'the plan',
  question: 'the question',
  retry: 'another attempt',
  features: 'the features',
  feature: 'another try at the feature',
};

const SCOPES: Record<Decision['scope'], string> = {
  once: 'once',
  task: 'for this task',
  repository: 'for the whole repository',
};

/** A plan and a question are shown by the call that puts them. */
export function RequestStep({ intent, subject }: ApprovalRequest): ReactNode {
  if (subject.type === 'plan' || subject.type === 'question') return null;
  if (subject.type === 'retry')
    return <Step icon={Hand} tone="warn" text="The same failure twice: asked a person whether to try again" />;
  if (subject.type === 'feature') return null;
  if (subject.type === 'exceptions' || subject.type === 'features')
    return <Step icon={Hand} tone="warn" text={<Sentence text={`Asked a person: ${intent}`} />} />;
  return (
    <Step icon={Hand} tone="warn" text={<Sentence text={revealed(subject.rules.join(' '))} />}>
      <ActionFacts {...subject} />
    </Step>
  );
}

function deedOf(subject: ApprovalSubject, { decision, scope, plan, list, skip }: Decision): string {
  if (subject.type === 'question') return decision === 'approve' ? 'answered' : 'declined to answer';
  if (decision === 'deny') return `denied ${NOUNS[subject.type]}`;
  if (subject.type === 'feature' && skip) return `skipped feature ${subject.number}`;
  if ('list' in subject && list) return `edited the list and approved ${NOUNS[subject.type]}`;
  if (subject.type === 'plan' && plan) return 'edited and approved the plan';
  return `approved ${NOUNS[subject.type]}${'covers' in subject ? ` ${SCOPES[scope]}` : ''}`;
}

export function DecisionStep({ by, input }: { by: Person; input: Decision & { approval: string } }): ReactNode {
  const subject = useTask().state.approvals.find(({ id }) => id === input.approval)?.subject;
  if (!subject) return null;
  const approved = input.decision === 'approve';
  const granted = approved && input.scope !== 'once' && 'covers' in subject ? subject.covers : [];
  return (
    <Step
      icon={approved ? UserCheck : UserX}
      text={`${by.name} ${deedOf(subject, input)}${input.comment ? `: “${input.comment}”` : ''}`}
    >
      {granted.length > 0
        ? granted.map((cover, index) => (
            <p key={index}>
              <CoverText cover={cover} />
            </p>
          ))
        : approved && input.plan && <Markdown text={input.plan} />}
    </Step>
  );
}
