import { existsSync, lstatSync, readdirSync, statfsSync, type Stats } from 'node:fs';
import { WORKSPACE } from '../interface.ts';
import { WRITTEN } from '../layout.ts';
import { type BytePath, gitPaths, isIgnoreFile, onDisk } from './git.ts';

/** They must fit on a command line, and many more are no quicker than looking at every file. */
const MOST_SUSPECTS = 200;
/** The stamp of a folder whose changes show in its entries. */
const FOLDER = 'folder';

const FILE_SYSTEMS = { overlay: 0x794c7630, plan9: 0x01021997 };

/** A runtime with a kernel of its own, such as gVisor with its 9P mounts, may keep writes from the upper folder. */
const showsEveryWrite = (): boolean =>
  existsSync(WRITTEN) &&
  statfsSync(WORKSPACE).type === FILE_SYSTEMS.overlay &&
  statfsSync(WRITTEN).type !== FILE_SYSTEMS.plan9;

const inodeOf = (folder: BytePath): number | undefined => lstatSync(onDisk(folder), { throwIfNoEntry: false })?.ino;
const isText = (path: BytePath): boolean => !Buffer.from(path, 'latin1').toString().includes('\uFFFD');

/** Null while the file could change again within one tick of the clock, which on some file systems is a second. */
export function stampOf({ ino, size, ctimeMs }: Stats): string | null {
  const settledMs = ctimeMs % 1000 === 0 ? 2000 : 50;
  return Date.now() - ctimeMs > settledMs ? `${ino} ${size} ${ctimeMs}` : null;
}

/**
 * Narrows the search for changes. An overlay's upper folder has an entry for each file that was
 * written or deleted, by whatever means. All else comes from layers that never change.
 */
export class Written {
  /** What the upper folder held at the last look. A null stamp makes a suspect at the next. */
  private stamps = new Map<BytePath, string | null>();

  /** `folders` has the inode of each folder of the base. Another folder in its place shows other files of the layers. */
  private constructor(private readonly folders: Map<BytePath, number | undefined>) {}

  /** Call it before git looks at every file. Null where the workspace is no overlay, or has closed folders. */
  static async watch(base: string): Promise<Written | null> {
    if (!showsEveryWrite()) return null;
    const folders = await gitPaths(['ls-tree', '-r', '-d', '-z', '--name-only', base]);
    try {
      const written = new Written(new Map(folders.map((folder) => [folder, inodeOf(folder)])));
      written.stamps = written.look();
      return written;
    } catch {
      return null;
    }
  }

  /** The files and folders that hold every change since the last call. Null if git must look at every file. */
  suspects(): BytePath[] | null {
    const before = this.stamps;
    try {
      this.stamps = this.look();
    } catch {
      return null;
    }
    const paths = [...new Set([...before.keys(), ...this.stamps.keys()])].filter((path) => {
      const stamp = this.stamps.get(path);
      return stamp === null || stamp !== (before.has(path) ? before.get(path) : FOLDER);
    });
    const newRules = paths.some(isIgnoreFile);
    return newRules || paths.length > MOST_SUSPECTS || !paths.every(isText) ? null : paths;
  }

  /** For paths that git found: a background process may have made them since the last look, and delete them before the next. */
  suspect(paths: BytePath[]): void {
    for (const path of paths) this.stamps.set(path, null);
  }

  private look(folder = '', stamps = new Map<BytePath, string | null>()): Map<BytePath, string | null> {
    const inUpper = (path: BytePath): Buffer => Buffer.from(`${WRITTEN}/${path}`, 'latin1');
    for (const name of readdirSync(inUpper(folder), 'latin1')) {
      const path = folder + name;
      if (path === '.git') continue;
      const stats = lstatSync(inUpper(path));
      const inode = this.folders.get(path);
      if (!stats.isDirectory()) stamps.set(path, stampOf(stats));
      else if (inode === undefined || inode !== inodeOf(path)) stamps.set(path, null);
      else this.look(`${path}/`, stamps.set(path, FOLDER));
    }
    return stamps;
  }
}
