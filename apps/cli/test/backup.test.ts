import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { readConfig, shippedPath } from '@warrant/config';
import { connect, migrate } from '@warrant/db';
import { Submission } from '@warrant/protocol';
import { fuzzing, mangledBytes } from '@warrant/testing/fuzz';
import { testServers } from '@warrant/testing/servers';
import fc from 'fast-check';
import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SEALED_COLUMNS } from '../../../packages/db/src/reseal.ts';
import { Damaged, readArchive, writeArchive } from '../src/backup/archive.ts';
import { backup, backUpTo } from '../src/backup/backup.ts';
import { restoreFrom } from '../src/backup/restore.ts';
import { rotateSecret } from '../src/backup/rotate.ts';

const SECRET = 's'.repeat(32);
const scratch = mkdtempSync(join(tmpdir(), 'warrant-backup-'));
const file = join(scratch, 'a backup.tar.gz');
const configOn = (url, more = {}) =>
  readConfig({ DATABASE_URL: url, WARRANT_HOME: mkdtempSync(join(scratch, 'home-')), ...more });
const restore = (bytes, config, replace) => restoreFrom(Readable.from([bytes]), config, replace);
let source, empty, bytes, keyless;

async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

const tablesOf = async (url) =>
  (await query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")).map(
    (row) => row.tablename,
  );

async function digestsOf(url) {
  const tables = (await tablesOf(url)).filter((name) => !['installation', '_prisma_migrations'].includes(name));
  const each = tables.map(
    (name) => `SELECT '${name}' AS name, md5(string_agg(t::text, '' ORDER BY t::text)) FROM "${name}" t`,
  );
  const keys = "SELECT 'constraints', count(*)::text FROM pg_constraint WHERE connamespace = 'public'::regnamespace";
  return query(url, `${[...each, keys].join(' UNION ALL ')} ORDER BY 1`);
}

async function collect(write) {
  const output = new PassThrough();
  return (await Promise.all([buffer(output), write(output)]))[0];
}

/** The backup with another manifest, and checksums that fit. */
function withManifest(change) {
  async function* entries() {
    for await (const entry of readArchive(Readable.from([bytes]))) {
      const isManifest = entry.name === 'manifest.json';
      yield isManifest
        ? { ...entry, bytes: Buffer.from(JSON.stringify(change(JSON.parse(entry.bytes.toString())))) }
        : entry;
    }
  }
  return collect((output) => writeArchive(entries(), output));
}

beforeAll(async () => {
  [source, empty] = (await Promise.all([testServers(), testServers()])).map(({ databaseUrl }) => databaseUrl);
  await migrate(source);
  const db = connect(source, SECRET);
  await db.installation();
  const actor = await db.accounts.ensureOperator();
  const goal = 'Tabs\t, breaks\n, \\N, \\. and 😀';
  await db.team(actor.teamId).tasks.create(Submission.parse({ repo: 'https://example.com/a.git', goal }), actor);
  await db.close();
  bytes = await collect((output) => backUpTo(source, { secret: SECRET }, output));
  keyless = await collect((output) => backUpTo(source, {}, output));
});
afterAll(() => rmSync(scratch, { recursive: true }));

test('every row and the secret come back, and neither command overwrites anything', async () => {
  // In hexadecimal it is larger than one part.
  await query(
    source,
    `INSERT INTO blobs VALUES ('any', 'large', convert_to(repeat('x', 4500000), 'UTF8')), ('any', 'next', '')`,
  );
  await backup(file, true, configOn(source, { WARRANT_SECRET: SECRET }));
  const { databaseUrl } = await testServers();
  const config = configOn(databaseUrl);
  const secretFile = join(config.home, 'secret');
  writeFileSync(secretFile, 'another');
  await expect(restore(bytes, config)).rejects.toThrow('add --replace-secret');
  await restore(readFileSync(file), config, true);
  expect(await digestsOf(databaseUrl)).toEqual(await digestsOf(source));
  expect(readdirSync(config.home).map((name) => readFileSync(join(config.home, name), 'utf8'))).toEqual([
    `${SECRET}\n`,
    'another',
  ]);

  await expect(restore(bytes, config)).rejects.toThrow('already holds data');
  await expect(backup(file, true, config)).rejects.toThrow('overwrites nothing');
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a backup that is damaged, newer or lacks its keys is refused, and leaves nothing behind', async () => {
  const config = configOn(empty);
  const tar = gunzipSync(bytes);
  const refused = [
    [Buffer.from('No archive.'), "is not one of Warrant's"],
    [bytes.subarray(0, -300), 'cut short'],
    [
      gzipSync(Buffer.from(tar).fill('y', tar.indexOf('Tabs'), tar.indexOf('Tabs') + 1), { level: 1 }),
      'does not match its checksum',
    ],
    [await withManifest((manifest) => ({ format: manifest.format + 1 })), 'in a newer format'],
    [
      await withManifest((manifest) => ({ ...manifest, migrations: [{ name: '999_later', checksum: '' }] })),
      '999_later',
    ],
    [keyless, 'holds no keys'],
  ];
  for (const [archive, why] of refused) await expect(restore(archive, config)).rejects.toThrow(why);
  await expect(restore(keyless, configOn(empty, { WARRANT_SECRET: 't'.repeat(32) }))).rejects.toThrow('does not open');
  expect(await tablesOf(empty)).toEqual([]);
  expect(readdirSync(config.home)).toEqual([]);
});

test('no backup is made with a secret that would not open it', async () => {
  const wrong = join(scratch, 'wrong');
  await expect(backup(wrong, true, configOn(source, { WARRANT_SECRET: 't'.repeat(32) }))).rejects.toThrow(
    'does not open',
  );
  expect(existsSync(wrong) || readdirSync(scratch).some((name) => name.endsWith('.partial'))).toBe(false);
});

test('a rotation moves the keys to a new secret, goes on after an interruption, and waits for workers to stop', async () => {
  const { databaseUrl } = await testServers();
  const config = configOn(databaseUrl);
  const secretFile = join(config.home, 'secret');
  await restore(bytes, config);
  async function keysUnder(secret) {
    const db = connect(databaseUrl, secret.trim());
    const read = async () => [(await db.installation()).signingKey(), await db.pushKeys()];
    return read().finally(() => db.close());
  }
  const keys = await keysUnder(SECRET);

  await query(
    databaseUrl,
    "INSERT INTO workers (id, driver, seen_at) VALUES ('one', 'docker', now() + interval '1 hour')",
  );
  await expect(rotateSecret(config)).rejects.toThrow('A worker is running');
  expect(readFileSync(secretFile, 'utf8')).toBe(`${SECRET}\n`);
  const pending = readFileSync(`${secretFile}.next`, 'utf8');
  await query(databaseUrl, 'DELETE FROM workers');
  await expect(rotateSecret(config, 'short')).rejects.toThrow('at least 32');
  await rotateSecret(config);
  // As if it had been killed between the database and the file.
  writeFileSync(`${secretFile}.next`, pending);
  writeFileSync(secretFile, SECRET);
  await rotateSecret(config);

  expect(readFileSync(secretFile, 'utf8')).toBe(pending);
  expect(existsSync(`${secretFile}.next`)).toBe(false);
  expect(await keysUnder(pending)).toEqual(keys);
  await expect(keysUnder(SECRET)).rejects.toThrow('cannot be decrypted');
  await expect(rotateSecret({ ...config, WARRANT_SECRET: SECRET }, 'n'.repeat(32))).rejects.toThrow('does not open');
});

test('a rotation covers every column that the schema calls sealed', () => {
  const models = readFileSync(shippedPath('prisma/schema.prisma'), 'utf8').split(/^model /m);
  const sealed = models.flatMap((model) =>
    [...model.matchAll(/\/\/\/.*\bsealed\b.*\n +(\w+)(?:.*@map\("(\w+)"\))?/gi)].map(([, field, column]) => [
      /@@map\("(\w+)"\)/.exec(model)[1],
      column ?? field,
    ]),
  );
  expect(new Set(SEALED_COLUMNS)).toEqual(new Set(sealed));
});

test('an archive with any bytes changed gives what was written, or says that it is damaged', async () => {
  const entries = ['a', 'b'].map((name) => ({ name, bytes: Buffer.from(name.repeat(600)) }));
  const written = await collect((output) => writeArchive(Readable.from(entries), output));
  const changed = fc.oneof(
    mangledBytes(written),
    mangledBytes(gunzipSync(written)).map((tar) => gzipSync(tar)),
  );
  const property = fc.asyncProperty(changed, async (archive) => {
    const read = await Readable.from(readArchive(Readable.from([archive])))
      .toArray()
      .catch((error) => error);
    if (!(read instanceof Damaged)) expect(read).toEqual(entries);
  });
  await fc.assert(property, fuzzing(100));
});
