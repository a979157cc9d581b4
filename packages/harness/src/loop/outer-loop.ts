import { randomUUID } from 'node:crypto';
import { type EndedAttempt, type EventBody, type EventOf, plural, pressureOn, type TaskState } from '@warrant/protocol';

type Body<Type extends EventBody['type']> = Extract<EventBody, { type: Type }>;

/** How long a passing fault is waited out, each time that it comes back. */
const FAULT_WAITS_MS = [60_000, 5 * 60_000, 15 * 60_000, 60 * 60_000];
/** A worker takes no task while its disk is full or its engine away, so this only spaces the tries. */
const WORKER_WAIT_MS = 10_000;

export const ending = (
  outcome: EventOf<'task.ended'>['outcome'],
  cause: EventOf<'task.ended'>['cause'],
  reason: string,
): Body<'task.ended'> => ({
  type: 'task.ended',
  outcome,
  cause,
  reason,
});

export const outOfBudget = (limit: string): Body<'task.ended'> =>
  ending('failed', 'budget', `The budget of ${limit} ran out. The work so far is kept: extend the budget to go on.`);

const later = (ms: number): string => new Date(Date.now() + ms).toISOString();

export const fullDisk = (): Body<'task.paused'> => ({
  type: 'task.paused',
  cause: 'disk',
  reason: "The worker's disk is full. The task goes on by itself once there is room.",
  until: later(WORKER_WAIT_MS),
});

export const engineAway = (): Body<'task.paused'> => ({
  type: 'task.paused',
  cause: 'engine',
  reason: "The worker's Docker engine does not answer. The task goes on by itself once it does, or on another worker.",
  until: later(WORKER_WAIT_MS),
});

/** A passing fault pauses the task, which then holds no worker. One that keeps coming back ends it. */
export function afterFault(
  { spent }: TaskState,
  cause: 'model' | 'sandbox',
  reason: string,
  askedMs: number | null,
): Body<'task.paused' | 'task.ended'> {
  const waitMs = FAULT_WAITS_MS[spent.faults];
  if (waitMs !== undefined) return { type: 'task.paused', cause: 'fault', reason, until: later(askedMs ?? waitMs) };
  return ending(
    'failed',
    cause,
    `${reason} It was still so after ${plural(spent.faults, 'wait')}. The work is kept: send a message to try again.`,
  );
}

const LAST_WORDS: Record<EndedAttempt['ending'], (reason: string) => Body<'task.ended'>> = {
  rejected: (reason) => ending('rejected', 'verdict', reason),
  overflow: (reason) => ending('failed', 'model', reason),
  silent: (reason) => ending('failed', 'stuck', reason),
  stuck: (reason) => ending('failed', 'stuck', reason),
};

/** Timings and counts differ between two runs of one failure. */
const sameFailure = (one: EndedAttempt, other: EndedAttempt | undefined): boolean =>
  one.ending === other?.ending && one.reason.replace(/\d+/g, '') === other.reason.replace(/\d+/g, '');

/**
 * What follows an attempt that failed. While attempts are left, a fresh one starts: after a rejection from where this work began,
 * since that code is what failed, and otherwise from the files as they are. The same failure twice goes to a person.
 */
export function afterAttempt(
  state: TaskState,
  failure: Pick<EndedAttempt, 'ending' | 'reason' | 'approach' | 'paths'>,
): EventBody[] {
  const { spent, budget, project, tree, submission } = state;
  // A model that goes in circles with a fresh context too would only do so again.
  const hopeless = failure.ending === 'stuck' && spent.attempts > 0 && state.earlierAttempts.at(-1)?.ending === 'stuck';
  const exhausted = spent.attempts + 1 >= budget.attempts || (pressureOn(budget, spent)?.share ?? 0) >= 1;
  if (hopeless || exhausted || !project || !tree) return [LAST_WORDS[failure.ending](failure.reason)];
  const attempt = {
    ...failure,
    tree,
    nextTree: failure.ending === 'rejected' ? (state.startTree ?? project.tree) : tree,
  };
  const ended: EventBody = { type: 'attempt.ended', attempt, model: submission.fallbackModel ?? null };
  if (spent.attempts === 0 || attempt.ending === 'overflow' || !sameFailure(attempt, state.earlierAttempts.at(-1)))
    return [ended];
  const intent = `Two attempts failed in the same way. Try again, with any advice? ${attempt.reason}`;
  const id = randomUUID();
  return [
    ended,
    {
      type: 'approval.requested',
      approval: { id, binding: id, call: null, intent, subject: { type: 'retry', failure: attempt.reason } },
    },
  ];
}

/** A person said not to try again: the task ends as its last attempt did, with that attempt's files. */
export function afterRefusedRetry({ approvals, spent, earlierAttempts, attempt }: TaskState): EventBody[] | null {
  const asked = approvals.at(-1);
  const last = earlierAttempts.at(-1);
  if (attempt || !last || asked?.subject.type !== 'retry' || !spent.denials.includes(asked.id)) return null;
  return [LAST_WORDS[last.ending](last.reason)];
}
