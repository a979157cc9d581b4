import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { markUsed } from './collect.ts';
import { publishFolder, removeFolder } from './folders.ts';
import { type Base, type PackSource, TreeError } from './interface.ts';
import type { ObjectReader } from './object-reader.ts';
import { isOid } from './objects.ts';
import { importPacks } from './packs.ts';
import { createGitDirectory, readerOf, runGit } from './process.ts';

function taskFolder(folder: string, task: string): string {
  if (!/^\w[\w.-]*$/.test(task)) throw new TreeError(`"${task}" is not the id of a task.`);
  return resolve(folder, 'tasks', task);
}

export const cachedTasks = (folder: string): Promise<string[]> => readdir(resolve(folder, 'tasks')).catch(() => []);

export async function forgetTrees(folder: string, tasks: string[]): Promise<void> {
  for (const cached of tasks.map((task) => taskFolder(folder, task)).filter(existsSync)) await removeFolder(cached);
}

/** A task's git directory, `tasks/TASK/COMMIT`, which borrows the objects of `bases/COMMIT` and fills on demand. */
export class TaskCache {
  readonly directory: string;
  readonly reader: ObjectReader;
  readonly #baseDirectory: string;
  readonly #base: Base;
  readonly #source: PackSource;
  readonly #present = new Set<string>();
  #turn: Promise<unknown> = Promise.resolve();

  constructor(folder: string, task: string, base: Base, source: PackSource) {
    if (!isOid(base.commit)) throw new TreeError(`"${base.commit}" is not the id of a commit.`);
    this.directory = join(taskFolder(folder, task), base.commit);
    this.reader = readerOf(this.directory);
    this.#baseDirectory = resolve(folder, 'bases', base.commit);
    this.#base = base;
    this.#source = source;
    for (const used of [taskFolder(folder, task), this.#baseDirectory]) void markUsed(used);
  }

  /** Resolves once the trees, and all that they hold, are in the directory. */
  async require(...trees: string[]): Promise<void> {
    // The base's folder appears only once it is whole.
    const wanted = trees.filter((tree) => tree !== this.#base.tree);
    if (this.#exists() && wanted.every((tree) => this.#present.has(tree))) return;
    const turn = this.#turn.then(async () => {
      if (!this.#exists()) await this.#create();
      for (const tree of wanted) await this.#fetch(tree);
    });
    this.#turn = turn.catch(() => {});
    await turn;
  }

  async close(): Promise<void> {
    await this.#turn;
    await this.reader.close();
  }

  #exists(): boolean {
    return existsSync(this.directory) && existsSync(this.#baseDirectory);
  }

  async #create(): Promise<void> {
    this.#present.clear();
    await this.reader.close();
    if (!existsSync(this.#baseDirectory)) {
      await publishFolder(this.#baseDirectory, async (draft) => {
        const [{ pack }] = await Promise.all([this.#source.snapshot(), createGitDirectory(draft)]);
        await runGit(draft, ['index-pack', '--stdin'], { input: pack });
      });
    }
    if (existsSync(this.directory)) return;
    await publishFolder(this.directory, async (draft) => {
      await createGitDirectory(draft);
      await writeFile(join(draft, 'objects/info/alternates'), `../../../../bases/${this.#base.commit}/objects\n`);
    });
  }

  async #fetch(tree: string): Promise<void> {
    // The count is read first: another process may import the tree, and raise the count, at any moment.
    const counter = join(this.directory, 'imported');
    const imported = Number(await readFile(counter, 'utf8').catch(() => 0)) || 0;
    if (await this.#holds(tree)) return;

    const packs = await this.#source.packs(imported);
    const refusals = await importPacks(this.directory, packs);
    const found = await this.#holds(tree);
    // A refused pack stays uncounted until a later one proves useful, so that asking again gives the same reason.
    if (packs.length > 0 && (found || refusals.length === 0)) {
      const draft = `${counter}.${randomUUID()}`;
      await writeFile(draft, String(imported + packs.length));
      await rename(draft, counter);
    }
    if (found) return;
    const reason = refusals.length > 0 ? `its pack was refused (${refusals.at(-1)})` : 'no usable pack holds it';
    throw new TreeError(`Tree ${tree} cannot be read: ${reason}. Go on from an earlier checkpoint.`);
  }

  async #holds(tree: string): Promise<boolean> {
    if ((await this.reader.read(tree))?.type === 'tree') this.#present.add(tree);
    return this.#present.has(tree);
  }
}
