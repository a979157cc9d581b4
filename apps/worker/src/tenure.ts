import { type Lease, LeaseLost, type TaskLog } from '@warrant/db';
import { drive, Interrupted, type Ports, settle } from '@warrant/harness';
import { isUrgent } from '@warrant/protocol';
import type { Lane } from '@warrant/queue';
import { deliver } from './delivery/deliver.ts';
import type { Watch } from './observe/observer.ts';
import { openPorts } from './ports.ts';
import type { Services } from './services.ts';

/** One worker's hold on one task, from taking the lease to letting it go. */
export class Tenure {
  readonly #interrupt = new AbortController();
  #log: TaskLog | undefined;
  #onInput: (() => void) | undefined;

  constructor(
    private readonly services: Services,
    readonly lease: Lease,
    readonly lane: Lane,
    private readonly circumstances: Pick<Ports, 'after' | 'eviction'>,
  ) {}

  run(): Promise<void> {
    return this.#withLog((log) => this.#work(log));
  }

  async #work(log: TaskLog): Promise<void> {
    const { services, lease, lane } = this;
    const ports = await openPorts(services, lease, log, {
      ...this.circumstances,
      onInput: (listener) => (this.#onInput = listener),
      signal: this.#interrupt.signal,
    });
    const listening = services.signals.listen(
      lease.task,
      'worker',
      (signal) => signal.type === 'input' && this.noteInbox(signal.number),
    );
    try {
      await (lane === 'work' ? drive(ports) : settle(ports));
      await deliver(services, lease, ports);
    } finally {
      this.#onInput = undefined;
      listening.stop();
      await ports.close();
    }
  }

  noteInbox(count: number): void {
    this.#log?.noteInbox(count);
    this.#onInput?.();
    this.#log?.unread().then(
      (entries) => entries.some(({ input }) => isUrgent(input)) && this.#interrupt.abort(new Interrupted()),
      // The next renewal of the lease looks again.
      () => {},
    );
  }

  lose(): void {
    this.#interrupt.abort(new LeaseLost(this.lease));
  }

  letGo(): void {
    this.#interrupt.abort(new Error('The worker is stopping.'));
  }

  fail(reason: string): Promise<void> {
    return this.#withLog((log) => log.append([{ type: 'task.ended', outcome: 'failed', cause: 'internal', reason }]));
  }

  async #withLog(work: (log: TaskLog) => Promise<void>): Promise<void> {
    const watch = this.services.observer.watch(this.lease);
    let failed = true;
    try {
      const log = await this.#openLog(watch);
      await work(log);
      await log.flush();
      failed = false;
    } finally {
      watch.end(failed);
    }
  }

  async #openLog(watch: Watch): Promise<TaskLog> {
    const { db, signals } = this.services;
    const { task, teamId } = this.lease;
    this.#log = await db.team(teamId).openLog(this.lease, (seq, events) => {
      signals.send(task, { type: 'appended', seq });
      watch.appended(events);
    });
    watch.inherit(this.#log.state.openCalls);
    return this.#log;
  }
}
