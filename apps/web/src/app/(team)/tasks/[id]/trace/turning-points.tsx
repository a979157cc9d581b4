import { ATTEMPT_ENDINGS, describeMoment, type EventOf, plural, type Turn } from '@warrant/protocol';
import { GitFork, History, type LucideIcon, RotateCw, Undo2 } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Sentence } from '#ui/sentence.tsx';
import { Mark } from '#ui/tone.tsx';
import { describeCall } from './call-sentence.ts';
import { Message } from './message.tsx';
import { Step } from './step.tsx';

export function Divider({
  icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="mt-3 px-2 pb-1.5 text-sm">
      <h3 className="flex items-center gap-2 font-semibold after:min-w-4 after:flex-1 after:border-t after:border-edge">
        <Mark tone="neutral" icon={icon} /> {title}
      </h3>
      <div className="mt-1 space-y-1 pl-6 text-muted">{children}</div>
    </div>
  );
}

export function AttemptDivider({ event, number }: { event: EventOf<'attempt.ended'>; number: number }): ReactNode {
  const { ending, reason } = event.attempt;
  return (
    <Divider icon={RotateCw} title={`Attempt ${number} ended: ${ATTEMPT_ENDINGS[ending]}`}>
      <p>
        <Sentence text={reason} />
      </p>
      <p>
        The next starts afresh from {ending === 'rejected' ? 'the original code' : 'the files as they are'}
        {event.model && `, with the model ${event.model}`}.
      </p>
    </Divider>
  );
}

function inherited(turn: Turn): { text: string; subject?: string }[] {
  if (turn.role !== 'assistant') return turn.role === 'user' ? [{ text: turn.text }] : [];
  const calls = turn.reply.calls.map(describeCall).map(({ done, subject }) => ({ text: done, subject }));
  return turn.reply.text.trim() ? [{ text: turn.reply.text }, ...calls] : calls;
}

function Inheritance({ turns }: { turns: Turn[] }): ReactNode {
  const steps = turns.filter(({ role }) => role === 'assistant').length;
  return (
    <Step icon={History} text={`Inherits the files, and ${plural(steps, 'step')} of conversation`}>
      {turns.length > 0 && (
        <ol className="space-y-1">
          {turns.flatMap(inherited).map(({ text, subject }, index) => (
            <li key={index} className="truncate text-muted">
              {text} <code className="text-xs text-ink">{subject}</code>
            </li>
          ))}
        </ol>
      )}
    </Step>
  );
}

export function RestoreDivider({ moment, fork, model, by }: EventOf<'task.restored'>): ReactNode {
  const using = model && `, with the model ${model}`;
  if (!fork) {
    return (
      <Divider icon={Undo2} title={`Rewound to ${describeMoment(moment.step)}`}>
        {by.name} took the conversation and the files back{using}.
      </Divider>
    );
  }
  return (
    <>
      <Divider icon={GitFork} title={`Forked from ${describeMoment(moment.step)}`}>
        {by.name} forked{' '}
        <Link href={`/tasks/${fork}?view=activity`} prefetch={false} className="link">
          the original task
        </Link>
        {using}.
      </Divider>
      <Inheritance turns={moment.turns} />
    </>
  );
}

/** What a person said along with a rewind or a fork. */
export function Instruction({ text, by, at }: EventOf<'task.restored'>): ReactNode {
  return text && <Message name={by.name} at={at} text={text} />;
}
