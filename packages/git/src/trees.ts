import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { DIFF, readChanges } from './changes.ts';
import { writeHistory } from './history.ts';
import { type Base, type PackSource, type TreeEdit, type TreeEntry, TreeError, type Trees } from './interface.ts';
import { countObjects } from './pack-format.ts';
import { decodePath } from './paths.ts';
import { GitFailure, runGit } from './process.ts';
import { Recent } from './recent.ts';
import { undoing } from './revert.ts';
import { TaskCache } from './task-cache.ts';
import { fileMode, TreeObjects } from './tree-objects.ts';

const CACHED_LISTINGS = 8;
const CACHED_PACKS = 8;
const CACHED_FILES = 500;
const MOST_CACHED_PACK_BYTES = 256 * 1024;
const MOST_CACHED_FILE_BYTES = 32 * 1024;

/**
 * Most tasks start from a commit that another has just read, and what a tree's id leads to never changes. A read that
 * is shared may fail because the task that began it has ended, so each user then tries by itself.
 */
const baseListings = new Recent<TreeEntry[]>(CACHED_LISTINGS);
const baseFiles = new Recent<Buffer | null>(CACHED_FILES, (bytes) => (bytes?.length ?? 0) <= MOST_CACHED_FILE_BYTES);

/** The trees of one task, cached under `folder`, which processes may share. Nothing is read until it is needed. */
export function openTrees(
  folder: string,
  { task, base }: { task: string; base: Base },
  source: PackSource,
): Trees & { close(): Promise<void> } {
  const cache = new TaskCache(folder, task, base, source);
  const { directory } = cache;
  const objects = new TreeObjects(directory, cache.reader);
  const listings = new Recent<TreeEntry[]>(CACHED_LISTINGS);
  // The verifier puts each tree into several sandboxes.
  const packs = new Recent<Buffer | null>(CACHED_PACKS, (bytes) => (bytes?.length ?? 0) <= MOST_CACHED_PACK_BYTES);

  const read = async (tree: string, path: string): Promise<Buffer | null> => {
    const entry = await objects.find(tree, path);
    return entry && entry.mode !== '160000' ? objects.content(entry.oid) : null;
  };

  const pack = async (tree: string): Promise<Buffer | null> => {
    await cache.require(tree);
    const args = ['pack-objects', '--revs', '--stdout', '--quiet', '--delta-base-offset'];
    const packed = await runGit(directory, args, { input: `${tree}\n^${base.tree}\n` });
    return countObjects(packed) === 0 ? null : packed;
  };

  const derive = async (tree: string, edits: TreeEdit[]): Promise<string> => {
    await cache.require(tree);
    return objects.derive(tree, edits);
  };

  return {
    async list(tree) {
      await cache.require(tree);
      const list = (): Promise<TreeEntry[]> => listTree(directory, tree);
      return [...(await (tree === base.tree ? baseListings.get(tree, list).catch(list) : listings.get(tree, list)))];
    },
    async read(tree, path) {
      await cache.require(tree);
      if (tree !== base.tree) return read(tree, path);
      const shared = await baseFiles.get(`${tree}/${path}`, () => read(tree, path)).catch(() => read(tree, path));
      return shared && Buffer.from(shared);
    },
    async changes(from, to) {
      await cache.require(from, to);
      return from === to ? [] : readChanges(directory, objects, from, to);
    },
    async patch(from, to) {
      await cache.require(from, to);
      return runGit(directory, [...DIFF, '--patch', '--binary', from, to]);
    },
    derive,
    async revert(tree, change, hunk) {
      await cache.require(tree);
      return derive(tree, await undoing(objects, tree, change, hunk));
    },
    pack: async (tree) => (tree === base.tree ? null : packs.get(tree, () => pack(tree))),
    async applyPatch(tree, patch) {
      await cache.require(tree);
      return patch.length === 0 ? tree : applyPatch(directory, tree, patch);
    },
    async history(commits) {
      await cache.require(base.tree, ...commits.map(({ tree }) => tree));
      return writeHistory(directory, base, commits);
    },
    snapshot: () => source.snapshot(),
    close: () => cache.close(),
  };
}

export async function listTree(directory: string, tree: string): Promise<TreeEntry[]> {
  const output = await runGit(directory, ['ls-tree', '-r', '-z', tree]);
  const entries: TreeEntry[] = [];
  for (let at = 0, end = output.indexOf(0); end >= 0; at = end + 1, end = output.indexOf(0, at)) {
    const tab = output.indexOf('\t', at);
    entries.push({
      path: decodePath(output.subarray(tab + 1, end)),
      mode: fileMode(output.toString('latin1', at, at + 6)),
      oid: output.toString('latin1', tab - 40, tab),
    });
  }
  return entries;
}

export async function applyPatch(directory: string, tree: string, patch: Uint8Array): Promise<string> {
  const env = { GIT_INDEX_FILE: join(directory, `index.${randomUUID()}`) };
  try {
    await runGit(directory, ['read-tree', tree], { env });
    await runGit(directory, ['apply', '--cached', '--whitespace=nowarn'], { env, input: patch });
    return (await runGit(directory, ['write-tree'], { env })).toString().trim();
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    throw new TreeError(
      `The patch does not apply to tree ${tree}. Check that it was made for this base.\n${error.message}`,
    );
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
