import { FileError } from '../interface.ts';
import { MAX_PACK_BYTES } from '../wire/calls.ts';
import { git, gitPaths, NO_INDEX } from './git.ts';

const FEW_OBJECTS = 200;
const SMALL_PACK_BYTES = 1024 * 1024;

const lines = (names: string[]): Buffer => Buffer.from(names.map((name) => `${name}\n`).join(''));

function packWithout(tree: string, known: string[]): Promise<Buffer> {
  return git(
    ['pack-objects', '-q', '--revs', '--stdout'],
    lines([tree, ...known.map((other) => `^${other}`)]),
    MAX_PACK_BYTES,
  );
}

/** The objects of `tree` that neither of the others has. Git reads all three trees whole to find them. */
export function packNew(tree: string, base: string, since: string): Promise<Buffer> {
  return packWithout(tree, [base, since]).catch((error: unknown) => {
    const sinceIsUnknown = error instanceof FileError && error.code === 'invalid';
    if (sinceIsUnknown) return packWithout(tree, [base]);
    throw error;
  });
}

/** The objects at the paths where two trees differ, known or not. Null unless they are few and small. */
export async function packDifference(tree: string, since: string): Promise<Buffer | null> {
  try {
    const listing = await gitPaths(['diff-tree', '-z', '-r', '-t', '--raw', '--no-renames', since, tree], NO_INDEX);
    const kept = listing
      .filter((_, at) => at % 2 === 0)
      .flatMap((change) => /^:\d+ (?:040000|100644|100755|120000) [\da-f]+ ([\da-f]+) /.exec(change)?.[1] ?? []);
    const objects = [...new Set([tree, ...kept])];
    if (objects.length > FEW_OBJECTS) return null;
    return await git(['pack-objects', '-q', '--stdout'], lines(objects), SMALL_PACK_BYTES);
  } catch (error) {
    if (error instanceof FileError) return null;
    throw error;
  }
}
