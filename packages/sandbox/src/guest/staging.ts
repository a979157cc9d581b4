import { accessSync, constants, lstatSync, realpathSync } from 'node:fs';
import { posix } from 'node:path';
import type { EnvironmentFiles } from './environment-files.ts';
import { asInput, type BytePath, git, gitListing, gitPaths, onDisk } from './git.ts';

export type Presence = 'file' | 'unreadable' | 'absent';

/** As git sees it: a folder, a pipe, or a path that leads through a symlink is no file. */
export function presence(path: BytePath): Presence {
  const folder = onDisk(posix.dirname(path));
  try {
    const stats = lstatSync(onDisk(path));
    const direct = !path.includes('/') || realpathSync.native(folder, 'buffer').equals(folder);
    if (!direct || !(stats.isFile() || stats.isSymbolicLink())) return 'absent';
    if (stats.isFile()) accessSync(onDisk(path), constants.R_OK);
    return 'file';
  } catch (error) {
    return error instanceof Error && 'code' in error && error.code === 'EACCES' ? 'unreadable' : 'absent';
  }
}

/**
 * Every path at which the workspace differs from the private index, and the folders in which git could not look for any.
 *
 * Git stops at a repository inside the workspace, unless the index has an entry under it. So each gets a placeholder,
 * which the next listing reports as deleted, beside the repository's files.
 */
export async function changedPaths(
  environment: EnvironmentFiles,
  anyObject: string,
): Promise<{ found: BytePath[]; closed: BytePath[] }> {
  const entered = new Set<BytePath>();
  for (;;) {
    const listed = await gitListing(['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard']);
    const paths = listed.paths
      .filter((line) => line[0] !== '?' || !environment.has(line.slice(2)))
      .map((line) => line.slice(2));
    const nested = paths.filter((path) => path.endsWith('/') && !entered.has(path));
    if (nested.length === 0) {
      const closed = listed.closed.filter((folder) => !environment.has(folder));
      return { found: paths.filter((path) => !path.endsWith('/')), closed };
    }
    for (const path of nested) entered.add(path);
    const placeholders = nested.map((path) => `100644 ${anyObject}\t${path}.warrant-placeholder`);
    await git(['update-index', '-z', '--add', '--replace', '--index-info'], asInput(placeholders));
  }
}

export async function unstage(paths: BytePath[]): Promise<void> {
  if (paths.length > 0) await git(['update-index', '-z', '--force-remove', '--stdin'], asInput(paths));
}

export async function stage(paths: BytePath[]): Promise<void> {
  if (paths.length > 0) await git(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], asInput(paths));
}

export const addedTo = (base: string): Promise<BytePath[]> =>
  gitPaths(['diff-index', '-z', '--cached', '--name-only', '--diff-filter=A', base]);

/** Drops files that an earlier save took and that a new rule ignores. The base's own stay. Gives the others that stay. */
export async function unstageNewlyIgnored(base: string): Promise<BytePath[]> {
  const added = new Set(await addedTo(base));
  const ignored = await gitPaths(['ls-files', '-z', '--cached', '--ignored', '--exclude-per-directory=.gitignore']);
  await unstage(ignored.filter((path) => added.delete(path)));
  return [...added];
}

export async function submodules(): Promise<BytePath[]> {
  const entries = await gitPaths(['ls-files', '-z', '--stage']);
  return entries.filter((entry) => entry.startsWith('160000')).map((entry) => entry.slice(entry.indexOf('\t') + 1));
}
