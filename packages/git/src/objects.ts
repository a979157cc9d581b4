import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { deflate } from 'node:zlib';

export type ObjectType = 'blob' | 'tree' | 'commit';

export function isOid(text: string): boolean {
  return /^[\da-f]{40}$/.test(text);
}

const headOf = (type: ObjectType, content: Uint8Array): Buffer => Buffer.from(`${type} ${content.length}\0`);

export const idOf = (type: ObjectType, content: Uint8Array): string =>
  createHash('sha1').update(headOf(type, content)).update(content).digest('hex');

/** Writes a loose object, which spares a process for each file and folder of a derived tree. */
export async function writeObject(directory: string, type: ObjectType, content: Uint8Array): Promise<string> {
  const oid = idOf(type, content);
  const path = join(directory, 'objects', oid.slice(0, 2), oid.slice(2));
  if (existsSync(path)) return oid;
  const draft = join(dirname(path), `tmp_obj_${randomUUID()}`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, await promisify(deflate)(Buffer.concat([headOf(type, content), content]), { level: 1 }));
  await rename(draft, path);
  return oid;
}

/** A commit whose id depends on nothing but the tree, the message and the parents. */
export function writeCommit(directory: string, tree: string, message: string, parents: string[] = []): Promise<string> {
  const author = 'Warrant <warrant@localhost> 0 +0000';
  const text = `tree ${tree}\n${parents.map((parent) => `parent ${parent}\n`).join('')}author ${author}\ncommitter ${author}\n\n${message}\n`;
  return writeObject(directory, 'commit', Buffer.from(text));
}

export const writeRootCommit = (directory: string, tree: string, message: string): Promise<string> =>
  writeCommit(directory, tree, message);
