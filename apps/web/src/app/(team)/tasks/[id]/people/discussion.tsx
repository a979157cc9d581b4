import type { InboxEntry } from '@warrant/protocol';
import { type ReactNode, useState } from 'react';
import { z } from 'zod';
import { useDraft } from '#client/draft.ts';
import { Button } from '#ui/button.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { useCan } from '#ui/roles.tsx';
import type { Log } from '../log/log.ts';
import { useSend, useTask } from '../task-context.ts';
import { Message } from '../trace/message.tsx';

const Text = z.string();

function Composer(): ReactNode {
  const [text, setText] = useDraft(`comment:${useTask().id}`, Text, '');
  const [open, setOpen] = useState(false);
  const send = useSend(() => {
    setText('');
    setOpen(false);
  });
  if (!open && !text) return <Button onClick={() => setOpen(true)}>Add a comment</Button>;
  return (
    <form
      className="space-y-2"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate({ type: 'comment', text });
      }}
    >
      <TextField label="Your comment" rows={2} autoFocus={open} value={text} onChange={setText} />
      <Failure error={send.error} />
      <Button type="submit" busy={send.isPending} disabled={!text.trim()}>
        Post comment
      </Button>
    </form>
  );
}

export function Discussion({ log }: { log: Log }): ReactNode {
  const { unread, state } = useTask();
  const speaks = useCan('comment');
  const entries: (InboxEntry & { at?: string })[] = [
    ...log.events.filter((event) => event.type === 'input.received'),
    ...unread,
  ];
  const comments = entries.flatMap(({ number, input, by, at = state.updatedAt }) =>
    input.type === 'comment' ? <Message key={number} name={by.name} at={at} text={input.text} /> : [],
  );
  if (comments.length === 0 && !speaks) return null;
  return (
    <section aria-label="Discussion" className="space-y-2 border-t pt-4">
      <h2 className="text-sm font-medium">
        Discussion <span className="font-normal text-muted">· for colleagues; the agent does not read it</span>
      </h2>
      {comments}
      {speaks && <Composer />}
    </section>
  );
}
