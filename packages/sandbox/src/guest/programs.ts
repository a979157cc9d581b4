import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { saysDiskIsFull } from '@warrant/git/disk-full';
import { FileError } from '../interface.ts';
import { exactEnv } from '../variables.ts';

let path = process.env.PATH ?? '/usr/bin:/bin';
let bash = 'bash';

export const bashPath = (): string => bash;

/** The guest prefers the runtime's programs, whose versions it knows. Commands get the image's own bash. */
export function useTools(folder: string | undefined): void {
  const candidates = [...path.split(':'), ...(folder ? [folder] : [])].map((each) => `${each}/bash`);
  bash = candidates.find((candidate) => existsSync(candidate)) ?? bash;
  if (folder) path = `${folder}:${path}`;
}

/** For the guest's own programs: nothing that a command can write is on the path or read as configuration. */
export function programEnv(): NodeJS.ProcessEnv {
  return exactEnv({
    PATH: path,
    LC_ALL: 'C',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
  });
}

interface Invocation {
  cwd: string;
  env?: Record<string, string> | undefined;
  input?: Uint8Array | undefined;
  maxBytes?: number | undefined;
  onWarning?: (chunk: Buffer) => void;
}

/** Runs a program to its end and gives its output. Throws `FileError` if it fails. */
export function runProgram(
  program: string,
  args: string[],
  { cwd, env, input, maxBytes, onWarning }: Invocation,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env: { ...programEnv(), ...env } });
    const chunks: Buffer[] = [];
    let size = 0;
    let complaint = '';
    child.on('error', reject);
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (maxBytes === undefined || size <= maxBytes) return void chunks.push(chunk);
      child.kill('SIGKILL');
      const limit = `${maxBytes / 1024 / 1024} MB`;
      reject(new FileError('too_large', `The changes exceed ${limit}. Delete the large files, or ignore them in git.`));
    });
    child.stderr.on('data', (chunk: Buffer) => {
      complaint = (complaint + chunk.toString()).slice(-2000);
      onWarning?.(chunk);
    });
    child.on('close', (code) => {
      if (code === 0) return resolve(Buffer.concat(chunks));
      const full = saysDiskIsFull(complaint) || /quota exceeded/i.test(complaint);
      reject(new FileError(full ? 'no_space' : 'invalid', `${program} failed in the sandbox: ${complaint.trim()}`));
    });
    // A program that fails early stops reading; its exit code tells the story.
    child.stdin.on('error', () => undefined).end(input);
  });
}
