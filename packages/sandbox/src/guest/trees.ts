import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { posix } from 'node:path';
import { type Checkout, FileError, WORKSPACE } from '../interface.ts';
import { PRIVATE_GIT } from '../layout.ts';
import type { Answer } from '../wire/calls.ts';
import type { Amender } from './amender.ts';
import { EnvironmentFiles } from './environment-files.ts';
import {
  type BytePath,
  git,
  gitPaths,
  isIgnoreFile,
  onDisk,
  readPrivate,
  resetPrivateRepository,
  writeFiles,
  writeWorkspaceRepository,
} from './git.ts';
import { IgnoreFiles } from './ignore-files.ts';
import { packDifference, packNew } from './packs.ts';
import { PrivateIndex } from './private-index.ts';
import { changedPaths, presence, stage, submodules, unstage, unstageNewlyIgnored } from './staging.ts';
import { Written } from './written.ts';

/** Saves and restores the workspace through a private git directory, one operation at a time. */
export class Trees {
  private readonly environment = new EnvironmentFiles();
  private readonly index = new PrivateIndex();
  private queue: Promise<unknown> = Promise.resolve();
  private base = readPrivate('base').toString();
  /** The tree that the index holds once it has caught up, where known. */
  private indexed = this.index.sealedTree();
  /** Until a command or a write, the workspace holds just what the index does. */
  private touched = false;
  private written: Written | null = null;
  private ignoreFiles: IgnoreFiles | null = null;
  private amender: Amender | null = null;
  /** The base's files that the index lacks. They are tracked again if they come back, even where ignored. */
  private deleted: BytePath[] | null = null;
  private submodules: BytePath[] | null = null;

  touch(): void {
    this.touched = true;
  }

  checkout(base: Checkout): Promise<void> {
    return this.inTurn(async () => {
      await git(['check-ref-format', `refs/heads/${base.branch}`]).catch(() => {
        throw new FileError('invalid', `${JSON.stringify(base.branch)} is not a branch name that git allows.`);
      });
      await this.index.catchUp();
      await this.index.join();
      await this.amender?.close();
      this.amender = null;
      resetPrivateRepository(base);
      await git(['index-pack', '--stdin'], base.pack);
      this.base = (await git(['rev-parse', '--verify', `${base.commit}^{tree}`])).toString().trim();
      writeFiles(PRIVATE_GIT, { base: this.base });
      await this.reset(this.base);
      writeWorkspaceRepository(base);
      this.index.share();
      this.environment.hideFromGit();
    });
  }

  restore(tree: string, pack: Buffer): Promise<void> {
    return this.inTurn(async () => {
      this.requireCheckout();
      if (pack.length > 0) await git(['index-pack', '--stdin'], pack);
      await this.index.catchUp();
      await (this.touched || !this.indexed ? this.reset(tree) : this.switch(this.indexed, tree));
    });
  }

  save(since: string): Promise<Answer<{ tree: string; leftOut: string[] }>> {
    return this.inTurn(async () => {
      this.requireCheckout();
      const last = this.indexed;
      const filled = (this.submodules ??= await submodules()).filter(holdsFiles);
      const amended = await this.amend();
      // A background process may change a file while git reads it.
      const unreadable = amended ? [] : await this.updateIndex(filled).catch(() => this.updateIndex(filled));
      const tree = (this.indexed ??= (await git(['write-tree'])).toString().trim());
      const leftOut = [...unreadable, ...filled].slice(0, 100).map((path) => Buffer.from(path, 'latin1').toString());
      const value = { tree, leftOut };
      if (tree === since || tree === this.base) return { value };
      if (amended?.pack && since === last) return { value, payload: amended.pack };
      const few = this.index.isLarge ? await packDifference(tree, since) : null;
      const pack = few ?? (await packNew(tree, this.base, since));
      return pack.readUInt32BE(8) === 0 ? { value } : { value, payload: pack };
    });
  }

  /** Readies the workspace to be saved as an environment. */
  seal(): Promise<void> {
    return this.inTurn(async () => {
      if (!this.base) return;
      await this.index.catchUp();
      await this.environment.record();
      await this.index.join();
      if (this.index.isLarge) {
        await this.index.settle();
        if (this.indexed === this.base && existsSync(`${WORKSPACE}/.git/index`)) this.index.share();
      }
      this.index.seal(this.touched ? null : this.indexed);
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work).catch((error: unknown) => {
      if (this.base && !existsSync(`${PRIVATE_GIT}/HEAD`)) throw new Error('its record of the workspace was deleted');
      this.index.unlock();
      throw error;
    });
    this.queue = result.catch(() => undefined);
    return result;
  }

  private requireCheckout(): void {
    if (!this.base) throw new FileError('invalid', 'The sandbox has no checkout. Call checkout first.');
  }

  /** Writes the files in which two trees differ, and looks at no other. */
  private async switch(from: string, to: string): Promise<void> {
    if (from === to) return;
    this.indexed = this.deleted = this.submodules = this.written = this.ignoreFiles = null;
    await git(['read-tree', '--reset', '-u', from, to]);
    this.indexed = to;
  }

  private async reset(tree: string): Promise<void> {
    this.indexed = this.deleted = this.submodules = this.written = this.ignoreFiles = null;
    await git(['read-tree', '--reset', '-u', tree]);
    // Deleting a stray `.gitignore` brings more strays to light.
    for (let again = true; again;) {
      const others = await gitPaths(['ls-files', '-z', '--others', '--exclude-standard']);
      const strays = others.filter((path) => !this.environment.has(path));
      strays.forEach(deleteWithEmptyFolders);
      again = strays.some(isIgnoreFile);
    }
    this.indexed = tree;
  }

  /** Saves what changed without git, where the overlay shows it to be little and plain. Null otherwise. */
  private async amend(): Promise<{ pack: Buffer | null } | null> {
    const { written, indexed, ignoreFiles } = this;
    const suspects = written?.suspects();
    if (!suspects) this.written = null;
    if (!written || !suspects || !indexed) return null;
    if (suspects.length === 0) return { pack: null };
    if (!ignoreFiles || ignoreFiles.haveChanged()) return null;
    if (suspects.some((path) => this.submodules?.some((folder) => `${path}/`.startsWith(`${folder}/`)))) return null;
    // Most of the verifier's sandboxes save nothing, and would start later for loading this.
    this.amender ??= new (await import('./amender.ts')).Amender(this.base, this.environment);
    const amended = await this.amender.amend(indexed, suspects);
    if (!amended) return null;
    written.suspect([...amended.changes.keys()]);
    ignoreFiles.watchAbove(amended.changes.keys());
    this.index.defer(amended.changes);
    this.indexed = amended.tree;
    if (amended.changes.size > 0) this.deleted = null;
    return amended;
  }

  /** Has git look at every file. Gives the files and folders that it cannot read. */
  private async updateIndex(filled: BytePath[]): Promise<BytePath[]> {
    // The watch is put back only once the index has the changes.
    const earlier = this.written;
    this.written = null;
    const written = earlier ?? (await Written.watch(this.base));
    await this.index.catchUp();
    this.deleted ??=
      this.indexed === this.base
        ? []
        : await gitPaths(['diff-index', '-z', '--cached', '--name-only', '--diff-filter=D', this.base]);
    this.ignoreFiles ??= this.indexed === this.base ? new IgnoreFiles() : await IgnoreFiles.ofIndex(this.base);
    const returned = this.deleted.filter((path) => presence(path) === 'file');
    const { found, closed } = await changedPaths(this.environment, this.base);
    const changed = found.filter((path) => !filled.includes(path));
    const paths = [...changed, ...returned].map((path) => ({ path, is: presence(path) }));
    const [files = [], absent = [], unreadable = []] = ['file', 'absent', 'unreadable'].map((wanted) =>
      paths.filter(({ is }) => is === wanted).map(({ path }) => path),
    );

    if (absent.length > 0) this.ignoreFiles.forgetDeletedFolders();
    const newRules = [...files, ...absent].some(isIgnoreFile) || this.ignoreFiles.haveChanged();
    if (files.length + absent.length > 0 || newRules) this.indexed = null;
    if (absent.length + returned.length > 0) this.deleted = null;
    if (this.indexed === null && this.index.isLarge) await this.index.split();
    this.ignoreFiles.watchAbove(files);
    await unstage(absent);
    await stage(files);
    if (newRules) this.ignoreFiles = new IgnoreFiles(await unstageNewlyIgnored(this.base));
    written?.suspect(found);
    this.written = written;
    return [...closed.toSorted(), ...unreadable];
  }
}

function holdsFiles(folder: BytePath): boolean {
  try {
    return readdirSync(onDisk(folder)).length > 0;
  } catch {
    return false;
  }
}

function deleteWithEmptyFolders(path: BytePath): void {
  rmSync(onDisk(path), { recursive: true, force: true });
  try {
    for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) rmdirSync(onDisk(folder));
  } catch {
    // This folder holds something else.
  }
}
