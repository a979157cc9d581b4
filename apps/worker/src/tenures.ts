import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage, type Lease, LeaseLost, type Obstacle } from '@warrant/db';
import { InjectedCrash, type Ports } from '@warrant/harness';
import { messageOf } from '@warrant/protocol';
import type { Lane } from '@warrant/queue';
import { EngineAway, Fenced } from '@warrant/sandbox';
import { obstacleTo } from './capacity.ts';
import type { EngineWatch } from './engine-watch.ts';
import type { Services } from './services.ts';
import { Tenure } from './tenure.ts';

/** A fault of ours that comes back this often on one task ends it. */
const MOST_FAULTS = 3;
/** How long a stopping worker waits for steps to end before it lets go of them as they are. */
const STEP_EDGE_MS = 4000;

/** How many tasks may be held without a slot before no further pull request is looked at. */
const MOST_LOOKS = 8;

/** The tasks that this worker holds. */
export class Tenures {
  readonly #held = new Map<string, { tenure: Tenure; done: Promise<void>; trial: boolean }>();
  readonly #faults = new Map<string, number>();
  /** Tasks that this worker lost hold of because the database was away. */
  readonly #cutOff = new Set<string>();
  #filling: Promise<void> = Promise.resolve();
  #stopping = false;

  constructor(
    private readonly services: Services,
    private readonly engine: EngineWatch,
  ) {}

  /** To a person's task, for which trials hold no slot. */
  get obstacle(): Obstacle | null {
    const trials = [...this.#held.values()].filter(({ trial }) => trial).length;
    return this.#obstacleWith(this.#running - trials);
  }

  #obstacleWith(running: number): Obstacle | null {
    if (this.engine.isAway) return 'engine';
    return obstacleTo(running, this.services.readings(), this.services.config);
  }

  get #running(): number {
    return [...this.#held.values()].filter(({ tenure }) => tenure.lane === 'work').length;
  }

  /** Takes tasks, each in its turn, for as long as there is room. A full worker still takes over interrupted work, up to twice its slots. */
  fill(): Promise<void> {
    const fill = async (): Promise<void> => {
      while (
        !this.#stopping &&
        this.obstacle !== 'disk' &&
        this.obstacle !== 'engine' &&
        this.#running < 2 * this.services.config.WARRANT_CONCURRENCY
      ) {
        const turn = await this.services.db.takeTurn(this.services.id, [...this.#held.keys()], {
          resumeOnly: this.obstacle !== null,
          noTrials: this.#obstacleWith(this.#running) !== null,
        });
        if (!turn) return;
        const lapse = this.#cutOff.delete(turn.task) ? 'outage' : 'crash';
        void this.#hold(turn, 'work', turn.lapsed ? lapse : 'handover', turn.trial);
      }
    };
    this.#filling = this.#filling.then(fill, fill);
    return this.#filling;
  }

  /** Logs a task's input, unless it has a worker to do so. */
  async readInbox(task: string): Promise<void> {
    if (this.#stopping || this.#held.has(task)) return;
    const lease = await this.services.db.leases.take(task, this.services.id);
    if (lease) await this.#hold(lease, 'inbox', 'handover');
  }

  /** Asks the forge about the published tasks whose time has come. */
  async look(): Promise<void> {
    const { db, id } = this.services;
    const room = MOST_LOOKS - [...this.#held.values()].filter(({ tenure }) => tenure.lane === 'inbox').length;
    if (this.#stopping || room <= 0) return;
    for (const lease of await db.looks.take(id, [...this.#held.keys()], room))
      void this.#hold(lease, 'inbox', 'handover');
  }

  async renew(): Promise<void> {
    const tenures = [...this.#held.values()].map(({ tenure }) => tenure);
    const kept = await this.services.db.leases.renew(tenures.map(({ lease }) => lease));
    const inboxes = new Map(kept.map(({ task, inboxCount }) => [task, inboxCount]));
    for (const tenure of tenures) {
      const count = inboxes.get(tenure.lease.task);
      if (count === undefined) tenure.lose();
      else tenure.noteInbox(count);
    }
  }

  /** Lets each task go at the edge of its step. A longer command goes on in its sandbox, for the next worker to collect. */
  async handOver(): Promise<void> {
    this.#stopping = true;
    await this.#filling.catch(() => {});
    const held = [...this.#held.values()];
    const done = Promise.allSettled(held.map((each) => each.done));
    await Promise.race([done, sleep(STEP_EDGE_MS, undefined, { ref: false })]);
    for (const { tenure } of held) tenure.letGo();
    await done;
  }

  #hold(lease: Lease, lane: Lane, after: Ports['after'], trial = false): Promise<void> {
    const { config, readings, logger } = this.services;
    const eviction: Ports['eviction'] = () => {
      if (this.#stopping) return 'stopping';
      return readings().freeDiskMb < config.WARRANT_MIN_FREE_DISK_MB ? 'disk' : null;
    };
    const tenure = new Tenure(this.services, lease, lane, { after, eviction });
    const done = this.#serve(tenure).catch((error: unknown) =>
      logger.warn({ task: lease.task, err: error }, 'Could not give the lease back'),
    );
    this.#held.set(lease.task, { tenure, done, trial });
    return done;
  }

  async #serve(tenure: Tenure): Promise<void> {
    const { db, doorbell } = this.services;
    const { task, epoch } = tenure.lease;
    let hasUnread = false;
    try {
      // Without a release the lease runs out, which spaces the tries after a fault.
      const settled = await tenure.run().then(
        () => this.#faults.delete(task) || true,
        (error: unknown) => this.#giveUpOn(tenure, error),
      );
      if (settled) ({ hasUnread } = await db.leases.release(tenure.lease));
    } finally {
      this.#held.delete(task);
    }
    // Another worker may have room where this one has none.
    await Promise.all([this.fill(), doorbell.ring(hasUnread ? 'inbox' : 'work', task, `after-${epoch}`)]);
  }

  async #giveUpOn(tenure: Tenure, error: unknown): Promise<boolean> {
    const { task } = tenure.lease;
    const { logger } = this.services;
    if (error instanceof InjectedCrash || error instanceof EngineAway) return false;
    if (error instanceof LeaseLost || error instanceof Fenced) {
      logger.warn({ task }, 'Another worker has taken the task');
      return false;
    }
    if (isOutage(error)) {
      logger.warn({ task }, 'The database is away, and the task waits for it');
      this.#cutOff.add(task);
      return false;
    }
    logger.error({ task, err: error }, 'The task met a fault');
    const faults = (this.#faults.get(task) ?? 0) + 1;
    this.#faults.set(task, faults);
    if (faults < MOST_FAULTS) return false;
    await tenure.fail(
      `Warrant itself failed ${faults} times on this task: ${messageOf(error)} The worker's log has details. The work is kept: send a message to try again.`,
    );
    this.#faults.delete(task);
    return true;
  }
}
