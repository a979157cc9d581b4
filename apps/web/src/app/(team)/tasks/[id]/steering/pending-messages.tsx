import type { TaskState } from '@warrant/protocol';
import { ListEnd, Pencil, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useViewer } from '#client/api.tsx';
import { Button } from '#ui/button.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { Mark } from '#ui/tone.tsx';
import { useSend, useTask } from '../task-context.ts';

type Queued = TaskState['queued'][number];

function Pending({ caption, text, children }: { caption: ReactNode; text: string; children?: ReactNode }): ReactNode {
  return (
    <li className="flex items-start rounded-lg border border-dashed border-edge py-2 pr-2 pl-3">
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-1.5 text-xs text-muted">{caption}</p>
        <p tabIndex={0} className="mt-1 max-h-48 overflow-y-auto whitespace-pre-wrap">
          {text}
        </p>
      </div>
      {children}
    </li>
  );
}

/** It stays open if the message is delivered meanwhile, so that what was typed is not lost. */
function EditDialog({ message, onClose }: { message: Queued; onClose: () => void }): ReactNode {
  const [text, setText] = useState(message.text);
  const send = useSend(onClose);
  return (
    <Dialog
      title="Edit the queued message"
      text="The agent has not read it yet."
      confirm="Save"
      request={send}
      onConfirm={() => send.mutate({ type: 'edit_message', number: message.number, text })}
      onClose={onClose}
    >
      <TextField label="Queued message" rows={3} required value={text} onChange={setText} />
    </Dialog>
  );
}

/** Messages that the agent has not been given yet. */
export function PendingMessages(): ReactNode {
  const { unread, expected } = useTask();
  const [editing, setEditing] = useState<Queued | null>(null);
  const remove = useSend();
  const viewer = useViewer();
  return (
    <>
      <ul aria-label="Messages that wait" className="space-y-2 empty:hidden">
        {unread.map(
          ({ number, input, by }) =>
            input.type === 'message' &&
            input.when !== 'end' && (
              <Pending
                key={number}
                text={input.text}
                caption={
                  <>
                    <Mark tone="busy" className="size-3" /> From {by.name},{' '}
                    {input.when === 'now' ? 'interrupting the agent' : "waiting for the agent's next step"}
                  </>
                }
              />
            ),
        )}
        {expected.queued.map((message) => (
          <Pending
            key={message.number}
            text={message.text}
            caption={
              <>
                <ListEnd className="size-3" /> From {message.by.name}, queued until the agent has finished
              </>
            }
          >
            {message.by.id === viewer.id && (
              <Button
                needs="work"
                variant="quiet"
                size="small"
                icon={Pencil}
                aria-label="Edit message"
                onClick={() => setEditing(message)}
              />
            )}
            <Button
              needs="work"
              variant="quiet"
              size="small"
              icon={X}
              aria-label="Remove message"
              disabled={remove.isPending}
              onClick={() => remove.mutate({ type: 'edit_message', number: message.number, text: null })}
            />
          </Pending>
        ))}
      </ul>
      <Failure error={remove.error} />
      {editing && <EditDialog message={editing} onClose={() => setEditing(null)} />}
    </>
  );
}
