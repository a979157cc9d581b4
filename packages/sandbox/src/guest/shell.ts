import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, readdirSync, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { exactEnv } from '../variables.ts';
import type { RunCall } from '../wire/calls.ts';
import { type Memory, readOrEmpty } from './memory.ts';
import { takePipe } from './pipes.ts';
import { bashPath } from './programs.ts';

export type Setting = Pick<RunCall, 'cwd' | 'env' | 'dialogue'>;

/** The kernel takes at most 128 KiB in one argument. */
const MAX_INLINE_SCRIPT = 100 * 1024;

/**
 * Stands in for `bash -c` where the script is not yet known, or too long: it comes on descriptor 3. On one line, since
 * errors count lines from here.
 */
const LOADER = [
  // 1 is the end of the input. After any other failure there is no script, which must not pass for an empty one.
  'IFS= read -r -N 2147483647 -u 3 BASH_EXECUTION_STRING || [ $? = 1 ] || exit 126',
  'exec 3<&-',
  'SECONDS=0',
  'eval -- "$BASH_EXECUTION_STRING"',
].join('; ');

/** The process groups in a shell's session. `timeout` makes one of its own, and so does each job under `set -m`. */
export function groupsUnder(shell: number): number[] {
  const groups = new Set([shell]);
  for (const pid of readdirSync('/proc').filter(Number)) {
    const stat = readOrEmpty(`/proc/${pid}/stat`);
    // After the program's name, which may hold anything: its state, parent, group and session.
    const [, , group, session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (Number(session) === shell) groups.add(Number(group));
  }
  return [...groups];
}

/** A bash in a session of its own, for one script. Without `script`, it waits for `run`. */
export class Shell {
  readonly child: ChildProcess;
  /** Its output and errors. */
  readonly reader: Socket;
  readonly readerFd: number;
  readonly closed: Promise<unknown>;
  readonly exited: Promise<number>;
  private readonly key: string;

  constructor(setting: Setting, memory: Memory, script?: Buffer) {
    const { cwd, env, dialogue } = setting;
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd} is not a folder.`);
    this.key = keyOf(setting);
    const inline = script && script.length <= MAX_INLINE_SCRIPT ? script.toString() : null;
    const later = inline === null ? 'pipe' : 'ignore';
    const pipe = takePipe();
    const reader = new Socket({ fd: pipe.read, readable: true, writable: false });
    [this.reader, this.readerFd] = [reader, pipe.read];
    this.closed = new Promise((resolve) => reader.on('error', () => reader.destroy()).on('close', resolve));
    try {
      this.child = memory.expendable(() =>
        spawn(bashPath(), ['-c', '--', inline ?? LOADER], {
          argv0: 'bash',
          cwd,
          env: exactEnv(env),
          detached: true,
          stdio: dialogue ? ['pipe', 'pipe', pipe.write, later] : ['ignore', pipe.write, pipe.write, later],
        }),
      );
    } finally {
      closeSync(pipe.write);
    }
    this.exited = new Promise((resolve, reject) => {
      this.child.on('error', reject);
      this.child.on('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    });
    // A shell that could not start, or has ended, says so through `exited`, to whoever gives it a script.
    this.exited.catch(() => {});
    this.child.stdio?.[3]?.on('error', () => {});
    if (script && inline === null) this.run(script);
  }

  suits(setting: Setting): boolean {
    return this.child.exitCode === null && this.child.signalCode === null && this.key === keyOf(setting);
  }

  run(script: Buffer): void {
    const input = this.child.stdio?.[3];
    if (input instanceof Socket) input.end(script);
  }

  /** For one that was given no script. */
  dismiss(): void {
    this.child.kill('SIGKILL');
    this.reader.destroy();
  }
}

const keyOf = ({ cwd, env, dialogue }: Setting): string => JSON.stringify([cwd, env, Boolean(dialogue)]);
