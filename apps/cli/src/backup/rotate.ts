import { existsSync, rmSync } from 'node:fs';
import type { Config } from '@warrant/config';
import { reseal } from '@warrant/db';
import { plural } from '@warrant/protocol';
import { ensureSecretFile, readSecretFile } from '@warrant/servers';
import { Home } from '../home.ts';
import { migrateDatabase } from '../supervisor/operator.ts';
import { say, warn } from '../terminal.ts';
import { withStoppedInstance } from './database.ts';
import { replaceSecretIn, secretFileOf } from './secret-file.ts';

/** Seals the stored keys under a new secret. A secret that is kept in a file is replaced there. */
export async function rotateSecret(config: Config, given = process.env.WARRANT_NEW_SECRET?.trim()): Promise<void> {
  const home = new Home(config.home);
  if (home.runningInstance()) throw new Error(`Warrant is running on ${home.folder}. Stop it first.`);
  const named = secretFileOf(config, home);
  const old = config.WARRANT_SECRET ?? readSecretFile(named);
  if (!old || !(config.DATABASE_URL || existsSync(home.postgres)))
    throw new Error(`${home.folder} holds no installation. Set WARRANT_HOME, or DATABASE_URL and WARRANT_SECRET.`);
  const file = !process.env.WARRANT_SECRET?.trim() && readSecretFile(named) === old ? named : null;
  if (given && (given.length < 32 || given === old))
    throw new Error('WARRANT_NEW_SECRET must be at least 32 characters, and not the present secret.');
  // On disk before the database changes, so that a rotation which was interrupted can be run again.
  const pending = `${named}.next`;
  const newSecret = (): string => {
    if (given) return given;
    if (file) return ensureSecretFile(pending);
    throw new Error('The secret comes from WARRANT_SECRET, so give its successor in WARRANT_NEW_SECRET.');
  };

  await withStoppedInstance(config, home, async (url) => {
    const secret = newSecret();
    await migrateDatabase(url);
    const { moved, unreadable } = await reseal(url, old, secret);
    const copy = file && replaceSecretIn(file, secret);
    rmSync(pending, { force: true });
    say(`Sealed ${plural(moved, 'stored key')} under the new secret.`, 'good');
    if (unreadable > 0) warn(`Left as they were, since the old secret does not open them: ${unreadable}.`);
    if (copy) say(`It is in ${file}. The old one is in ${copy}: delete that once no backup needs it.`);
    say(`Start every web process and worker with ${copy ? 'it' : 'it in WARRANT_SECRET'}. People sign in again.`);
  });
}
