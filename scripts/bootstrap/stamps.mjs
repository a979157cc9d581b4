// @ts-check
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * @typedef {object} Target
 * @property {string} doing What to tell the person who waits.
 * @property {string} output The path that it makes.
 * @property {() => string[]} inputs The files that it is known to read.
 * @property {() => Promise<string[] | void>} make Returns any other files that it read.
 */

/** A file system's clock may be this coarse, so a file as young as this can change again and keep its times. */
const SETTLED_MS = 2000;

/** Remembers what each target was made from, by content. Paths are relative to `root`. */
export class Stamps {
  /** @param {string} root */
  constructor(root) {
    this.root = root;
    this.folder = join(root, 'node_modules', '.cache', 'warrant');
  }

  /**
   * @param {string} name
   * @param {Target} target
   */
  isFresh(name, target) {
    try {
      const { read, digest } = JSON.parse(readFileSync(join(this.folder, name), 'utf8'));
      return existsSync(join(this.root, target.output)) && this.#matches(name, [...target.inputs(), ...read], digest);
    } catch {
      return false;
    }
  }

  /**
   * A target that fails, or whose files change while it is made, stays stale.
   * @param {string} name
   * @param {Target} target
   */
  async make(name, target) {
    rmSync(join(this.folder, name), { force: true });
    const startedAt = Date.now();
    const before = this.#digest(target.inputs());
    const read = (await target.make()) ?? [];
    const inputs = target.inputs();
    const edited = read.some((path) => {
      const at = Math.floor(statSync(join(this.root, path)).mtimeMs);
      return at > startedAt && at <= Date.now();
    });
    if (edited || this.#digest(inputs) !== before) return;
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(join(this.folder, name), JSON.stringify({ read, digest: this.#digest([...inputs, ...read]) }));
  }

  /**
   * Every command asks this, so the files are read only if their sizes or times differ from the last time that they matched.
   * @param {string} name
   * @param {string[]} paths
   * @param {string} digest
   */
  #matches(name, paths, digest) {
    const memo = join(this.folder, `${name}.matched`);
    const settledBy = Date.now() - SETTLED_MS;
    const stats = paths.map((path) => statSync(`${this.root}/${path}`));
    const seen = [digest, ...stats.map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`)].join('\n');
    if (existsSync(memo) && readFileSync(memo, 'utf8') === seen) return true;
    if (this.#digest(paths) !== digest) return false;
    try {
      if (stats.every(({ ctimeMs }) => ctimeMs < settledBy)) writeFileSync(memo, seen);
    } catch {
      // A checkout that cannot be written is only slower.
    }
    return true;
  }

  /** @param {string[]} paths */
  #digest(paths) {
    const hash = createHash('sha256');
    for (const path of paths.toSorted()) {
      const content = readFileSync(join(this.root, path));
      hash.update(`${path}\0${content.length}\0`).update(content);
    }
    return hash.digest('hex');
  }
}
