import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type Checkout, WORKSPACE } from '../interface.ts';
import { PRIVATE_GIT } from '../layout.ts';
import { programEnv, runProgram } from './programs.ts';

/** A file name is bytes. Held as latin1, each byte is one character, so none is changed on its way through. */
export type BytePath = string;

export const onDisk = (path: BytePath): Buffer => Buffer.from(`${WORKSPACE}/${path}`, 'latin1');
export const asInput = (paths: BytePath[]): Buffer => Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');
export const isIgnoreFile = (path: BytePath): boolean => basename(path) === '.gitignore';

/** Outranks every `.gitattributes`, so that files are stored and restored as they are. */
const NO_CONVERSION = '* -text !eol !filter -ident !working-tree-encoding\n';

const WHERE = [`--git-dir=${PRIVATE_GIT}`, `--work-tree=${WORKSPACE}`];

/** Git reads the whole index, even where it has no use for it. */
export const NO_INDEX = { GIT_INDEX_FILE: `${PRIVATE_GIT}/no-index` };

/** Runs git on the workspace with the private directory. */
export function git(args: string[], input?: Uint8Array, maxBytes?: number): Promise<Buffer> {
  return runProgram('git', [...WHERE, ...args], { cwd: WORKSPACE, input, maxBytes });
}

/** The same, for a git to talk with. */
export const startGit = (args: string[]): ChildProcessWithoutNullStreams =>
  spawn('git', [...WHERE, ...args], { cwd: WORKSPACE, env: programEnv() });

/** Git passes over a folder that it may not read, and says so only in this warning. */
const CLOSED_FOLDER = /^warning: could not open directory '(.+?)': Permission denied$/gms;

/** For a command that prints NUL-terminated paths. `closed` has the folders that it could not look into. */
export async function gitListing(
  args: string[],
  env?: Record<string, string>,
): Promise<{ paths: BytePath[]; closed: BytePath[] }> {
  let warnings = '';
  const onWarning = (chunk: Buffer): void => void (warnings += chunk.toString('latin1'));
  const listing = await runProgram('git', [...WHERE, ...args], { cwd: WORKSPACE, env, onWarning });
  return {
    paths: listing.toString('latin1').split('\0').slice(0, -1),
    closed: Array.from(warnings.matchAll(CLOSED_FOLDER), ([, folder = '']) => folder),
  };
}

export const gitPaths = async (args: string[], env?: Record<string, string>): Promise<BytePath[]> =>
  (await gitListing(args, env)).paths;

export function writeFiles(folder: string, files: Record<string, string | Buffer>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
    writeFileSync(`${folder}/${name}`, content);
  }
}

export function readPrivate(name: string): Buffer {
  try {
    return readFileSync(`${PRIVATE_GIT}/${name}`);
  } catch {
    return Buffer.alloc(0);
  }
}

function writeRepository(folder: string, { commit, shallow }: Checkout, branch: string, config: string): void {
  const format = commit.length === 64 ? '1\n[extensions]\nobjectFormat = sha256' : '0';
  for (const name of ['objects/pack', 'refs/heads']) mkdirSync(`${folder}/${name}`, { recursive: true });
  writeFiles(folder, {
    HEAD: `ref: refs/heads/${branch}\n`,
    config: `[core]\nrepositoryFormatVersion = ${format}\n[gc]\nauto = 0\n${config}`,
    'info/attributes': NO_CONVERSION,
  });
  if (shallow.length > 0) writeFiles(folder, { shallow: `${shallow.join('\n')}\n` });
}

/**
 * Keeps the index, which is what makes a second checkout quick, and drops the objects: an environment may have been
 * built on a later commit or on another task's work, and neither is this task's to read.
 */
export function resetPrivateRepository(base: Checkout): void {
  for (const name of ['objects', 'shallow']) rmSync(`${PRIVATE_GIT}/${name}`, { recursive: true, force: true });
  writeRepository(PRIVATE_GIT, base, 'unused', '[core]\nfsync = none\ncompression = 1\nprotectNTFS = false\n');
}

/** The agent's own `.git`. It borrows the private objects, which nothing done to it can harm. */
export function writeWorkspaceRepository(base: Checkout): void {
  const folder = `${WORKSPACE}/.git`;
  rmSync(folder, { recursive: true, force: true });
  writeRepository(folder, base, base.branch, '[user]\nname = Warrant\nemail = warrant@localhost\n');
  writeFiles(folder, {
    [`refs/heads/${base.branch}`]: `${base.commit}\n`,
    'objects/info/alternates': `${PRIVATE_GIT}/objects\n`,
  });
}
