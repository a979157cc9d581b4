import { existsSync, lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import {
  decodePath,
  encodePath,
  idOf,
  ObjectReader,
  type PackedObject,
  packOf,
  type TreeEdit,
  type TreeEntry,
  TreeObjects,
} from '@warrant/git/plumbing';
import { PRIVATE_GIT } from '../layout.ts';
import type { EnvironmentFiles } from './environment-files.ts';
import { type BytePath, gitListing, NO_INDEX, onDisk, startGit } from './git.ts';
import { presence } from './staging.ts';
import { stampOf } from './written.ts';

/** Past these, git is the quicker, and it does not keep the guest from its other calls. */
const MOST_FILES = 2000;
const MOST_BYTES = 16 * 1024 * 1024;
/** Such a file may change what is ignored, or be one that git refuses, as it does a link named `.gitmodules`. */
const GITS_OWN = /(^|\/)(\.git[^/]*|gi[^/]*~\d+)$/i;

type IndexEntry = Pick<TreeEntry, 'mode' | 'oid'>;

export interface Amended {
  tree: string;
  pack: Buffer | null;
  /** Null for a file that is gone. */
  changes: Map<BytePath, IndexEntry | null>;
}

/** This change needs git and its index. */
class Unusual extends Error {}

const asText = (path: BytePath): string => decodePath(Buffer.from(path, 'latin1'));
const asBytes = (path: string): BytePath => encodePath(path).toString('latin1');

function modeOf(stats: Stats): TreeEntry['mode'] {
  if (stats.isSymbolicLink()) return '120000';
  return stats.mode & 0o100 ? '100755' : '100644';
}

/** In the workspace's own `.git`, or in a folder that holds another. */
function isInRepository(path: BytePath): boolean {
  const names = path.split('/');
  return names.some((name, at) => name === '.git' || existsSync(onDisk(`${names.slice(0, at + 1).join('/')}/.git`)));
}

/**
 * Makes the next tree from the last one and a few paths. Each git command reads the whole index, so this does without
 * one: its cost follows the change, and not the repository's size.
 */
export class Amender {
  private readonly reader = new ObjectReader(() => startGit(['cat-file', '--batch']));
  private readonly written = new Map<string, PackedObject>();
  private readonly objects = new TreeObjects(PRIVATE_GIT, this.reader, (oid, object) => this.written.set(oid, object));
  /** Files that were last read with these stamps and contents. A new folder is a suspect for ever, and its files need not be. */
  private read = new Map<BytePath, string>();

  constructor(
    private readonly base: string,
    private readonly environment: EnvironmentFiles,
  ) {}

  /** `tree` with all that changed at or under the suspects. Null where git must do it, which also explains any fault. */
  async amend(tree: string, suspects: BytePath[]): Promise<Amended | null> {
    try {
      const edits = await this.editsAmong(tree, await this.candidates(tree, suspects));
      const amended = await this.objects.derive(tree, edits);
      const changes: Amended['changes'] = new Map();
      for (const { path } of edits) changes.set(asBytes(path), await this.objects.find(amended, path));
      return { tree: amended, changes, pack: amended === tree ? null : packOf([...this.written.values()]) };
    } catch {
      return null;
    } finally {
      this.written.clear();
    }
  }

  close(): Promise<void> {
    return this.reader.close();
  }

  /** The files of the tree and of the base, whatever is ignored, and the others that are not. */
  private async candidates(tree: string, suspects: BytePath[]): Promise<Set<BytePath>> {
    const files = new Set<BytePath>();
    const add = (path: BytePath): void => {
      if (files.add(path).size > MOST_FILES || path.endsWith('/')) throw new Unusual();
    };
    for (const suspect of suspects)
      for (const source of new Set([tree, this.base]))
        for await (const { path } of this.objects.entriesAt(source, asText(suspect))) add(asBytes(path));

    const open = suspects.filter((path) => {
      if (presence(path) !== 'absent') return !files.has(path) && !this.environment.has(path);
      return existsSync(onDisk(`${path}/`)) && !this.environment.has(`${path}/`);
    });
    if (open.length === 0) return files;
    // With no index, git takes a tracked folder that has gained a `.git` for another repository, and keeps out of it.
    if (open.some(isInRepository)) throw new Unusual();
    const listing = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--exclude-standard', '--'];
    const { paths, closed } = await gitListing([...listing, ...open.map(asText)], NO_INDEX);
    if (closed.length > 0) throw new Unusual();
    for (const path of paths) if (!this.environment.has(path)) add(path);
    return files;
  }

  private async editsAmong(tree: string, files: Set<BytePath>): Promise<TreeEdit[]> {
    const edits: TreeEdit[] = [];
    const read: typeof this.read = new Map();
    let bytes = 0;
    for (const file of files) {
      const path = asText(file);
      const saved = await this.objects.find(tree, path);
      const is = presence(file);
      if (is === 'unreadable' || saved?.mode === '160000') throw new Unusual();
      if (is === 'absent') {
        if (saved) edits.push({ path, content: null });
        continue;
      }
      const stats = lstatSync(onDisk(file));
      const stamp = stampOf(stats);
      const stamped = ({ mode, oid }: IndexEntry): string => `${stamp} ${mode} ${oid}`;
      if (stamp && saved && this.read.get(file) === stamped(saved)) {
        read.set(file, stamped(saved));
        continue;
      }
      if ((bytes += stats.size) > MOST_BYTES) throw new Unusual();
      const mode = modeOf(stats);
      const content = mode === '120000' ? readlinkSync(onDisk(file), 'buffer') : readFileSync(onDisk(file));
      const oid = idOf('blob', content);
      if (stamp) read.set(file, stamped({ mode, oid }));
      if (saved?.oid !== oid || saved.mode !== mode) edits.push({ path, mode, content });
    }
    if (edits.some(({ path }) => GITS_OWN.test(path))) throw new Unusual();
    this.read = read;
    return edits;
  }
}
