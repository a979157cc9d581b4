import { type FileMode, type TreeEdit, type TreeEntry, TreeError } from './interface.ts';
import type { ObjectReader } from './object-reader.ts';
import { isOid, writeObject } from './objects.ts';
import type { PackedObject } from './pack-format.ts';
import { checkPath, decodePath, encodePath } from './paths.ts';

const FOLDER = '40000';
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
const CACHED_FOLDERS = 5000;

type Folder = ReadonlyMap<string, { mode: FileMode | typeof FOLDER; oid: string }>;

/** Old repositories hold modes such as 100664, which git reads by their type and executable bit. */
export function fileMode(octal: string): FileMode {
  if (octal === '120000' || octal === '160000') return octal;
  return parseInt(octal, 8) & 0o100 ? '100755' : '100644';
}

/** Walks and rewrites trees one folder at a time, so that the cost follows the paths and not the repository's size. */
export class TreeObjects {
  readonly #directory: string;
  readonly #reader: ObjectReader;
  readonly #folders = new Map<string, Folder>();
  readonly #onWrite: ((oid: string, object: PackedObject) => void) | undefined;

  /** `onWrite` hears of each object that a derived tree is given, whether or not the directory had it. */
  constructor(directory: string, reader: ObjectReader, onWrite?: (oid: string, object: PackedObject) => void) {
    this.#onWrite = onWrite;
    this.#directory = directory;
    this.#reader = reader;
  }

  async content(oid: string, type: 'blob' | 'tree' = 'blob'): Promise<Buffer> {
    const object = await this.#reader.read(oid);
    if (object?.type !== type) throw new TreeError(`The task's trees hold no ${type} ${oid}.`);
    return object.content;
  }

  async find(tree: string, path: string): Promise<TreeEntry | null> {
    const entry = await this.#entryAt(tree, path);
    return entry === undefined || entry.mode === FOLDER ? null : { path, mode: entry.mode, oid: entry.oid };
  }

  /** The file at the path, or every file under it. */
  async *entriesAt(tree: string, path: string): AsyncGenerator<TreeEntry> {
    const entry = await this.#entryAt(tree, path);
    if (entry === undefined) return;
    if (entry.mode !== FOLDER) return yield { path, mode: entry.mode, oid: entry.oid };
    for (const name of (await this.#folder(entry.oid)).keys()) yield* this.entriesAt(tree, `${path}/${name}`);
  }

  /** Of two edits to one path the later wins. A file takes the place of a folder in its way, and the reverse. */
  async derive(tree: string, edits: TreeEdit[]): Promise<string> {
    for (const edit of edits) checkPath(edit.path);
    return edits.length === 0 ? tree : this.#rewrite(tree, edits);
  }

  async #rewrite(tree: string, edits: TreeEdit[]): Promise<string> {
    const entries = new Map(await this.#folder(tree));
    const deeper = new Map<string, TreeEdit[]>();
    for (const edit of edits) {
      const [name = '', ...rest] = edit.path.split('/');
      const old = entries.get(name);
      if (rest.length > 0) {
        if (!deeper.has(name)) deeper.set(name, []);
        deeper.get(name)?.push({ ...edit, path: rest.join('/') });
      } else if ('oid' in edit) {
        if (!isOid(edit.oid)) throw new TreeError(`"${edit.oid}" is not the id of a git object.`);
        entries.set(name, { mode: edit.mode, oid: edit.oid });
      } else if (edit.content !== null) {
        const kept = old === undefined || old.mode === FOLDER || old.mode === '160000' ? '100644' : old.mode;
        entries.set(name, { mode: edit.mode ?? kept, oid: await this.#write('blob', edit.content) });
      } else if (old?.mode !== FOLDER) {
        entries.delete(name);
      }
    }
    for (const [name, inside] of deeper) {
      const old = entries.get(name);
      const oid = await this.#rewrite(old?.mode === FOLDER ? old.oid : EMPTY_TREE, inside);
      if (oid !== EMPTY_TREE) entries.set(name, { mode: FOLDER, oid });
      else if (old?.mode === FOLDER) entries.delete(name);
    }
    const oid = await this.#write('tree', formatFolder(entries));
    this.#remember(oid, entries);
    return oid;
  }

  async #write(type: 'blob' | 'tree', content: Uint8Array): Promise<string> {
    const oid = await writeObject(this.#directory, type, content);
    this.#onWrite?.(oid, { type, content });
    return oid;
  }

  async #entryAt(tree: string, path: string): Promise<ReturnType<Folder['get']>> {
    let entry: ReturnType<Folder['get']> = { mode: FOLDER, oid: tree };
    for (const name of path.split('/')) {
      if (entry?.mode !== FOLDER) return undefined;
      entry = (await this.#folder(entry.oid)).get(name);
    }
    return entry;
  }

  async #folder(oid: string): Promise<Folder> {
    return this.#folders.get(oid) ?? this.#remember(oid, parseFolder(await this.content(oid, 'tree')));
  }

  #remember(oid: string, folder: Folder): Folder {
    if (this.#folders.size >= CACHED_FOLDERS) this.#folders.clear();
    this.#folders.set(oid, folder);
    return folder;
  }
}

function parseFolder(content: Buffer): Folder {
  const entries = new Map<string, NonNullable<ReturnType<Folder['get']>>>();
  for (let at = 0; at < content.length;) {
    const space = content.indexOf(' ', at);
    const end = content.indexOf(0, space);
    if (space < 0 || end < 0) throw new TreeError('A tree object is malformed. Run `git fsck` in the repository.');
    const mode = content.toString('latin1', at, space).replace(/^0+/, '');
    at = end + 21;
    entries.set(decodePath(content.subarray(space + 1, end)), {
      mode: mode === FOLDER ? FOLDER : fileMode(mode),
      oid: content.toString('hex', end + 1, at),
    });
  }
  return entries;
}

/** Git orders entries by their bytes, as if a folder's name ended in a slash. */
function formatFolder(entries: Folder): Buffer {
  const rows = Array.from(entries, ([name, { mode, oid }]) => ({
    key: encodePath(mode === FOLDER ? `${name}/` : name),
    bytes: Buffer.concat([encodePath(`${mode} ${name}\0`), Buffer.from(oid, 'hex')]),
  }));
  return Buffer.concat(rows.toSorted((a, b) => Buffer.compare(a.key, b.key)).map((row) => row.bytes));
}
