import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseAddress } from './address.ts';
import { removeFolder } from './folders.ts';
import { type Base, type Mirror, type Overlay, RepositoryError, type SubmoduleFate, TreeError } from './interface.ts';
import { writeCommit } from './objects.ts';
import { createGitDirectory, readerOf, runGit } from './process.ts';
import { takeSnapshot } from './snapshot.ts';
import { type Submodule, submodulesOf } from './submodules.ts';
import { TreeObjects } from './tree-objects.ts';
import { applyPatch, listTree } from './trees.ts';
import { withhold } from './withhold.ts';

const MOST_SUBMODULES = 100;

/**
 * Teams share a mirror, and any of them can start from any commit in it. So what one task adds to a base goes into a
 * git directory of its own, which borrows the mirror's objects.
 */
export async function openOverlay(
  mirror: string,
  address: string,
  signal?: AbortSignal,
): Promise<Overlay & { directory: string }> {
  const directory = `${mirror}.${randomUUID()}.draft`;
  await createGitDirectory(directory);
  await writeFile(join(directory, 'objects/info/alternates'), `${join(mirror, 'objects')}\n`);
  if (existsSync(join(mirror, 'shallow'))) await copyFile(join(mirror, 'shallow'), join(directory, 'shallow'));
  const reader = readerOf(directory);
  const objects = new TreeObjects(directory, reader);

  const committed = async (base: Base, tree: string, message: string): Promise<Base> =>
    tree === base.tree ? base : { ...base, tree, commit: await writeCommit(directory, tree, message, [base.commit]) };

  /** Gives the tree of the submodule's commit. */
  async function obtain(
    { commit, address: url }: Submodule,
    open: (address: string) => Promise<Mirror>,
  ): Promise<string> {
    if (!url) throw new RepositoryError('It is a repository inside this one, and .gitmodules gives no address for it.');
    const source = await open(parseAddress(url).display);
    const { tree } = await source.resolve(commit);
    await runGit(directory, ['index-pack', '--stdin'], { input: (await source.snapshot(commit)).pack, signal });
    return tree;
  }

  return {
    directory,
    async withSubmodules(base, open) {
      const fates: SubmoduleFate[] = [];
      const waiting = await submodulesOf(directory, base.tree, address);
      let { tree } = base;
      for (const submodule of waiting) {
        const { path, commit, address: url } = submodule;
        const inside = <Entry extends { path: string }>(entry: Entry): Entry => ({
          ...entry,
          path: `${path}/${entry.path}`,
        });
        try {
          if (fates.length >= MOST_SUBMODULES) throw new RepositoryError(`At most ${MOST_SUBMODULES} are checked out.`);
          const own = await obtain(submodule, open);
          const { display } = parseAddress(url ?? '');
          tree = await objects.derive(tree, (await listTree(directory, own)).map(inside));
          waiting.push(...(await submodulesOf(directory, own, display)).map(inside));
          fates.push({ path, commit, address: display });
        } catch (error) {
          if (!(error instanceof RepositoryError || error instanceof TreeError)) throw error;
          fates.push({ path, problem: error.message });
        }
      }
      return { base: await committed(base, tree, 'Submodules, as plain folders'), fates };
    },
    async withPatch(base, patch) {
      const tree = await applyPatch(directory, base.tree, patch).catch((error: unknown) => {
        if (!(error instanceof TreeError)) throw error;
        const why = error.message.split('\n').slice(1, 6).join(' ');
        throw new RepositoryError(
          `The uncommitted work does not fit its commit (${why}). It must be a diff against that commit, and change no path that is closed to the agent.`,
        );
      });
      const names = await runGit(directory, ['diff-tree', '-r', '-z', '--name-only', base.tree, tree]);
      const paths = names.toString().split('\0').slice(0, -1);
      return { base: await committed(base, tree, "The submitter's uncommitted work"), paths };
    },
    snapshot: (commit) => takeSnapshot(directory, commit, signal),
    withhold: (base, paths) => withhold(directory, base, paths, signal),
    async close() {
      await reader.close();
      await removeFolder(directory);
    },
  };
}
