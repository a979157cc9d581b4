import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { type BytePath, gitPaths, onDisk } from './git.ts';
import { addedTo } from './staging.ts';

/** Git follows no link to a `.gitignore`, and passes over one that it cannot read. */
function rulesIn(folder: BytePath): string {
  const file = onDisk(`${folder}.gitignore`);
  try {
    return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'latin1') : '';
  } catch {
    return '';
  }
}

/**
 * The `.gitignore` of each folder above a file that was saved. One that ignores itself is in no listing of changes, so
 * only a look at it shows that it has come.
 */
export class IgnoreFiles {
  /** By folder, which is empty for the root and otherwise ends in a slash. */
  private readonly rules = new Map<BytePath, string>();

  constructor(files: BytePath[] = []) {
    this.watchAbove(files);
  }

  /** For the files that the index adds to the base. Rules that the index lacks may have come since, and count as new. */
  static async ofIndex(base: string): Promise<IgnoreFiles> {
    const watch = new IgnoreFiles(await addedTo(base));
    const folders = [...watch.rules].filter(([, rules]) => rules).map(([folder]) => folder);
    if (folders.length === 0) return watch;
    const indexed = new Set(await gitPaths(['ls-files', '-z', '--cached', '--', '*.gitignore']));
    for (const folder of folders) if (!indexed.has(`${folder}.gitignore`)) watch.rules.set(folder, '');
    return watch;
  }

  watchAbove(files: Iterable<BytePath>): void {
    for (const file of files) {
      let folder = '';
      for (const name of file.split('/')) {
        if (!this.rules.has(folder)) this.rules.set(folder, rulesIn(folder));
        folder += `${name}/`;
      }
    }
  }

  forgetDeletedFolders(): void {
    for (const folder of this.rules.keys()) if (!existsSync(onDisk(folder))) this.rules.delete(folder);
  }

  haveChanged(): boolean {
    return [...this.rules].some(([folder, rules]) => rules !== rulesIn(folder));
  }
}
