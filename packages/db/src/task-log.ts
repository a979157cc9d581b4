import { apply, type EventBody, type InboxEntry, type TaskState } from '@warrant/protocol';
import { type EventRow, type Head, seal, unseal } from './chain.ts';
import type { Inbox } from './inbox.ts';
import { type Lease, LeaseLost } from './leases.ts';
import { project } from './projection.ts';
import type { TeamScope } from './team-scope.ts';

/** One statement, so that the fence, the events, their projections and the tree's pack commit together. */
const APPEND = `
WITH task AS (
  UPDATE tasks SET seq = $5, head = $6, updated_at = $7, kind = $8, status = $9, outcome = $10, reason = $11,
    accepted_by = $12, steps = $13, inbox_read = $14, due = $15 OR inbox_count > $14, title = $26, usd = $27, due_at = $28,
    delivery_stage = $32, pull_number = $33, ended_at = CASE WHEN $9 = 'ended' THEN coalesce(ended_at, $7) END, indexed = false
  WHERE team_id = $1 AND id = $2 AND lease_epoch = $3 AND seq = $4
  RETURNING team_id, id, submitter_id, inbox_count
), new_events AS (
  INSERT INTO events (team_id, task_id, at, seq, type, version, payload, digest, hash)
  SELECT task.team_id, task.id, $7, event.*
  FROM task, unnest($16::int[], $17::text[], $18::int[], $19::text[], $20::text[], $21::text[]) AS event
), new_pack AS (
  INSERT INTO packs (team_id, task_id, seq, bytes) SELECT team_id, id, $5, $22 FROM task WHERE $22::bytea IS NOT NULL
), changed_approvals AS (
  INSERT INTO approvals (team_id, task_id, id, status, payload)
  SELECT task.team_id, task.id, approval.* FROM task, unnest($23::text[], $24::text[], $25::text[]) AS approval
  ON CONFLICT (id) DO UPDATE SET status = excluded.status, payload = excluded.payload
), used AS (
  INSERT INTO usage (team_id, task_id, month, user_id, steps, ms, usd)
  SELECT team_id, id, date_trunc('month', $7::timestamptz AT TIME ZONE 'UTC'), submitter_id, $29, $30, $31 FROM task
  ON CONFLICT (task_id, month) DO UPDATE
  SET steps = usage.steps + excluded.steps, ms = usage.ms + excluded.ms, usd = usage.usd + excluded.usd
)
SELECT inbox_count FROM task`;

const MEASURES = ['steps', 'ms', 'usd'] as const;
const COLUMNS = ['seq', 'type', 'version', 'payload', 'digest', 'hash'] as const;

/** Events that are sealed and folded, and not yet committed. They share one time. */
interface Draft {
  at: Date;
  events: EventBody[];
  rows: EventRow[];
  state: TaskState;
}

/** A task's log in the hands of the worker that holds its lease. */
export class TaskLog {
  #state: TaskState;
  #head: Head;
  #staged: Draft | null = null;
  #inboxCount: number;
  #last: Promise<void> = Promise.resolve();

  constructor(
    private readonly scope: TeamScope,
    private readonly inbox: Inbox,
    private readonly lease: Lease,
    opened: { state: TaskState; head: Head },
    private readonly onAppend: (seq: number, events: EventBody[]) => void,
  ) {
    this.#state = opened.state;
    this.#head = opened.head;
    this.#inboxCount = lease.inboxCount;
  }

  get state(): TaskState {
    return this.#staged?.state ?? this.#state;
  }

  /** Appends run in the order they were asked for. After one fails, all later ones do. */
  append(events: EventBody[], pack: Uint8Array | null = null): Promise<void> {
    return this.#inTurn(() => (events.length > 0 ? this.#commit(this.#draft(events), pack) : undefined));
  }

  /** Changes the state at once, and commits with the next append, or alone at the next turn of the event loop. */
  stage(events: EventBody[]): Promise<void> {
    return this.#inTurn(() => {
      this.#staged = this.#draft(events);
      // The next append, or the last flush, reports a failure.
      setImmediate(() => void this.flush().catch(() => {}));
    });
  }

  /** Resolves once all that was appended or staged is committed. */
  flush(): Promise<void> {
    return this.#inTurn(() => (this.#staged ? this.#commit(this.#staged, null) : undefined));
  }

  /** Costs no query unless an append, or `noteInbox`, has shown that there is something. */
  async unread(): Promise<InboxEntry[]> {
    const read = this.state.inboxRead;
    return this.#inboxCount > read ? this.inbox.after(this.lease.task, read) : [];
  }

  noteInbox(count: number): void {
    this.#inboxCount = Math.max(this.#inboxCount, count);
  }

  #inTurn(work: () => Promise<void> | void): Promise<void> {
    this.#last = this.#last.then(work);
    return this.#last;
  }

  /** What is staged, followed by these. */
  #draft(events: EventBody[]): Draft {
    const { at = new Date(), events: earlier = [], rows: sealed = [] } = this.#staged ?? {};
    const rows = [...sealed];
    let { state } = this;
    for (const event of events) {
      const row = seal(rows.at(-1) ?? this.#head, event, at);
      rows.push(row);
      // Folding what was stored, not what was given, keeps this state equal to a resumed worker's.
      state = apply(state, unseal(row));
    }
    return { at, events: [...earlier, ...events], rows, state };
  }

  async #commit({ at, events, rows, state }: Draft, pack: Uint8Array | null): Promise<void> {
    const head = rows.at(-1) ?? this.#head;
    const projected = project(state);
    const { kind, status, outcome, reason, acceptedBy, steps, inboxRead, due, title, usd, dueAt } = projected;
    const approvals = state.approvals.filter((approval, index) => approval !== this.#state.approvals[index]);
    const [task] = await this.scope.sql<{ inbox_count: number }>('append', APPEND, [
      this.lease.task,
      this.lease.epoch,
      this.#head.seq,
      head.seq,
      head.hash,
      at,
      kind,
      status,
      outcome,
      reason,
      acceptedBy,
      steps,
      inboxRead,
      due,
      ...COLUMNS.map((column) => rows.map((row) => row[column])),
      pack,
      approvals.map(({ id }) => id),
      approvals.map((approval) => approval.status),
      approvals.map((approval) => JSON.stringify(approval)),
      title,
      usd,
      dueAt,
      ...MEASURES.map((measure) => state.used[measure] - this.#state.used[measure]),
      projected.deliveryStage,
      projected.pullNumber,
    ]);
    if (!task) throw new LeaseLost(this.lease);
    this.#state = state;
    this.#staged = null;
    this.#head = { seq: head.seq, hash: head.hash };
    this.noteInbox(task.inbox_count);
    this.onAppend(head.seq, events);
  }
}
