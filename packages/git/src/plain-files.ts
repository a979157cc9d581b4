import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { publishFolder } from './folders.ts';
import { writeObject, writeRootCommit } from './objects.ts';
import { createGitDirectory, readerOf } from './process.ts';
import type { TreeEdit } from './interface.ts';
import { TreeObjects } from './tree-objects.ts';

/** Commits files that are held in memory, to the same commit on any machine, and returns a repository under `parent`. */
export async function commitFiles(files: TreeEdit[], parent: string): Promise<string> {
  const directory = join(parent, createHash('sha256').update(JSON.stringify(files)).digest('hex').slice(0, 32));
  if (existsSync(directory)) return directory;
  await mkdir(parent, { recursive: true });
  await publishFolder(directory, async (draft) => {
    await createGitDirectory(draft);
    const reader = readerOf(draft);
    try {
      const empty = await writeObject(draft, 'tree', Buffer.alloc(0));
      const commit = await writeRootCommit(draft, await new TreeObjects(draft, reader).derive(empty, files), 'Start');
      await mkdir(join(draft, 'refs/heads'));
      await writeFile(join(draft, 'refs/heads/main'), `${commit}\n`);
      await writeFile(join(draft, 'HEAD'), 'ref: refs/heads/main\n');
    } finally {
      await reader.close();
    }
  });
  return directory;
}
