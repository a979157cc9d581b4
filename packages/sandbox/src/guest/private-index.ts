import { cpSync, rmSync, statSync } from 'node:fs';
import { WORKSPACE } from '../interface.ts';
import { PRIVATE_GIT } from '../layout.ts';
import type { Amended } from './amender.ts';
import { asInput, git, readPrivate, writeFiles } from './git.ts';

const INDEX = `${PRIVATE_GIT}/index`;
/** About 500 files. Fewer are quicker to read again than to be clever about. */
const LARGE_BYTES = 48 * 1024;
const SEAL = 'sealed';

function stamp(): string {
  const index = statSync(INDEX, { throwIfNoEntry: false });
  return `${index?.ino}:${index?.ctimeMs}`;
}

/** The file in which the private git directory remembers the workspace. */
export class PrivateIndex {
  private isSplit = false;
  private readonly deferred: Amended['changes'] = new Map();

  get isLarge(): boolean {
    return this.isSplit || (statSync(INDEX, { throwIfNoEntry: false })?.size ?? 0) >= LARGE_BYTES;
  }

  /** Changes that were saved without the index. It must `catchUp` before git next reads it. */
  defer(changes: Amended['changes']): void {
    for (const [path, entry] of changes) this.deferred.set(path, entry);
  }

  async catchUp(): Promise<void> {
    if (this.deferred.size === 0) return;
    const lines = [...this.deferred].map(([path, entry]) =>
      entry ? `${entry.mode} ${entry.oid}\t${path}` : `0 ${'0'.repeat(40)}\t${path}`,
    );
    // Removals sort first, and make room for a file where a folder was.
    await git(['update-index', '-z', '--add', '--replace', '--index-info'], asInput(lines.toSorted()));
    this.deferred.clear();
  }

  /** From here on git writes only the entries that changed, in a small file beside the large one. */
  async split(): Promise<void> {
    if (this.isSplit) return;
    await git(['update-index', '--split-index']);
    this.isSplit = true;
  }

  /** Makes it one file again, which can be copied. */
  async join(): Promise<void> {
    if (this.isSplit) await git(['update-index', '--no-split-index']);
    this.isSplit = false;
  }

  /** Git distrusts, and reads again, each file written in the same second as the index. */
  async settle(): Promise<void> {
    const nextSecond = (Math.floor(statSync(INDEX).mtimeMs / 1000) + 1) * 1000 + 20;
    await new Promise((resolve) => setTimeout(resolve, Math.min(1020, nextSecond - Date.now())));
    await git(['update-index', '-q', '--refresh', '--force-write-index']);
  }

  /** Gives the agent's own repository a copy. Git compares the index's time with its files', so the copy keeps it. */
  share(): void {
    cpSync(INDEX, `${WORKSPACE}/.git/index`, { preserveTimestamps: true });
  }

  unlock(): void {
    rmSync(`${INDEX}.lock`, { force: true });
  }

  /** Tells the sandboxes that will start from these files which tree the workspace holds exactly, if that is known. */
  seal(tree: string | null): void {
    writeFiles(PRIVATE_GIT, { [SEAL]: tree ? `${tree} ${stamp()}` : '' });
  }

  /** Null in a copy of an environment, whose files the index does not know by their inodes. */
  sealedTree(): string | null {
    const [tree, sealed] = readPrivate(SEAL).toString().split(' ');
    return tree && sealed === stamp() ? tree : null;
  }
}
