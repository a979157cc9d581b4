import { posix } from 'node:path';
import type { Duplex } from 'node:stream';
import {
  OBJECT_ID,
  readContent,
  readMatches,
  readNothing,
  readProcesses,
  readResult,
  readSavedTree,
} from './answers.ts';
import type { Connection } from './connection.ts';
import type * as api from './interface.ts';
import { FileError, SandboxLost, WORKSPACE } from './interface.ts';
import { type ChangeStep, MAX_KEEP_BYTES, MAX_PACK_BYTES, MAX_READ_BYTES, type RunCall } from './wire/calls.ts';
import { CHUNK_BYTES, MAX_PAYLOAD_BYTES } from './wire/frames.ts';

const DEFAULT_KEEP_BYTES = 16 * 1024;
/** The longest that a timer can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** How far past a command's own limit the worker waits for its result. */
const LATE_MS = 60_000;

/** What only the driver can do for a sandbox. */
export interface Lifecycle {
  keep(key: string): Promise<void>;
  discard(): Promise<void>;
  startSidecar(sidecar: api.Sidecar): Promise<void>;
}

const clamp = (value: number, max: number): number => Math.min(Math.max(Math.floor(value) || 0, 0), max);

function requireIds(...ids: string[]): void {
  const bad = ids.find((id) => !OBJECT_ID.test(id));
  if (bad !== undefined) throw new FileError('invalid', `${JSON.stringify(bad)} is not a git object id.`);
}

function sendable<T extends Uint8Array | null>(bytes: T): T {
  if ((bytes?.length ?? 0) <= MAX_PAYLOAD_BYTES) return bytes;
  throw new FileError('too_large', `A sandbox takes at most ${MAX_PAYLOAD_BYTES} bytes at a time.`);
}

/** A sandbox as its worker sees it, on either driver: each method is one call to the guest. */
export class GuestSandbox implements api.Sandbox {
  constructor(
    private readonly connection: Connection,
    private readonly lifecycle: Lifecycle,
    readonly adopted: boolean,
  ) {}

  run(command: api.Command): Promise<api.CommandResult> {
    return this.start(command, false);
  }

  converse(command: Pick<api.Command, 'id' | 'script' | 'cwd' | 'env'>): api.Dialogue {
    const { id } = command;
    // The guest takes calls in order, so those that follow need not wait, and they meet any fault that this one does.
    this.start({ ...command, timeoutMs: 0, background: true }, true).catch(() => {});
    const read = (more: unknown, bytes: Buffer): Buffer | null => (more === true ? bytes : null);
    return {
      say: async (bytes) => this.connection.call({ op: 'say', id }, { payload: sendable(bytes), read: readNothing }),
      hear: () => this.connection.call({ op: 'hear', id }, { read, maxPayloadBytes: CHUNK_BYTES }),
    };
  }

  private start(command: api.Command, dialogue: boolean): Promise<api.CommandResult> {
    const { id, script, background, onOutput, signal } = command;
    const call: RunCall = {
      op: 'run',
      id,
      cwd: posix.resolve(WORKSPACE, command.cwd ?? '.'),
      env: command.env ?? {},
      timeoutMs: background ? null : clamp(command.timeoutMs, MAX_TIMEOUT_MS),
      keepBytes: clamp(command.keepBytes ?? DEFAULT_KEEP_BYTES, MAX_KEEP_BYTES),
      watch: onOutput !== undefined,
      dialogue,
    };
    return this.connection.call(call, {
      payload: Buffer.from(script),
      read: readResult,
      maxPayloadBytes: MAX_KEEP_BYTES,
      limitMs: (call.timeoutMs ?? 0) + LATE_MS,
      onOutput,
      signal,
    });
  }

  attach(id: string, { onOutput, signal }: api.Watch = {}): Promise<api.CommandResult | null> {
    return this.connection.call(
      { op: 'attach', id, watch: onOutput !== undefined },
      {
        read: (value, output) => (value === null ? null : readResult(value, output)),
        maxPayloadBytes: MAX_KEEP_BYTES,
        limitMs: 24 * 3_600_000,
        onOutput,
        signal,
      },
    );
  }

  kill(id: string): Promise<void> {
    return this.connection.call({ op: 'kill', id }, { read: readNothing, limitMs: LATE_MS });
  }

  processes(): Promise<api.ProcessListing[]> {
    return this.connection.call({ op: 'processes' }, { read: readProcesses });
  }

  isQuiet(): Promise<boolean> {
    return this.connection.call({ op: 'is_quiet' }, { read: (quiet) => quiet === true, limitMs: LATE_MS });
  }

  read(path: string, range: { offset?: number; maxBytes?: number } = {}): Promise<api.FileContent> {
    const offset = clamp(range.offset ?? 0, Number.MAX_SAFE_INTEGER);
    const maxBytes = range.maxBytes === undefined ? null : clamp(range.maxBytes, Number.MAX_SAFE_INTEGER);
    const maxPayloadBytes = Math.min(maxBytes ?? Infinity, MAX_READ_BYTES);
    return this.connection.call({ op: 'read', path, offset, maxBytes }, { read: readContent, maxPayloadBytes });
  }

  async write(path: string, bytes: Uint8Array, options: { executable?: boolean } = {}): Promise<void> {
    const executable = options.executable ?? null;
    return this.connection.call({ op: 'write', path, executable }, { payload: sendable(bytes), read: readNothing });
  }

  async change(operations: api.FileOperation[]): Promise<void> {
    const steps = operations.map((each): ChangeStep =>
      each.type === 'write'
        ? { type: 'write', path: each.path, length: each.bytes.length, executable: each.executable ?? null }
        : each,
    );
    const payload = sendable(Buffer.concat(operations.flatMap((each) => (each.type === 'write' ? [each.bytes] : []))));
    return this.connection.call({ op: 'change', steps }, { payload, read: readNothing });
  }

  search({ pattern, path, glob, maxMatches }: api.SearchQuery): Promise<api.SearchResult> {
    return this.connection.call(
      { op: 'search', pattern, path, glob, maxMatches: clamp(maxMatches, Number.MAX_SAFE_INTEGER) },
      { read: readMatches, maxPayloadBytes: MAX_READ_BYTES },
    );
  }

  async checkout({ commit, branch, shallow, pack }: api.Checkout): Promise<void> {
    requireIds(commit, ...shallow);
    const exchange = { payload: sendable(pack), read: readNothing };
    return this.connection.call({ op: 'checkout', commit, branch, shallow }, exchange);
  }

  async saveTree(since: string): Promise<api.SavedTree> {
    requireIds(since);
    return this.connection.call({ op: 'save_tree', since }, { read: readSavedTree, maxPayloadBytes: MAX_PACK_BYTES });
  }

  async restoreTree(tree: string, pack: Uint8Array | null): Promise<void> {
    requireIds(tree);
    return this.connection.call({ op: 'restore_tree', tree }, { payload: sendable(pack), read: readNothing });
  }

  async connect(port: number): Promise<Duplex | null> {
    const { id, tunnel } = this.connection.inbound.open();
    const call = { op: 'connect', port, tunnel: id } as const;
    if (await this.connection.call(call, { read: (value) => value === true, limitMs: LATE_MS })) return tunnel;
    tunnel.destroy();
    return null;
  }

  startSidecar(sidecar: api.Sidecar): Promise<void> {
    return this.lifecycle.startSidecar(sidecar);
  }

  async saveEnvironment(key: string): Promise<void> {
    await this.connection.call({ op: 'seal' }, { read: readNothing });
    this.connection.close(new SandboxLost('This sandbox ended when its environment was saved.'));
    await this.lifecycle.keep(key);
  }

  async detach(): Promise<void> {
    this.connection.close(new SandboxLost('This worker has let go of the sandbox. Open it again.'));
  }

  async destroy(): Promise<void> {
    this.connection.close(new SandboxLost('This sandbox has been destroyed.'));
    await this.lifecycle.discard();
  }
}
