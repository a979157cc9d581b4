import { MessageBody, pendingApproval, type TaskState } from '@warrant/protocol';
import { ArrowUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { z } from 'zod';
import { useDraft } from '#client/draft.ts';
import { AttachButton, ChosenFiles, useAttaching } from '#ui/attach.tsx';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { Lacking, useCan } from '#ui/roles.tsx';
import { isReplay, useSend, useTask } from '../task-context.ts';
import { PendingMessages } from './pending-messages.tsx';

const Text = z.string();
const When = MessageBody.shape.when;
type When = z.infer<typeof When>;

const WHENS: Record<When, string> = { next: 'At the next step', now: 'Interrupt now', end: 'Queue for the end' };

function effectOn(state: TaskState, when: When): string {
  if (state.ending && state.roadmap?.stage.type === 'closing') return 'Plans more features, on top of these commits.';
  if (state.status === 'ended') return 'Reopens the task, with its work so far and a new budget.';
  if (when === 'end') return 'Becomes a follow-up once the agent has finished.';
  if (state.status === 'paused') return 'The agent reads it once the task goes on.';
  const asked = pendingApproval(state)?.subject.type;
  if (asked === 'question') return 'Answers its question.';
  if (asked === 'retry' || asked === 'feature') return 'Starts another attempt, with this as advice.';
  if (asked === 'features') return 'Sends the list back, with this as what to change.';
  if (asked === 'exceptions' || (asked && when === 'now'))
    return 'Withdraws the approval and sends the agent back to work.';
  if (when === 'now') return 'Stops what is running, and keeps its files.';
  return asked ? 'The agent reads it once the approval is decided.' : 'The agent reads it before its next step.';
}

export function MessageBox(): ReactNode {
  const { id, state } = useTask();
  const [text, setText] = useDraft(`message:${id}`, Text, '');
  const [chosen, setChosen] = useState<When>('next');
  const attaching = useAttaching();
  const send = useSend(() => {
    setText('');
    setChosen('next');
    attaching.clear();
  }, attaching.uploads);
  const steers = useCan('work');
  if (isReplay(state)) return null;
  if (!steers)
    return (
      <>
        <PendingMessages />
        <Lacking right="work" what="steer this task" />
      </>
    );
  const ended = state.status === 'ended';
  const when = ended ? 'next' : chosen;

  return (
    <div className="space-y-2">
      <PendingMessages />
      <form
        {...attaching.target}
        className="card shadow-xs focus-within:border-edge"
        onSubmit={(event) => {
          event.preventDefault();
          if (text.trim() && !send.isPending) send.mutate({ type: 'message', text, when });
        }}
      >
        <textarea
          aria-label="Message to the agent"
          placeholder={ended ? 'Ask for a follow-up…' : 'Steer the agent…'}
          rows={1}
          readOnly={send.isPending}
          className="control resize-none border-0 bg-transparent px-3 pt-2.5 outline-none"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
          }}
        />
        <ChosenFiles attaching={attaching} className="px-3 pb-2" />
        <div className="flex flex-wrap items-center justify-end gap-x-2 gap-y-1.5 pr-2 pb-2 pl-3">
          <p className="grow basis-52 text-xs text-muted">{effectOn(state, when)}</p>
          <div className="flex gap-2">
            <AttachButton attaching={attaching} compact />
            {!ended && (
              <select
                aria-label="When the agent reads it"
                className="field-sizing-content h-8 rounded-md bg-surface px-1 text-[1rem] text-muted hover:text-ink sm:h-7 sm:text-xs sm:font-medium"
                value={when}
                onChange={(event) => setChosen(When.parse(event.target.value))}
              >
                {Object.entries(WHENS).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </select>
            )}
            <Button type="submit" size="small" icon={ArrowUp} busy={send.isPending} disabled={!text.trim()}>
              Send
            </Button>
          </div>
        </div>
      </form>
      <Failure error={send.error} />
    </div>
  );
}
