import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfig } from '@warrant/config';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { EngineLink } from '../src/docker/link.ts';
import { EngineAway, probeSandbox } from '../src/index.ts';

const scratch = mkdtempSync(join(tmpdir(), 'warrant-engine-'));
const request =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days 2 -addext subjectAltName=IP:127.0.0.1';
/** A key, and a certificate that is its own authority. */
const identity = (name) => execFileSync('openssl', [...request.split(' '), '-subj', `/CN=${name}`], { stdio: 'pipe' });
const [ours, other] = [identity('ours'), identity('other')];

function certificates(name, files) {
  mkdirSync(join(scratch, name));
  for (const [file, pem] of Object.entries(files)) writeFileSync(join(scratch, name, `${file}.pem`), pem);
  return { DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: join(scratch, name) };
}
const right = certificates('right', { ca: ours, cert: ours, key: ours });

let isSilent = false;
const engine = createServer({ ca: ours, cert: ours, key: ours, requestCert: true }, (_, response) => {
  if (!isSilent) response.end('OK');
});
const host = (name = '127.0.0.1') => `tcp://${name}:${engine.address().port}`;
beforeAll(() => once(engine.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => {
  engine.close().closeAllConnections();
  rmSync(scratch, { recursive: true });
});

it.each([
  ['another authority', { ca: other, cert: ours, key: ours }, /not trusted here.*ca\.pem in .*another authority/],
  ['no key', { ca: ours, cert: ours }, /cannot be used.*no such file.*key\.pem/],
  ['another key', { ca: ours, cert: ours, key: other }, /cannot be used.*mismatch/],
  ['a client that the engine does not know', { ca: ours, cert: other, key: other }, /must trust the cert\.pem in/],
])('certificates with %s are refused with what to do', async (name, files, advice) => {
  await expect(EngineLink.open(host(), certificates(name, files))).rejects.toThrow(advice);
});

it('a name that the certificate lacks, and an address of another kind, are refused with what to do', async () => {
  await expect(EngineLink.open(host('localhost'), right)).rejects.toThrow('certificate for another name');
  await expect(EngineLink.open('ftp://127.0.0.1', {})).rejects.toThrow('must be tcp://HOST:PORT');
});

it('an engine that falls silent is away, and nothing goes on waiting for it', async () => {
  const link = await EngineLink.open(host(), right);
  await link.check();
  isSilent = true;
  onTestFinished(() => void (isSilent = false));
  const waiting = link.docker.ping().catch((error) => error);
  await expect(link.check(50)).rejects.toThrow(EngineAway);
  expect(await waiting).toBeInstanceOf(Error);
});

it('sandboxes that were given a protected engine never run on this machine instead', async () => {
  const config = readConfig({ WARRANT_HOME: scratch, DOCKER_HOST: host().replace('tcp', 'https') });
  expect(await probeSandbox(config)).toMatchObject({ driver: 'docker', ok: false });
});
