import { posix } from 'node:path';
import type { Base } from './interface.ts';
import { writeRootCommit } from './objects.ts';
import { decodePath } from './paths.ts';
import { readerOf, runGit } from './process.ts';
import { TreeObjects } from './tree-objects.ts';

export async function withhold(directory: string, base: Base, paths: string[], signal?: AbortSignal): Promise<Base> {
  const closed = new Set(paths.map((path) => posix.normalize(path).replace(/^\/|\/$/g, '')));
  const isClosed = (path: string): boolean => closed.has(path) || (path !== '.' && isClosed(posix.dirname(path)));
  const listing = await runGit(directory, ['ls-tree', '-r', '-z', '--name-only', '--end-of-options', base.tree], {
    signal,
  });
  const edits = listing
    .toString('latin1')
    .split('\0')
    .slice(0, -1)
    .map((name) => ({ path: decodePath(Buffer.from(name, 'latin1')), content: null }))
    .filter(({ path }) => isClosed(path));

  const reader = readerOf(directory);
  try {
    const tree = await new TreeObjects(directory, reader).derive(base.tree, edits);
    const commit = await writeRootCommit(
      directory,
      tree,
      `${base.commit} without the paths that are closed to reading`,
    );
    return { commit, tree, branch: base.branch };
  } finally {
    await reader.close();
  }
}
