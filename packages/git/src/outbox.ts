import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DIFF, readChanges } from './changes.ts';
import { type Address, type Change, RepositoryError, type TreeEdit } from './interface.ts';
import { isOid, writeCommit, writeObject } from './objects.ts';
import { openOverlay } from './overlay.ts';
import { decodePath } from './paths.ts';
import { GitFailure, readerOf, runGit } from './process.ts';
import { defaultTarget, type Refs } from './refs.ts';
import { pushRemote, type RemoteOptions } from './remote.ts';
import { TreeObjects } from './tree-objects.ts';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  message: string;
}

/** All that a commit's id depends on. */
export interface NewCommit extends Omit<Commit, 'id'> {
  author: { name: string; email: string };
  /** ISO 8601. */
  at: string;
}

/** Where commits are made and pushed from. It sees the remote as it was when the mirror was opened. */
export interface Outbox {
  /** Null for a repository with no commit, and `HEAD` where that is on no branch. */
  defaultBranch: string | null;
  /** Whether the branch is, or may be, the default one. */
  isDefault(branch: string): boolean;
  tipOf(branch: string): string | null;
  /** Null if the repository does not have it. */
  commit(id: string): Promise<Commit | null>;
  /** Newest first, along first parents unless `everyParent`. */
  log(head: string, options: { most: number; everyParent?: boolean }): Promise<Commit[]>;
  /** Null if they share no history, or one is missing. */
  mergeBase(one: string, other: string): Promise<string | null>;
  take(pack: Uint8Array): Promise<void>;
  content(blob: string): Promise<Buffer>;
  derive(tree: string, edits: TreeEdit[]): Promise<string>;
  changes(from: string, to: string): Promise<Change[]>;
  /** A diff for people to read, of these paths only. */
  diff(from: string, to: string, paths: string[]): Promise<string>;
  /** A three-way merge of trees. Where lines conflict, the tree holds markers. */
  merge(base: string, work: string, newer: string): Promise<{ tree: string; conflicts: string[] }>;
  write(commit: NewCommit): Promise<string>;
  /** Moves the branch only if it still points to `from`, or for null, does not exist. */
  push(commit: string, branch: string, from: string | null): Promise<void>;
  close(): Promise<void>;
}

const COMMITTER = 'Warrant <warrant@localhost>';
const TRUNKS = ['main', 'master', 'trunk'];

/** These would end a header early. */
const identity = (text: string): string => text.replace(/[<>\p{Cc}]/gu, '').trim();

function commitText({ tree, parents, author, at, message }: NewCommit): Buffer {
  const time = `${Math.floor(Date.parse(at) / 1000)} +0000`;
  const headers = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${identity(author.name) || 'Unknown'} <${identity(author.email)}> ${time}`,
    `committer ${COMMITTER} ${time}`,
  ];
  return Buffer.from(`${headers.join('\n')}\n\n${message.replaceAll('\0', '').trim()}\n`);
}

function nullIfFailed(error: unknown): null {
  if (error instanceof GitFailure) return null;
  throw error;
}

/** Git finds the base itself, so each tree gets a commit. The markers are labelled with the branches' names. */
async function mergeTrees(directory: string, base: string, sides: Record<string, string>): ReturnType<Outbox['merge']> {
  const root = await writeCommit(directory, base, 'base');
  await mkdir(join(directory, 'refs/heads'), { recursive: true });
  for (const [name, tree] of Object.entries(sides))
    await writeFile(join(directory, 'refs/heads', name), `${await writeCommit(directory, tree, name, [root])}\n`);
  const output = await runGit(directory, ['merge-tree', '--stdin', '--name-only', '--no-messages'], {
    input: `${Object.keys(sides).join(' ')}\n`,
  }).catch((error: unknown) => {
    if (!(error instanceof GitFailure && /usage:/.test(error.message))) throw error;
    throw new RepositoryError("Merging needs git 2.39 or later. Upgrade git on the worker's machine.");
  });
  const [, tree = '', ...paths] = output.toString('latin1').split('\0');
  return { tree, conflicts: paths.filter(Boolean).map((path) => decodePath(Buffer.from(path, 'latin1'))) };
}

export async function openOutbox(
  mirror: string,
  address: Address,
  refs: Refs,
  options: RemoteOptions,
): Promise<Outbox> {
  const { signal } = options;
  const overlay = await openOverlay(mirror, address.display, signal);
  const { directory } = overlay;
  const reader = readerOf(directory);
  const objects = new TreeObjects(directory, reader);
  const git = async (...args: string[]): Promise<string> => (await runGit(directory, args, { signal })).toString();
  const usual = defaultTarget(refs);
  const defaultBranch = usual && (usual.branch ?? 'HEAD');
  // A checkout's HEAD says only where its owner is working.
  const isUnsure = address.kind === 'path' || defaultBranch === 'HEAD';
  const isDefault = (branch: string): boolean => branch === defaultBranch || (isUnsure && TRUNKS.includes(branch));

  const log: Outbox['log'] = async (head, { most, everyParent }) => {
    const flags = ['-z', '--format=%H %T %P%n%B', `--max-count=${most}`, ...(everyParent ? [] : ['--first-parent'])];
    const records = (await git('log', ...flags, '--end-of-options', head, '--')).split('\0').filter(Boolean);
    return records.map((record) => {
      const [id = '', tree = '', ...parents] = record.slice(0, record.indexOf('\n')).trim().split(' ');
      return { id, tree, parents, message: record.slice(record.indexOf('\n')).trim() };
    });
  };

  return {
    defaultBranch,
    isDefault,
    tipOf: (branch) => refs.oids.get(`refs/heads/${branch}`) ?? null,
    commit: async (id) => (isOid(id) ? ((await log(id, { most: 1 }).catch(nullIfFailed))?.[0] ?? null) : null),
    log,
    mergeBase: async (one, other) =>
      (await git('merge-base', '--end-of-options', one, other).catch(nullIfFailed))?.trim() ?? null,
    async take(pack) {
      await runGit(directory, ['index-pack', '--stdin'], { input: pack, signal });
    },
    content: (blob) => objects.content(blob),
    derive: (tree, edits) => objects.derive(tree, edits),
    changes: async (from, to) => (from === to ? [] : readChanges(directory, objects, from, to)),
    diff: async (from, to, paths) =>
      paths.length === 0 ? '' : git('--literal-pathspecs', ...DIFF, '--patch', from, to, '--', ...paths),
    merge: async (base, work, newer) =>
      base === newer ? { tree: work, conflicts: [] } : mergeTrees(directory, base, { 'your-change': work, newer }),
    write: (commit) => writeObject(directory, 'commit', commitText(commit)),
    async push(commit, branch, from) {
      // With no default yet, a forge would make this branch the default.
      if (defaultBranch === null || isDefault(branch))
        throw new RepositoryError(`Warrant never pushes to the default branch of ${address.display}.`);
      await pushRemote(directory, address, { commit, branch, from }, options);
    },
    async close() {
      await reader.close();
      await overlay.close();
    },
  };
}
