import { posix } from 'node:path';
import { type Files, folderOf, isInside, within } from '@warrant/runners';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';

/** Projects here belong to others, or are material for tests and docs. */
const MATERIAL =
  /(^|\/)(node_modules|vendor|third[-_]party|site-packages|\.[^/]+|(__)?fixtures?(__)?|testdata|examples?|samples?|templates?|demos?|playgrounds?|docs?|dist|target|(tests?|__tests?__|e2e|src\/it)\/[^/]+)\//;

const PARSERS: Record<string, (text: string) => unknown> = { '.json': JSON.parse, '.yaml': parseYaml };

export const Table = z.record(z.string(), z.unknown());
export const Strings = z.array(z.string()).catch([]);

/** A repository's files. The root is the empty folder. */
export class Tree {
  readonly paths: string[];
  readonly #existing: Set<string>;

  constructor(private readonly files: Files) {
    this.paths = files.paths.toSorted();
    this.#existing = new Set(files.paths);
  }

  has(folder: string, name: string): boolean {
    return this.#existing.has(within(folder, name));
  }

  /** The paths of those of the names that the folder holds. */
  present(folder: string, ...names: string[]): string[] {
    return names.filter((name) => this.has(folder, name)).map((name) => within(folder, name));
  }

  /** Every folder that holds the file, outer ones first. */
  foldersWith(name: string): string[] {
    return this.paths
      .filter((path) => posix.basename(path) === name)
      .map(folderOf)
      .sort();
  }

  /** Empty for a file that is missing. Windows' shells write UTF-16, which pip reads. */
  async text(folder: string, name: string): Promise<string> {
    const bytes = this.has(folder, name) ? await this.files.read(within(folder, name)) : null;
    return bytes?.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8').replace(/^\uFEFF/, '') ?? '';
  }

  /** JSON, YAML or TOML. Empty for a file that is missing or malformed: mending it may be the task. */
  async table(folder: string, name: string): Promise<Record<string, unknown>> {
    const text = await this.text(folder, name);
    try {
      return Table.parse((PARSERS[posix.extname(name)] ?? parseToml)(text));
    } catch {
      return {};
    }
  }
}

export function isOwn(folder: string): boolean {
  return !MATERIAL.test(`${folder}/`);
}

export function relative(folder: string, path: string): string {
  return posix.relative(`/${folder}`, `/${path}`) || '.';
}

export function outermost(folders: string[]): string[] {
  return folders.filter((folder) => !folders.some((other) => other !== folder && isInside(other, folder)));
}
