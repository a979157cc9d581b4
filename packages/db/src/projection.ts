import {
  deliveryIsDue,
  deliveryStage,
  DeliveryStageId,
  Kind,
  needsWorker,
  Outcome,
  Priority,
  Status,
  type TaskState,
  type TaskSummary,
  titleOf,
} from '@warrant/protocol';
import type { Task } from './generated/client.ts';

type Projection = Pick<
  Task,
  | 'title'
  | 'kind'
  | 'status'
  | 'outcome'
  | 'reason'
  | 'acceptedBy'
  | 'steps'
  | 'usd'
  | 'due'
  | 'dueAt'
  | 'inboxRead'
  | 'deliveryStage'
  | 'pullNumber'
>;

export const rankOf = (priority: Priority): number => Priority.options.indexOf(priority) - 1;

/** The columns of a task's row that follow its log. */
export function project(state: TaskState): Projection {
  return {
    title: titleOf(state.contract.goal),
    kind: state.contract.kind,
    status: state.status,
    outcome: state.ending?.outcome ?? null,
    // A text column cannot hold NUL.
    reason: (state.ending ?? state.pause)?.reason.replaceAll('\0', '') ?? null,
    acceptedBy: state.acceptance?.by.name ?? null,
    steps: state.steps,
    usd: state.used.usd,
    due: needsWorker(state) || deliveryIsDue(state),
    dueAt: state.pause?.until ? new Date(state.pause.until) : null,
    inboxRead: state.inboxRead,
    deliveryStage: deliveryStage(state).id,
    pullNumber: state.delivery.pull?.number ?? null,
  };
}

export function summarise(row: Task): TaskSummary {
  // Someone who has just reopened a task must not be told that it has ended.
  const woken = row.wokenBy > row.inboxRead && row.status !== 'running';
  return {
    id: row.id,
    title: row.title,
    repo: row.repo,
    kind: Kind.parse(row.kind),
    status: woken ? 'queued' : Status.parse(row.status),
    outcome: woken ? null : Outcome.nullable().parse(row.outcome),
    reason: woken ? null : row.reason,
    submitter: row.submitter,
    acceptedBy: woken ? null : row.acceptedBy,
    replay: row.replay,
    steps: row.steps,
    usd: row.usd,
    priority: Priority.parse(Priority.options[row.priority + 1]),
    forkOf: row.forkOf,
    delivery: { stage: DeliveryStageId.parse(row.deliveryStage), pull: row.pullNumber },
    createdAt: row.createdAt.toISOString(),
    updatedAt: row.updatedAt.toISOString(),
  };
}
