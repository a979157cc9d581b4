import { createHash } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { readNothing } from './answers.ts';
import type { Backend } from './backend.ts';
import { commandSetting } from './command-setting.ts';
import { Connection } from './connection.ts';
import { GuestSandbox, type Lifecycle } from './guest-sandbox.ts';
import type { Sandbox, SandboxDriver, SandboxListing, SandboxSpec } from './interface.ts';
import { EngineAway, Fenced, SandboxLost, SandboxUnavailable } from './interface.ts';

const NAME = /^[A-Za-z0-9][A-Za-z0-9-]{0,59}$/;
const HELLO_MS = 30_000;
const DAY_MS = 86_400_000;

function requireName(name: string): void {
  if (NAME.test(name)) return;
  throw new RangeError(`A sandbox's name is 1 to 60 letters, digits and dashes; ${JSON.stringify(name)} is not.`);
}

const fenced = (name: string): Fenced => new Fenced(`A worker with a higher epoch has taken the sandbox ${name}.`);

/** The life of sandboxes and environments, on any backend. */
export class Driver implements SandboxDriver {
  readonly name: SandboxDriver['name'];
  /** The last operation on each name. The next waits for it, which lets `destroy` return early. */
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly endings = new Set<Promise<unknown>>();
  /** Tells a handle on an earlier sandbox from one on the present sandbox of the same name. */
  private readonly lives = new Map<string, symbol>();

  constructor(private readonly backend: Backend) {
    this.name = backend.name;
  }

  imageId(image: string | null): Promise<string> {
    return this.blaming(this.backend.imageId(image));
  }

  async checkEngine(): Promise<void> {
    await this.backend.checkEngine?.();
  }

  async open(spec: SandboxSpec): Promise<Sandbox> {
    const { name, task, epoch } = spec;
    requireName(name);
    if (!Number.isSafeInteger(epoch) || epoch < 0) throw new RangeError(`An epoch is a whole number, not ${epoch}.`);
    return this.inTurn(name, async () => {
      const claim = await this.backend.store.claim({ name, task, epoch });
      if (claim.epoch > epoch) throw fenced(name);
      return (claim.known ? await this.adopt(spec) : null) ?? this.create(spec);
    });
  }

  hasEnvironment(key: string): Promise<boolean> {
    return this.blaming(this.environmentId(key).then((id) => this.backend.store.has(id)));
  }

  async list(): Promise<SandboxListing[]> {
    await Promise.all(this.endings);
    const listings = [...(await this.blaming(this.backend.list())), ...(await this.blaming(this.backend.store.list()))];
    return [...new Map(listings.map((listing) => [listing.name, listing])).values()];
  }

  async remove(name: string): Promise<void> {
    requireName(name);
    await this.inTurn(name, () => this.end(name));
  }

  pruneEnvironments(unusedDays: number): Promise<number> {
    return this.blaming(this.backend.store.prune(unusedDays * DAY_MS));
  }

  async close(): Promise<void> {
    await Promise.all(this.turns.values());
    await this.backend.close();
  }

  private async adopt(spec: SandboxSpec): Promise<Sandbox | null> {
    try {
      const stream = await this.backend.connect(spec.name);
      if (stream) return await this.greet(spec, stream, true);
    } catch (error) {
      if (!(error instanceof SandboxLost)) throw error;
    }
    await this.backend.stop(spec.name);
    return null;
  }

  private async create(spec: SandboxSpec): Promise<Sandbox> {
    const { backend } = this;
    this.lives.delete(spec.name);
    try {
      const environment = spec.environment === null ? null : await this.environmentId(spec.environment);
      const place = await backend.store.furnish(spec.name, environment, await backend.sharing());
      if (!place) throw new SandboxLost(`The environment ${spec.environment} is not on this machine. Build it again.`);
      const guest = await backend.launch(spec, place);
      return await this.greet(spec, guest.stream, false).catch((error: unknown) => {
        if (!(error instanceof SandboxLost)) throw error;
        const cause = guest.lastWords() || error.message;
        throw new SandboxUnavailable(`A ${this.name} sandbox did not start: ${cause}\nRun \`warrant doctor\`.`);
      });
    } catch (error) {
      if (error instanceof EngineAway) throw error;
      if (await this.isFenced(spec)) throw fenced(spec.name);
      await this.end(spec.name).catch(() => undefined);
      throw error;
    }
  }

  private async greet(spec: SandboxSpec, stream: Duplex, adopted: boolean): Promise<Sandbox> {
    const { name, epoch, egress } = spec;
    const connection = new Connection(stream, egress, (reason) => this.explainLoss(spec, reason));
    const { env, files } = commandSetting(egress);
    await connection.call({ op: 'hello', epoch, env, receipts: true }, { read: readNothing, limitMs: HELLO_MS });

    const life = this.lives.get(name) ?? Symbol(name);
    this.lives.set(name, life);
    const lifecycle: Lifecycle = {
      keep: (key) => this.inTurn(name, () => this.keep(spec, key)),
      discard: async () => this.discard(spec, life),
      startSidecar: (sidecar) => this.inTurn(name, () => this.backend.startSidecar(name, sidecar)),
    };
    const sandbox = new GuestSandbox(connection, lifecycle, adopted);
    try {
      await Promise.all(Object.entries(files).map(([path, bytes]) => sandbox.write(path, bytes)));
    } catch (error) {
      await sandbox.detach();
      if (error instanceof Fenced || error instanceof EngineAway) throw error;
      throw new SandboxLost(`The sandbox could not be set up: ${String(error)}`);
    }
    return sandbox;
  }

  private async keep(spec: SandboxSpec, key: string): Promise<void> {
    if (await this.isFenced(spec)) throw fenced(spec.name);
    await this.backend.stop(spec.name);
    await this.backend.store.keep(spec.name, await this.environmentId(key));
    await this.backend.store.discard(spec.name);
    this.lives.delete(spec.name);
  }

  /** What fails here stays in `list`, for the next sweep. */
  private discard(spec: SandboxSpec, life: symbol): void {
    const ending = this.inTurn(spec.name, async () => {
      if (this.lives.get(spec.name) !== life) return;
      if ((await this.backend.store.epoch(spec.name)) === spec.epoch) await this.end(spec.name);
    }).catch(() => undefined);
    this.endings.add(ending);
    void ending.then(() => this.endings.delete(ending));
  }

  private async end(name: string): Promise<void> {
    await this.backend.stop(name);
    await this.backend.store.discard(name);
    this.lives.delete(name);
  }

  /** Only the store can say that we are fenced: the guest's word could be the agent's. */
  private async explainLoss(spec: SandboxSpec, reason: string): Promise<Error> {
    const outage = await this.outage();
    if (outage) return outage;
    return (await this.isFenced(spec)) ? fenced(spec.name) : new SandboxLost(`The sandbox was lost: ${reason}.`);
  }

  private outage(): Promise<EngineAway | null> {
    return this.checkEngine().then(
      () => null,
      (error: unknown) => (error instanceof EngineAway ? error : null),
    );
  }

  /** Whatever fails while the engine is away has failed for that reason, whichever error it met. */
  private blaming<T>(work: Promise<T>): Promise<T> {
    return work.catch(async (error: unknown) => {
      throw (await this.outage()) ?? error;
    });
  }

  private async isFenced({ name, epoch }: SandboxSpec): Promise<boolean> {
    return ((await this.backend.store.epoch(name).catch(() => null)) ?? epoch) > epoch;
  }

  /** Layers cannot be read as copies, so each way of sharing has its own environments. */
  private async environmentId(key: string): Promise<string> {
    return createHash('sha256')
      .update(`${await this.backend.sharing()}\0${key}`)
      .digest('hex');
  }

  private inTurn<T>(name: string, work: () => Promise<T>): Promise<T> {
    const result = this.blaming((this.turns.get(name) ?? Promise.resolve()).then(work));
    const turn: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => this.turns.get(name) === turn && this.turns.delete(name));
    this.turns.set(name, turn);
    return result;
  }
}
