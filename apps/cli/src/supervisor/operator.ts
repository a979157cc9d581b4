import { createPublicKey } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import type { Config } from '@warrant/config';
import { type Actor, connect, type Database, migrate } from '@warrant/db';
import { readSecretFile, writePrivateFile } from '@warrant/servers';
import { Home } from '../home.ts';
import { messageOf, warn } from '../terminal.ts';

export async function withDatabase<T>(url: string, secret: string, work: (db: Database) => Promise<T>): Promise<T> {
  const db = connect(url, secret);
  try {
    return await work(db);
  } finally {
    await db.close();
  }
}

export async function migrateDatabase(url: string): Promise<void> {
  await migrate(url).catch((error: unknown) => {
    throw new Error(`The database could not be brought up to date: ${messageOf(error)}`, { cause: error });
  });
}

/** Keeps the token on file while it works, since scripts may hold a copy. */
export async function ensureToken(db: Database, home: Home): Promise<void> {
  const kept = readSecretFile(home.token);
  if (kept && (await db.accounts.byToken(kept))) return;
  const token = await db.accounts.createToken(await db.accounts.ensureOperator(), 'Command line on the server');
  writePrivateFile(home.token, `${token}\n`);
}

/** `warrant verify` works offline, so it finds the installation's public key in the data folder. */
export async function exportPublicKey(db: Database, home: Home): Promise<void> {
  const installation = await db.installation();
  try {
    const pem = createPublicKey(installation.signingKey()).export({ type: 'spki', format: 'pem' });
    writeFileSync(home.publicKey, pem);
  } catch (error) {
    // With the wrong secret, tasks and their history can still be read, so the start goes on.
    warn(messageOf(error));
  }
}

export async function signInLink(db: Database, url: string, person?: Actor): Promise<string> {
  const code = await db.accounts.createSignInLink(person ?? (await db.accounts.ensureOperator()));
  return `${url}/sign-in?code=${encodeURIComponent(code)}`;
}

export const newSignInLink = (config: Config): Promise<string> => withInstance(config, signInLink);

/** Works on the database of an instance that is already running, which people reach at `url`. */
export async function withInstance<T>(config: Config, work: (db: Database, url: string) => Promise<T>): Promise<T> {
  const home = new Home(config.home);
  const instance = home.runningInstance();
  const databaseUrl = instance?.databaseUrl ?? config.DATABASE_URL;
  const secret = config.WARRANT_SECRET ?? readSecretFile(home.secret);
  if (databaseUrl && secret) return withDatabase(databaseUrl, secret, (db) => work(db, instance?.url ?? config.url));
  if (!instance)
    throw new Error(
      `Warrant is not running on ${home.folder}. Start it with \`warrant start\` (\`npm start\` in a clone), or set WARRANT_HOME to its folder.`,
    );
  throw new Error(`Set ${databaseUrl ? 'WARRANT_SECRET' : 'DATABASE_URL'} to the value that Warrant was started with.`);
}
