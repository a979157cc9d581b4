import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { type PreviewTicket, Refusal, type Team } from '@warrant/db';
import { openPreview } from '@warrant/harness';
import { can, messageOf } from '@warrant/protocol';
import type { Sandbox, SandboxDriver } from '@warrant/sandbox';
import type { Services } from '../services.ts';
import { openSite } from '../site.ts';

/** A preview's sandboxes belong to no lease. They have this for a task, and their deadline in seconds for an epoch. */
export const PREVIEW_TASK = 'preview';

const ACCESS_MS = 5000;

export type Phase =
  | { type: 'starting'; doing: string }
  | { type: 'running'; sandbox: Sandbox; port: number }
  | { type: 'failed' | 'ended'; reason: string };

/** One person's look at one task's application, from a ticket to a deadline. */
export class Preview {
  phase: Phase = { type: 'starting', doing: 'Opening a sandbox' };
  /** What the browser that brought the ticket shows from then on. */
  readonly key = randomBytes(24).toString('hex');
  readonly deadline: number;
  readonly #ending = new AbortController();
  readonly #timers: NodeJS.Timeout[];
  readonly #started: Promise<void>;

  constructor(
    private readonly services: Services,
    readonly ticket: PreviewTicket,
  ) {
    const minutes = services.config.WARRANT_PREVIEW_MINUTES;
    this.deadline = Date.now() + minutes * 60_000;
    this.#timers = [
      setTimeout(() => void this.end(`A preview lasts ${minutes} minutes, and they are over.`), minutes * 60_000),
      // An outage says nothing about access, and the next look tries again.
      setInterval(() => void this.#team().catch(() => {}), ACCESS_MS),
    ];
    this.#started = this.#start().catch((error: unknown) => this.#stop({ type: 'failed', reason: messageOf(error) }));
  }

  get living(): boolean {
    return !this.#ending.signal.aborted;
  }

  admits(key: string): boolean {
    const [given, own] = [Buffer.from(key), Buffer.from(this.key)];
    return given.length === own.length && timingSafeEqual(given, own);
  }

  /** Null if the application does not answer. */
  async connect(): Promise<Duplex | null> {
    return this.phase.type === 'running' ? this.phase.sandbox.connect(this.phase.port).catch(() => null) : null;
  }

  async end(reason: string): Promise<void> {
    await this.#stop({ type: 'ended', reason });
    await this.#started;
  }

  async #stop(last: Phase): Promise<void> {
    if (!this.living) return;
    const { phase } = this;
    this.phase = last;
    this.#ending.abort();
    for (const timer of this.#timers) clearTimeout(timer);
    if (phase.type === 'running') await phase.sandbox.destroy().catch(() => {});
  }

  /** Ends the preview, and gives null, once its person may no longer see the task. */
  async #team(): Promise<Team | null> {
    const { db } = this.services;
    const { user, team, task } = this.ticket;
    const actor = await db.accounts.byId(user, team);
    try {
      if (actor && can(actor, 'comment') && (await (await db.teamOf(actor)).tasks.get(task))) return db.team(team);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    await this.#stop({ type: 'ended', reason: 'You no longer have access to this task.' });
    return null;
  }

  async #start(): Promise<void> {
    const { task, team: teamId } = this.ticket;
    const team = await this.#team();
    if (!team) return;
    const { submission, project, tree } = await team.tasks.state(task);
    const start = project?.settings.start;
    if (!start) throw new Error("This task's repository does not say how its application starts.");
    const { site, repository } = await openSite(this.services, { task, teamId, epoch: 0 }, submission);
    try {
      const sandbox = await openPreview({
        site: { ...site, driver: this.#driver() },
        project,
        start,
        trees: repository.trees(project),
        tree: tree ?? project.tree,
        signal: this.#ending.signal,
        onProgress: (doing) => this.living && (this.phase = { type: 'starting', doing }),
      });
      if (this.living) this.phase = { type: 'running', sandbox, port: start.port };
      else await sandbox.destroy();
    } finally {
      await repository.close();
    }
  }

  #driver(): SandboxDriver {
    const { driver } = this.services;
    const marks = { task: PREVIEW_TASK, epoch: Math.ceil(this.deadline / 1000) };
    let opened = 0;
    return {
      name: driver.name,
      open: (spec) => driver.open({ ...spec, ...marks, name: `preview-${this.ticket.label}-${++opened}` }),
      imageId: (image) => driver.imageId(image),
      hasEnvironment: (key) => driver.hasEnvironment(key),
      list: () => driver.list(),
      remove: (name) => driver.remove(name),
      pruneEnvironments: (days) => driver.pruneEnvironments(days),
      close: async () => {},
    };
  }
}
