import type { Sandbox } from '@warrant/sandbox/interface';

type Spent = Pick<Sandbox, 'destroy' | 'isQuiet'>;

/** Long enough for a small change's verdict. It bounds the memory and disk that spent sandboxes hold. */
const LONGEST_WAIT_MS = 5000;

/** Removing a container takes over half the CPU that starting one does, which the runs that are still to come can use. */
export class Removals {
  readonly #waiting = new Map<Spent, NodeJS.Timeout>();
  #postponing = false;

  constructor(private readonly longestWaitMs = LONGEST_WAIT_MS) {}

  async postponeDuring(work: () => Promise<void>): Promise<void> {
    this.#postponing = true;
    try {
      await work();
    } finally {
      this.#postponing = false;
      await Promise.all([...this.#waiting.keys()].map((sandbox) => this.now(sandbox)));
    }
  }

  /** What a run left running would disturb the later ones, so such a sandbox does not wait. */
  async soon(sandbox: Spent): Promise<void> {
    const quiet = this.#postponing && (await sandbox.isQuiet().catch(() => false));
    // The work may have ended meanwhile.
    if (!quiet || !this.#postponing) return this.now(sandbox);
    const timer = setTimeout(() => void this.now(sandbox), this.longestWaitMs);
    this.#waiting.set(sandbox, timer);
  }

  /** What fails here is left for the worker's sweep. */
  async now(sandbox: Spent): Promise<void> {
    clearTimeout(this.#waiting.get(sandbox));
    this.#waiting.delete(sandbox);
    await sandbox.destroy().catch(() => {});
  }
}
