import type { Base, Comparison, SubmoduleFate, Trees } from '@warrant/git';
import type {
  Cover,
  Delta,
  EventBody,
  EventOf,
  InboxEntry,
  Instructions,
  McpServer,
  Policy,
  Pressure,
  Price,
  RepoSettings,
  Secret,
  TaskEvent,
  TaskState,
  Uncommitted,
} from '@warrant/protocol';
import type { Egress, SandboxDriver } from '@warrant/sandbox/interface';
import type { Mine } from '../cases/mine-port.ts';
import type { Compactor } from '../context/compaction/summary.ts';
import type { Plugins } from '../extensions/plugin-port.ts';
import type { Model } from '../models/model.ts';

export interface EventLog {
  readonly state: TaskState;
  /** All or nothing, together with the git objects of a `tree.saved` among them. Throws once the lease is lost. */
  append(events: EventBody[], pack?: Uint8Array | null): Promise<void>;
  /**
   * Changes the state at once, and commits with the next append, or alone if none comes straight away. Only for events
   * that nothing acts on before another append. A log without it is given them by `append`.
   */
  stage?(events: EventBody[]): Promise<void>;
  unread(): Promise<InboxEntry[]>;
}

export interface Artifacts {
  /** Returns the log's digest. */
  putLog(text: string): Promise<string>;
  /** Returns the digest of the bytes, which are stored as they are: nothing in them is masked. */
  putFile(bytes: Uint8Array): Promise<string>;
  /** Throws if the team has no such file. */
  file(digest: string): Promise<Buffer>;
  putRun(id: string, json: string): Promise<void>;
  run(id: string): Promise<string | null>;
}

export interface Repository {
  /** Fetches, and keeps the base where any worker can get it. Throws `RepositoryError`. */
  resolve(signal: AbortSignal): Promise<Base>;
  /** After `resolve`: a copy of the base without these paths and without history, kept in the same way. */
  withhold(base: Base, paths: string[]): Promise<Base>;
  /** After `resolve`: the base with its submodules' files and the submitter's work, whose paths it gives. */
  extend(
    base: Base,
    uncommitted: Uncommitted | undefined,
  ): Promise<{ base: Base; fates: SubmoduleFate[]; paths: string[] }>;
  /** After `resolve`, which for a check gives the merge base. `keepHead` keeps the head as a base is kept. */
  comparison?(): (Comparison & { keepHead(): Promise<Base> }) | null;
  trees(base: Base): Trees;
}

/** What the team has set for this task's repository. Nothing in a repository can change it. */
export interface Terms {
  /** The team's layer, and the layer of the repository's page, as they are now. */
  policy(): Promise<Policy>;
  settings: RepoSettings | null;
  /** What standing grants cover at this moment. */
  grants(): Promise<Cover[]>;
  /** The team's servers for this repository as they are now, with their credentials. */
  mcpServers(): Promise<McpServer[]>;
  prices: Record<string, Price>;
  /** The team's or the submitter's monthly limit that is nearest to being reached; null if none is set. */
  allowance(): Promise<(Pressure & { whose: string }) | null>;
}

/** What people and earlier tasks have left for this one. */
export interface Knowledge {
  /** The team's, and the submitter's own. */
  instructions(): Promise<Instructions>;
  /** The approved entries of the repository's memory, the latest first. */
  memories(): Promise<string[]>;
  /** Proposes an entry for review. False if too many of this task's already wait. */
  propose(text: string): Promise<boolean>;
}

/** Where sandboxes come from, and on whose behalf. */
export interface Site {
  task: string;
  epoch: number;
  /** Tasks share cached environments only within one of these: a branch of a team's repository. */
  cacheScope: string;
  driver: SandboxDriver;
  /** The rule that knows the operator's package registries, and the variables that point tools at them. */
  registries(): Promise<{ egress: Egress; env: Record<string, string> }>;
  /** Each `host` or `host:port` that may resolve to a private address. */
  privateHosts: string[];
  secrets: Secret[];
}

/** All that the harness needs from the worker in order to run one task. */
export interface Ports {
  worker: string;
  site: Site;
  terms: Terms;
  knowledge?: Knowledge;
  compactor?: Compactor;
  plugins?: Plugins;
  mine?: Mine;
  log: EventLog;
  artifacts: Artifacts;
  repository: Repository;
  history: () => Promise<TaskEvent[]>;
  /** The named model, or the provider's own. Throws `ModelError` if none is configured. */
  model: (name: string | null) => Promise<Model>;
  /** The model to move to when the task's own is down, and that one, each as `PROVIDER:MODEL`; null if there is none. */
  fallback?: (state: TaskState) => Promise<{ from: string; to: string } | null>;
  emit(delta: Delta): void;
  /** How the last worker left the task, if it left it running. */
  after: NonNullable<EventOf<'task.started'>['after']>;
  /** Calls back whenever the inbox may have grown. */
  onInput: (listener: () => void) => void;
  /** Asked at each step's edge: why the task should leave this worker now. */
  eviction(): 'stopping' | 'disk' | null;
  /** Aborted with `Interrupted` when urgent input is in the inbox, and with any other reason to let go of the task. */
  signal: AbortSignal;
}

export class Interrupted extends Error {}
