import type { CommandResult, FileError, FileOperation, SearchQuery } from '../interface.ts';

export const MAX_READ_BYTES = 64 * 1024 * 1024;
export const MAX_KEEP_BYTES = 16 * 1024 * 1024;
export const MAX_PACK_BYTES = 256 * 1024 * 1024;

/** How the guest is started: its only argument, as JSON. */
export interface GuestSettings {
  /** A listening socket that it inherits. Without one it listens on `GUEST_SOCKET`. */
  socketFd?: number;
  /** Pipes to the worker that started it, which then needs no relay. */
  pipes?: { input: number; output: number };
  /** A folder with git, rg and bash, for an image that may lack them. */
  tools?: string;
  /** A limit for the guest to enforce, where the kernel holds none. */
  memoryBytes?: number;
  /** It exits after this long without a worker. */
  orphanMs: number;
}

export interface HelloCall {
  op: 'hello';
  epoch: number;
  env: Record<string, string>;
  /** It gives receipts when asked, which a worker of an earlier release does not. */
  receipts?: boolean;
}

export interface RunCall {
  op: 'run';
  id: string;
  cwd: string;
  env: Record<string, string>;
  /** Null for a background command. */
  timeoutMs: number | null;
  keepBytes: number;
  watch: boolean;
  /** Its standard input and output are for `say` and `hear`. */
  dialogue?: boolean;
}

/** The payload holds the bytes of each write in turn. */
export type ChangeStep =
  | Exclude<FileOperation, { type: 'write' }>
  | { type: 'write'; path: string; length: number; executable: boolean | null };

/** What a worker asks of the guest. Scripts, file contents and packs travel beside it, as the payload. */
export type Call =
  | HelloCall
  | RunCall
  | { op: 'attach'; id: string; watch: boolean }
  | { op: 'kill'; id: string }
  | { op: 'processes' }
  | { op: 'is_quiet' }
  | { op: 'say'; id: string }
  | { op: 'hear'; id: string }
  | { op: 'read'; path: string; offset: number; maxBytes: number | null }
  | { op: 'write'; path: string; executable: boolean | null }
  | { op: 'change'; steps: ChangeStep[] }
  | ({ op: 'search' } & SearchQuery)
  | { op: 'checkout'; commit: string; branch: string; shallow: string[] }
  | { op: 'save_tree'; since: string }
  | { op: 'restore_tree'; tree: string }
  | { op: 'connect'; port: number; tunnel: number }
  | { op: 'seal' };

/** The payload holds the head and then the tail. */
export type RunReply = Omit<CommandResult, 'head' | 'tail'> & { headBytes: number };

export interface Answer<T = unknown> {
  value: T;
  payload?: Buffer;
}

export type Reply = { value: unknown } | { error: FileError['code'] | 'lost'; message: string };

export interface Destination {
  host: string;
  port: number;
}

/** Null lets the connection through. */
export type Refusal = { status: 403 | 502; reason: string } | null;
