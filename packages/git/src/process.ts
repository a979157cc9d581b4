import { spawn } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Program, runProgram } from '@warrant/launcher';
import { ObjectReader } from './object-reader.ts';

export interface GitOptions {
  input?: Uint8Array | string;
  /** An undefined value removes the variable. */
  env?: Record<string, string | undefined>;
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** Git ran and failed. The message is what it printed. */
export class GitFailure extends Error {}
export class GitTimeout extends Error {}

const DEFAULT_TIMEOUT_MS = 5 * 60_000;
const MAX_OUTPUT_BYTES = 2 ** 30;
const MAX_ERROR_LENGTH = 8000;

/** On the command line these outrank the operator's configuration, which a fetch reads. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.attributesFile=/dev/null',
  'core.fsmonitor=false',
  'gc.autoDetach=false',
  'gc.pruneExpire=2.weeks.ago',
].flatMap((setting) => ['-c', setting]);

/** Of git's own variables, only those about reaching a remote are inherited: the others could redirect a command. */
const INHERITED = /^(?!GIT_)|^GIT_(SSH|SSL_|PROXY_|HTTP_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|EXEC_PATH)/;

const ENVIRONMENT = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_NO_LAZY_FETCH: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  LC_ALL: 'C',
};

/** Lays out an empty bare repository, with no hooks, without the cost of `git init`. */
export async function createGitDirectory(directory: string): Promise<void> {
  await Promise.all(
    ['objects/info', 'objects/pack', 'refs'].map((folder) => mkdir(join(directory, folder), { recursive: true })),
  );
  await Promise.all([
    writeFile(join(directory, 'config'), '[core]\n\trepositoryformatversion = 0\n\tbare = true\n'),
    // HEAD stays unborn: newer versions of git read a bare repository's attributes from it.
    writeFile(join(directory, 'HEAD'), 'ref: refs/heads/unborn/HEAD\n'),
  ]);
}

function invocation(directory: string, args: string[], env?: GitOptions['env']): Program & { env: NodeJS.ProcessEnv } {
  const variables = { ...process.env };
  for (const name of Object.keys(variables)) if (!INHERITED.test(name)) delete variables[name];
  const all = [`--git-dir=${directory}`, ...SETTINGS, ...args];
  return { program: 'git', args: all, cwd: '/', env: { ...variables, ...ENVIRONMENT, ...env } };
}

/** Its git gets a session of its own, since a worker that got Ctrl-C still has steps to finish. */
export function readerOf(directory: string): ObjectReader {
  return new ObjectReader(() => {
    const { program, args, ...options } = invocation(directory, ['cat-file', '--batch']);
    return spawn(program, args, { ...options, detached: true });
  });
}

/** Git runs in a session of its own, so ssh finds no terminal to prompt on. */
export async function runGit(directory: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { input, env, signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  signal?.throwIfAborted();
  const output: Buffer[] = [];
  let size = 0;
  let errors = '';
  let stopped: unknown;

  const git = runProgram({
    ...invocation(directory, args, env),
    input,
    onOutput(stream, chunk) {
      if (stream === 'stderr') errors += errors.length < MAX_ERROR_LENGTH ? chunk.toString() : '';
      else if ((size += chunk.length) > MAX_OUTPUT_BYTES) stop(new GitFailure('the result is larger than 1 GiB'));
      else output.push(chunk);
    },
  });
  const stop = (reason: unknown): void => {
    stopped ??= reason;
    git.stop();
  };
  const abort = (): void => stop(signal?.reason);
  const timer = setTimeout(() => stop(new GitTimeout(`git took longer than ${timeoutMs / 1000} s`)), timeoutMs);
  signal?.addEventListener('abort', abort);

  const code = await git.ended.catch((cause: Error) => {
    stopped ??= new Error(`git could not be started (${cause.message}). Check that it is installed.`, { cause });
  });
  clearTimeout(timer);
  signal?.removeEventListener('abort', abort);
  if (stopped !== undefined) throw stopped;
  if (code !== 0) throw new GitFailure(errors.trim() || `git ended with code ${String(code)}`);
  return Buffer.concat(output);
}
