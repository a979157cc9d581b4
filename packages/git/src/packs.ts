import { randomUUID } from 'node:crypto';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { saysDiskIsFull } from './disk-full.ts';
import { removeFolder } from './folders.ts';
import { isOid } from './objects.ts';
import { isIntact, joinPacks } from './pack-format.ts';
import { GitFailure, runGit } from './process.ts';

/** Odd but harmless, and inherited from real repositories whenever a folder that holds them is saved again. */
const TOLERATED = ['zeroPaddedFilemode', 'badFilemode', 'gitmodulesParse'].map((id) => `${id}=ignore`).join(',');

/**
 * Imports untrusted packs, in order, and gives the reasons for those that it refused.
 *
 * `unpack-objects --strict` refuses `.git` and `..` entries, and writes a tree only after all that it points to,
 * so a tree that is present is whole.
 */
export async function importPacks(directory: string, packs: Buffer[]): Promise<string[]> {
  const intact = packs.filter(isIntact);
  const refusals = await unpack(directory, intact);
  return intact.length < packs.length ? ['a pack is damaged', ...refusals] : refusals;
}

async function unpack(directory: string, packs: Buffer[]): Promise<string[]> {
  if (packs.length === 0) return [];
  try {
    const input = packs.length === 1 ? packs[0] : await withoutRepeats(directory, joinPacks(packs));
    await runGit(directory, ['unpack-objects', '-q', `--strict=${TOLERATED}`], { input });
    return [];
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    // Trouble with the disk is no verdict on the pack, which must be tried again.
    const unwritable = /quota|unable to (create|write)|insufficient permission|not a git repository/;
    if (saysDiskIsFull(error.message) || unwritable.test(error.message)) throw error;
    if (packs.length === 1) return [error.message.split('\n', 1).join()];
    // One bad pack must not take the other checkpoints with it.
    const half = packs.length >> 1;
    return [...(await unpack(directory, packs.slice(0, half))), ...(await unpack(directory, packs.slice(half)))];
  }
}

/** Strict unpacking refuses a tree that comes twice, as it does when work is undone and redone. */
async function withoutRepeats(directory: string, pack: Buffer): Promise<Buffer> {
  const quarantine = join(directory, `incoming.${randomUUID()}`);
  const env = { GIT_OBJECT_DIRECTORY: quarantine };
  try {
    await mkdir(join(quarantine, 'info'), { recursive: true });
    await writeFile(join(quarantine, 'info/alternates'), '../objects\n');
    await runGit(directory, ['unpack-objects', '-q'], { env, input: pack });
    const oids = (await readdir(quarantine, { recursive: true })).map((name) => name.replace('/', '')).filter(isOid);
    const input = oids.map((oid) => `${oid}\n`).join('');
    return await runGit(directory, ['pack-objects', '--stdout', '--quiet', '--window=0'], { env, input });
  } finally {
    await removeFolder(quarantine);
  }
}
