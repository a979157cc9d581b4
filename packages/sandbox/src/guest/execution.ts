import { readSync } from 'node:fs';
import type { CommandResult } from '../interface.ts';
import type { Answer, RunCall, RunReply } from '../wire/calls.ts';
import { Dialogue } from './dialogue.ts';
import type { Memory } from './memory.ts';
import { HeadAndTail, LiveOutput, type Spill } from './output.ts';
import { groupsUnder, type Shell } from './shell.ts';

/** How long output may trail the shell's exit, when a child still holds the pipe. */
const TRAILING_MS = 30;
/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 500;
const PIPE_CAPACITY = 1024 * 1024;
const SCRIPT_START_BYTES = 400;
const CANNOT_RUN = 126;

/** Resolves with the promise, or after `ms` if that is sooner. */
export function within(ms: number, promise: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    void promise.then(() => resolve(clearTimeout(timer)));
  });
}

function reaches(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** One script, run as one session, whose first process group is the shell's. */
export class Execution {
  readonly live = new LiveOutput();
  readonly ended: Promise<void>;
  readonly scriptStart: string;
  dialogue: Dialogue | undefined;
  /** Not by `performance`, whose first use loads a dozen modules. */
  private readonly startedAt = process.uptime();
  private kept: HeadAndTail | null;
  private group: number | undefined;
  private stoppedAs: 'timed_out' | 'killed' | null = null;
  private result: Answer<RunReply> | null = null;

  constructor(
    readonly call: RunCall,
    script: Buffer,
    private readonly spill: Spill,
    memory: Memory,
    start: () => Shell,
  ) {
    this.scriptStart = script.toString('utf8', 0, SCRIPT_START_BYTES);
    this.kept = new HeadAndTail(call.keepBytes);
    const killsBefore = memory.kills();
    this.ended = this.execute(script, start)
      .catch((error: unknown) => {
        this.record(Buffer.from(`The command could not start: ${error instanceof Error ? error.message : ''}\n`));
        this.spill.close();
        return CANNOT_RUN;
      })
      .then((exitCode) => {
        const starved = exitCode !== 0 && memory.kills() > killsBefore;
        this.live.flush();
        this.live.watchers.clear();
        this.result = this.describe(this.stoppedAs ?? (starved ? 'out_of_memory' : 'exited'), exitCode);
        this.kept = null;
      });
  }

  answer(): Answer<RunReply> {
    return this.result ?? this.describe('running', null);
  }

  lives(): boolean {
    this.signal(0);
    return this.group !== undefined;
  }

  /** Frees a finished command's text. Its ending stays, and so does its file. */
  forgetOutput(): void {
    if (!this.result) return;
    const { value, payload } = this.result;
    this.result = { value: { ...value, headBytes: 0, omittedBytes: value.omittedBytes + (payload?.length ?? 0) } };
  }

  /** Also ends what a finished command left running. */
  async stop(reason: 'timed_out' | 'killed'): Promise<void> {
    this.stoppedAs ??= reason;
    this.signal('SIGTERM');
    await within(GRACE_MS, this.ended);
    this.signal('SIGKILL');
    await this.ended;
  }

  private signal(signal: NodeJS.Signals | 0): void {
    if (this.group === undefined) return;
    // Every command ends with signal 0, which must not cost a look at each process.
    const groups = signal === 0 ? [this.group] : groupsUnder(this.group);
    // With none left, the id may be given to another.
    if (groups.filter((group) => reaches(group, signal)).length === 0) this.group = undefined;
  }

  private async execute(script: Buffer, start: () => Shell): Promise<number> {
    const { timeoutMs } = this.call;
    if (script.includes(0)) throw new Error('it holds a NUL byte, which bash cannot read.');
    const shell = start();
    const { child, reader, exited } = shell;
    reader.on('data', (chunk: Buffer) => this.record(chunk));
    const closed = shell.closed.then(() => this.spill.close());
    this.group = child.pid;
    if (child.stdin && child.stdout) this.dialogue = new Dialogue(child.stdin, child.stdout);

    const timer = timeoutMs === null ? undefined : setTimeout(() => void this.stop('timed_out'), timeoutMs);
    const exitCode = await exited.finally(() => clearTimeout(timer));
    // SIGTERM ends a shell at once, and the grace is for the program that it waited for.
    await within(this.stoppedAs ? GRACE_MS : TRAILING_MS, closed);
    if (!reader.destroyed) this.drain(shell.readerFd);
    this.signal(this.stoppedAs ? 'SIGKILL' : 0);
    return exitCode;
  }

  /** All that the shell wrote is in the pipe by now, however busy the machine is. */
  private drain(fd: number): void {
    const buffer = Buffer.allocUnsafe(PIPE_CAPACITY);
    try {
      this.record(Buffer.from(buffer.subarray(0, readSync(fd, buffer))));
    } catch {
      // The pipe is empty.
    }
  }

  private record(chunk: Buffer): void {
    this.kept?.add(chunk);
    this.spill.add(chunk);
    this.live.add(chunk);
  }

  private describe(ending: CommandResult['ending'], exitCode: number | null): Answer<RunReply> {
    const { head, tail, omittedBytes } = (this.kept ?? new HeadAndTail(0)).excerpt();
    const durationMs = Math.round((process.uptime() - this.startedAt) * 1000);
    return {
      value: { ending, exitCode, headBytes: head.length, omittedBytes, outputPath: this.spill.path, durationMs },
      payload: Buffer.concat([head, tail]),
    };
  }
}
