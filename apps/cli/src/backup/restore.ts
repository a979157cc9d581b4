import { createReadStream, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Config } from '@warrant/config';
import { loadDatabase, migrate, migrationsOf } from '@warrant/db';
import { readSecretFile, writePrivateFile } from '@warrant/servers';
import { Home } from '../home.ts';
import { makeHome } from '../supervisor/claim.ts';
import { say } from '../terminal.ts';
import { withStoppedInstance } from './database.ts';
import { type Backup, type Keys, readBackup } from './format.ts';
import { replaceSecretIn, secretFileOf } from './secret-file.ts';

/** The secret that the restored installation will run with, and how to put it in its place. */
function settleSecret(keys: Keys, config: Config, home: Home, replace: boolean): { secret: string; keep: () => void } {
  const file = secretFileOf(config, home);
  const present = config.WARRANT_SECRET ?? readSecretFile(file);
  const secret = keys.secret ?? present;
  if (!secret) throw new Error('The backup holds no keys. Set WARRANT_SECRET to the secret that it was made under.');
  if (secret === present) return { secret, keep: () => {} };
  if (!present) return { secret, keep: () => writePrivateFile(file, `${secret}\n`) };

  const keep = (): void => {
    if (process.env.WARRANT_SECRET?.trim()) {
      throw new Error(
        "WARRANT_SECRET is not the backup's secret. Unset it, or set it to the one in the backup's keys.json.",
      );
    }
    if (!replace)
      throw new Error(`${file} holds another secret than the backup's. To replace it, add --replace-secret.`);
    replaceSecretIn(file, secret);
  };
  // A database that is in use is the graver objection, so this one waits until that has been looked at.
  return { secret, keep };
}

/** Fills an empty database and the data folder, and brings them up to this release. */
export async function restoreFrom(input: Readable, config: Config, replaceSecret = false): Promise<Backup['manifest']> {
  const home = new Home(config.home);
  const { manifest, keys, parts } = await readBackup(input);
  await migrationsOf(manifest);
  const { secret, keep } = settleSecret(keys, config, home, replaceSecret);
  const beforeCommit = (): void => {
    makeHome(home);
    keep();
    if (keys.token && !existsSync(home.token)) writePrivateFile(home.token, `${keys.token}\n`);
    // They count packs that the restored database may never have had.
    rmSync(join(home.folder, 'trees'), { recursive: true, force: true });
  };
  await withStoppedInstance(config, home, async (url) => {
    await loadDatabase(url, { outline: manifest, parts, secret, beforeCommit });
    await migrate(url);
  });
  return manifest;
}

/** `file` may be `-`, for standard input. */
export async function restore(file: string, replaceSecret: boolean, config: Config): Promise<void> {
  const input = file === '-' ? process.stdin : createReadStream(file);
  const { release, createdAt } = await restoreFrom(input, config, replaceSecret);
  say(`Restored the backup of ${createdAt}, made by Warrant ${release}.`, 'good');
  say('Start Warrant, and unfinished tasks go on from where they were then. People sign in again.');
}
