import { type Evidence, hasAgent, isCheck, Kind, KINDS } from '@warrant/protocol';
import { CircleStop, Gauge, Pause, Pencil, Scale, UserCheck } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { Button, buttonStyle } from '#ui/button.tsx';
import { KindChoice } from '#ui/contract-fields.tsx';
import { Dialog } from '#ui/dialog.tsx';
import { Failure } from '#ui/failure.tsx';
import { TextField } from '#ui/field.tsx';
import { useCan } from '#ui/roles.tsx';
import { ExtendDialog } from '../steering/extend-dialog.tsx';
import { useSend, useTask } from '../task-context.ts';

export function CancelAction(): ReactNode {
  const { submission } = useTask().state;
  const [open, setOpen] = useState(false);
  const send = useSend(() => setOpen(false));
  return (
    <>
      <Button needs="work" icon={CircleStop} aria-label="Cancel task" onClick={() => setOpen(true)}>
        <span>
          Cancel<span className="max-sm:hidden"> task</span>
        </span>
      </Button>
      {open && (
        <Dialog
          title="Cancel this task?"
          text={
            hasAgent(submission)
              ? 'The agent stops now. Its work so far is kept, and a message starts it again.'
              : 'The setup and the tests stop now.'
          }
          confirm={hasAgent(submission) ? 'Stop the agent' : isCheck(submission) ? 'Stop the check' : 'Stop the test'}
          request={send}
          onConfirm={() => send.mutate({ type: 'cancel' })}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

export function PauseAction(): ReactNode {
  const { expected } = useTask();
  const send = useSend();
  return (
    <>
      <Button
        needs="work"
        icon={Pause}
        busy={send.isPending || expected.status === 'paused'}
        onClick={() => send.mutate({ type: 'pause' })}
      >
        Pause
      </Button>
      <Failure error={send.error} />
    </>
  );
}

export function ExtendAction(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button needs="work" variant="primary" icon={Gauge} onClick={() => setOpen(true)}>
        Extend the budget
      </Button>
      {open && <ExtendDialog onClose={() => setOpen(false)} />}
    </>
  );
}

/** `urged` where the submission itself is what went wrong. */
export function RunAgainAction({ urged = false }: { urged?: boolean }): ReactNode {
  const { id, state } = useTask();
  if (!useCan('work')) return null;
  return (
    <Link
      href={`/${isCheck(state.submission) ? 'checks' : 'tasks'}/new?from=${id}`}
      prefetch={false}
      aria-label="Edit and run again"
      className={buttonStyle({ variant: urged ? 'primary' : 'plain' })}
    >
      <Pencil /> <span className={urged ? undefined : 'max-sm:hidden'}>Edit and run again</span>
    </Link>
  );
}

export function AcceptAction(): ReactNode {
  const [open, setOpen] = useState(false);
  const [reason, setReason] = useState('');
  const send = useSend(() => setOpen(false));
  return (
    <>
      <Button icon={UserCheck} onClick={() => setOpen(true)}>
        Accept…
      </Button>
      {open && (
        <Dialog
          title="Accept this result"
          text="Your name and reason are recorded beside the outcome, which does not change."
          confirm="Accept"
          request={send}
          onConfirm={() => send.mutate({ type: 'accept', reason })}
          onClose={() => setOpen(false)}
        >
          <TextField
            label="Reason"
            placeholder="Why is this good enough as it is?"
            rows={3}
            required
            value={reason}
            onChange={setReason}
          />
        </Dialog>
      )}
    </>
  );
}

export function JudgeAction({ suggested }: { suggested: Evidence['suggestedKind'] }): ReactNode {
  const { contract } = useTask().state;
  // A speed-up is judged by the benchmark that was submitted with the task.
  const kinds = Kind.options.filter((kind) => kind !== 'performance' || contract.benchmark);
  const [open, setOpen] = useState(false);
  const [kind, setKind] = useState(suggested ?? contract.kind);
  const send = useSend(() => setOpen(false));
  return (
    <>
      {suggested && (
        <Button
          needs="work"
          variant="primary"
          icon={Scale}
          busy={send.isPending && !open}
          onClick={() => send.mutate({ type: 'judge', kind: suggested })}
        >
          Judge as {KINDS[suggested].noun}
        </Button>
      )}
      <Button needs="work" icon={suggested ? undefined : Scale} onClick={() => setOpen(true)}>
        {suggested ? 'Another kind…' : 'Judge as…'}
      </Button>
      {send.error && !open && <Failure error={send.error} />}
      {open && (
        <Dialog
          title="Judge the same work again"
          text="Each kind of task has its own proof. The files stay as they are, and no model is called."
          confirm="Judge again"
          request={send}
          onConfirm={() => send.mutate({ type: 'judge', kind })}
          onClose={() => setOpen(false)}
        >
          <KindChoice kinds={kinds} value={kind} suggested={suggested} onChange={setKind} />
        </Dialog>
      )}
    </>
  );
}
