import type { Duplex } from 'node:stream';

/** Where the repository's files lie inside every sandbox. Relative paths start here. */
export const WORKSPACE = '/workspace';

export interface SandboxDriver {
  readonly name: 'docker' | 'bubblewrap';
  /** Names what commands run on, and changes when that does. Part of every cache key. */
  imageId(image: string | null): Promise<string>;
  /** Adopts the living sandbox of this name, or creates it. Throws `Fenced` if it has seen a higher epoch. */
  open(spec: SandboxSpec): Promise<Sandbox>;
  hasEnvironment(key: string): Promise<boolean>;
  /** This installation's sandboxes, living or left behind. */
  list(): Promise<SandboxListing[]>;
  /** Ends a sandbox and deletes its files. Does nothing if there is none. */
  remove(name: string): Promise<void>;
  /** Deletes the environments that no sandbox has started from for this many days. Gives their number. */
  pruneEnvironments(unusedDays: number): Promise<number>;
  /** Throws `EngineAway` unless the engine answers. */
  checkEngine?(): Promise<void>;
  /** Waits for deletions under way and lets go of the engine. Sandboxes go on running. */
  close(): Promise<void>;
}

export interface SandboxSpec {
  /** Letters, digits and dashes; at most 60. */
  name: string;
  task: string;
  epoch: number;
  /** Null for the default image. */
  image: string | null;
  /** A saved environment to start from; null starts empty. */
  environment: string | null;
  /** The workspace is mounted read-only, as the environment has it. */
  readOnly?: boolean;
  /** Decides each connection that leaves through the proxy. Without it, all are refused. */
  egress?: Egress;
}

export interface SandboxListing {
  name: string;
  task: string;
  epoch: number;
}

export interface Egress {
  decide(host: string, port: number): EgressDecision;
  /** Told of every request, allowed or not. */
  observe?(request: { host: string; port: number; allowed: boolean; reason: string }): void;
  /** Files for the home folder, by relative path, for tools that take a mirror from no variable. */
  homeFiles?: Record<string, string>;
}

/** `listed` means that the operator named this host, so it may resolve to a private address. */
export type EgressDecision = { allow: true; listed: boolean } | { allow: false; reason: string };

export interface Sandbox {
  /** True if it was already running, with its files, processes and command results. */
  readonly adopted: boolean;

  /** Runs a bash script as one session. An id that has run before is attached to, never run again. */
  run(command: Command): Promise<CommandResult>;
  /** The result of an earlier `run`, once it has one; null if this sandbox never saw the id. */
  attach(id: string, watch?: Watch): Promise<CommandResult | null>;
  kill(id: string): Promise<void>;
  /** The latest commands that were started in the background, or that left a process behind. */
  processes(): Promise<ProcessListing[]>;
  /** Whether the guest is all that runs in it. Sidecars are not counted. */
  isQuiet(): Promise<boolean>;
  /** Starts a script to talk to through its standard input and output. It ends when this worker lets go. */
  converse(command: Pick<Command, 'id' | 'script' | 'cwd' | 'env'>): Dialogue;

  /** Throws `FileError`. */
  read(path: string, range?: { offset?: number; maxBytes?: number }): Promise<FileContent>;
  /** Makes missing folders, keeps an existing file's mode, and writes through a symlink. Throws `FileError`. */
  write(path: string, bytes: Uint8Array, options?: { executable?: boolean }): Promise<void>;
  /** Makes all of the changes, in order, or none. Throws `FileError`. */
  change(operations: FileOperation[]): Promise<void>;
  /** Throws `FileError`, for a bad pattern too. */
  search(query: SearchQuery): Promise<SearchResult>;

  /** Makes the workspace a git checkout of the commit. Files that no tree holds, such as dependencies, stay. */
  checkout(base: Checkout): Promise<void>;
  /**
   * Records the workspace as a git tree, byte for byte. Ignored files are left out, and so is whatever the
   * environment brought. The pack holds the objects that neither `since` nor the checkout has; null if none.
   */
  saveTree(since: string): Promise<SavedTree>;
  /** Makes the workspace's files equal the tree. The pack holds the objects that the checkout lacks. */
  restoreTree(tree: string, pack: Uint8Array | null): Promise<void>;

  /** A connection to a port on the sandbox's loopback; null if nothing listens there. */
  connect(port: number): Promise<Duplex | null>;

  /** Starts a container that shares this sandbox's loopback and ends with it. Throws `SandboxUnavailable`. */
  startSidecar(sidecar: Sidecar): Promise<void>;

  /** Keeps the workspace and home folder under `key` for later sandboxes, and ends this one. */
  saveEnvironment(key: string): Promise<void>;
  /** Lets go of the sandbox and leaves it running, for another worker to adopt. */
  detach(): Promise<void>;
  destroy(): Promise<void>;
}

export interface Dialogue {
  say(bytes: Uint8Array): Promise<void>;
  /** The next of its output; null at the end. Its standard error and exit code come from `attach`. */
  hear(): Promise<Buffer | null>;
}

export interface Sidecar {
  name: string;
  image: string;
  env: Record<string, string>;
}

export interface Watch {
  /** Output as it comes, thinned out when there is much. */
  onOutput?: (text: string) => void;
  /** Stops waiting and rejects with the signal's reason. The command goes on until `kill`. */
  signal?: AbortSignal;
}

export interface Command extends Watch {
  id: string;
  script: string;
  cwd?: string;
  env?: Record<string, string>;
  timeoutMs: number;
  /** Answers after a moment, with the ending `running` if it still is, and has no time limit. */
  background?: boolean;
  /** How much output to return, half from the start and half from the end. 16 KiB by default, 16 MiB at most. */
  keepBytes?: number;
}

export interface CommandResult {
  ending: 'exited' | 'timed_out' | 'killed' | 'out_of_memory' | 'running';
  /** 128 + N after signal N; null while running. */
  exitCode: number | null;
  /** Standard output and error, interleaved. `tail` is empty unless bytes were omitted. */
  head: string;
  tail: string;
  omittedBytes: number;
  /** A file in the sandbox that holds the output, up to a cap. */
  outputPath: string;
  durationMs: number;
}

export interface ProcessListing {
  id: string;
  /** The start of its script. */
  script: string;
  /** Some process of its group lives. */
  running: boolean;
}

/** A write is as `Sandbox.write`. A symlink is itself what is moved or deleted, and a move replaces nothing. */
export type FileOperation =
  | { type: 'write'; path: string; bytes: Uint8Array; executable?: boolean }
  | { type: 'move'; from: string; path: string }
  | { type: 'delete'; path: string };

export interface FileContent {
  bytes: Buffer;
  /** Of the whole file, which is more than `bytes` when a range cut it. */
  size: number;
}

export interface SearchQuery {
  /** A ripgrep regular expression. */
  pattern: string;
  path?: string;
  glob?: string;
  maxMatches: number;
}

export interface SearchResult {
  matches: { path: string; line: number; text: string }[];
  truncated: boolean;
}

export interface Checkout {
  commit: string;
  branch: string;
  /** The commit, its tree and some history. */
  pack: Uint8Array;
  /** Commits in the pack whose parents are not. */
  shallow: string[];
}

export interface SavedTree {
  tree: string;
  pack: Buffer | null;
  /** Paths with content that the tree could not take: unreadable files, and submodules that hold files. */
  leftOut?: string[];
}

/** A file operation that failed for a reason that the caller can act on. */
export class FileError extends Error {
  constructor(
    readonly code: 'not_found' | 'is_directory' | 'denied' | 'too_large' | 'no_space' | 'invalid',
    message: string,
  ) {
    super(message);
  }
}

/** The sandbox or its guest is gone, or broke the protocol. Open another. */
export class SandboxLost extends Error {}

/** A worker with a higher epoch has taken the sandbox. */
export class Fenced extends Error {}

/** The Docker engine does not answer for now. That says nothing of the task, and its sandboxes may live on. */
export class EngineAway extends Error {}

/** No sandbox can start on this machine. The message says why and what to do. */
export class SandboxUnavailable extends Error {}
