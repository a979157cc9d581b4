import { once } from 'node:events';
import { readFileSync, statSync, truncateSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { testServers } from '@warrant/testing/servers';
import { bash, call, edit, finish, startModel, write } from '@warrant/testing/model';
import { commitFiles, git, makeRepo } from '@warrant/testing/repo';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, launch, newInstance } from './instance.ts';

const testOf = (name, assertion) =>
  `const assert = require('node:assert');\nconst { double } = require('../double.js');\nrequire('node:test')('${name}', () => ${assertion});\n`;

const repo = makeRepo({
  'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
  'double.js': 'exports.double = (n) => n + 2;\n',
  'test/two.test.js': testOf('doubles two', 'assert.equal(double(2), 4)'),
});
const FIX = [
  write('test/five.test.js', testOf('doubles five', 'assert.equal(double(5), 10)')),
  edit('double.js', 'n + 2', 'n * 2'),
  finish({ regression: { command: 'node --test test/five.test.js', files: ['test/five.test.js'] } }),
];

let model, instance;
beforeAll(async () => {
  model = await startModel();
  const { databaseUrl, redisUrl } = await testServers();
  instance = await newInstance({
    DATABASE_URL: databaseUrl,
    REDIS_URL: redisUrl,
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: 'key',
    WARRANT_MODEL: 'scripted',
  });
  await instance.start();
}, 300_000);
afterAll(() => Promise.all([instance?.remove(), model.stop()]));

/** A step that the model answers only when the test lets it. */
function heldStep(answer) {
  const gate = new EventTarget();
  const opened = once(gate, 'open');
  return { step: () => opened.then(() => answer), release: () => gate.dispatchEvent(new Event('open')) };
}

test('a verified fix exits with 0, shows its trace and evidence, and saves a patch that applies', async () => {
  const { tag } = model.script([{ ...bash('true'), text: 'Looking\u001b]0;owned\u0007\u001b[2J closer.' }, ...FIX]);
  const patch = join(instance.scratch, 'fix.patch');
  const args = ['run', '--repo', basename(repo), '--patch', patch, `double is wrong ${tag}`];
  const { code, stdout } = await instance.warrant(args, {}, { cwd: dirname(repo) });

  expect(stdout).toMatch(
    /> Looking closer\.\n[^]*Running: true[^]*Edited double\.js[^]*proven +The change is proven[^]*Verified\./,
  );
  expect(stdout).not.toContain('\u001b');
  expect(code).toBe(0);
  expect(readFileSync(patch, 'utf8')).toContain('+exports.double = (n) => n * 2;');
  expect(() => git(repo, 'apply', '--check', patch)).not.toThrow();
});

test("a task's bundle verifies offline as this installation's, and not under another key or when cut short", async () => {
  const run = await instance.warrant(['run', '--repo', repo, '--json', model.script(FIX).tag]);
  const [file, key] = [join(instance.scratch, 'bundle.tar.gz'), join(instance.home, 'signing-key.pub')];
  expect((await instance.warrant(['bundle', JSON.parse(run.stdout).id, '-o', file])).code).toBe(0);

  const verdict = async (args, env) => {
    const { code, stdout } = await instance.warrant(['verify', file, '--json', ...args], env);
    return [code, JSON.parse(stdout).signer?.trust];
  };
  const elsewhere = { WARRANT_HOME: join(instance.scratch, 'elsewhere') };
  expect((await instance.warrant(['verify', file])).stdout).toMatch(/this installation's key[^]*Verified\./);
  expect(await verdict([], elsewhere)).toEqual([0, 'unknown']);
  expect(await verdict(['--key', key], elsewhere)).toEqual([0, 'given']);
  expect(await verdict(['--key', `sha256:${'0'.repeat(64)}`])).toEqual([1, 'unexpected']);
  const rerun = await instance.warrant(['verify', file, '--rerun', '--repo', '.', '--json'], elsewhere, { cwd: repo });
  expect(rerun).toMatchObject({ code: 0, stderr: expect.stringContaining('node --test test/five.test.js') });
  expect(JSON.parse(rerun.stdout).rerun).toMatchObject({ agrees: true, evidence: { verdict: 'verified' } });
  truncateSync(file, 500);
  expect(await verdict([])).toEqual([1, undefined]);
});

test('a reopened task is followed to its last ending, even where an earlier one reads the same', async () => {
  const giveUp = call('give_up', { reason: 'It is not clear.', learned: 'Nothing.' });
  const script = model.script([giveUp]);
  const first = await instance.warrant(['run', '--repo', repo, '--json', '--model', 'larger', `Why? ${script.tag}`]);
  const { id } = JSON.parse(first.stdout);
  expect(script.requests[0].model).toBe('larger');
  await instance.api(`/tasks/${id}/messages`, { method: 'POST', body: JSON.stringify({ text: 'Look again.' }) });
  await expect.poll(() => script.requests.length, { timeout: 60_000 }).toBe(2);
  expect((await instance.warrant(['follow', id])).stdout).toMatch(/and was reopened\.\n.*wrote: Look again\./);
});

test('a refused finish exits with 1, and --json leaves only the result on standard output', async () => {
  const { tag } = model.script([edit('double.js', 'n + 2', 'n + 3'), finish()]);
  const args = ['run', '--repo', repo, '--json', '--verifications', '1', '--attempts', '1', '-'];
  const { code, stdout } = await instance.warrant(args, {}, { input: `\ufeffdouble is wrong\r\n${tag}\r\n` });
  expect(JSON.parse(stdout)).toMatchObject({ outcome: 'rejected', evidence: { verdict: 'rejected' } });
  expect(code).toBe(1);
});

test('a task that fails exits with 1 and gives the cause', async () => {
  const { code, stdout } = await instance.warrant(['run', '--repo', repo, '--ref', 'nowhere', 'goal']);
  expect(stdout).toMatch(/Failed\. .*nowhere/);
  expect(code).toBe(1);
});

test('the trace has no gap and no repeat when the web app dies under it', async () => {
  const held = heldStep(bash('echo second'));
  const { tag } = model.script([bash('echo first'), held.step, ...FIX]);
  const { seen, ended } = launch(['run', '--repo', repo, tag], instance.env);
  await eventually(() => expect(seen.stdout).toContain('Running: echo first'));
  process.kill(instance.record('web').pid, 'SIGKILL');
  held.release();

  const { code, stdout } = await ended;
  expect(stdout.match(/^Running: .*/gm)).toEqual(['Running: echo first', 'Running: echo second']);
  expect(stdout).toContain('The connection was lost');
  expect(code).toBe(0);
});

test('Ctrl-C leaves the task running, for cancel and follow to find by its address', async () => {
  const held = heldStep(bash('true'));
  const script = model.script([held.step]);
  const { child, seen, ended } = launch(['run', '--repo', repo, script.tag], instance.env);
  await eventually(() =>
    expect([script.requests.length, seen.stdout]).toEqual([1, expect.stringContaining('/tasks/')]),
  );
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ code: 130, stderr: expect.stringContaining('The task goes on') });

  const [page] = seen.stdout.split('\n');
  expect((await instance.warrant(['cancel', page])).code).toBe(0);
  expect(await instance.warrant(['follow', page])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Cancelled.'),
  });
  held.release();
});

test('after a login, a check with a changed expectation exits with 3, and with 0 once it is approved', async () => {
  const clone = join(instance.scratch, 'clone');
  git(instance.scratch, 'clone', '--quiet', repo, clone);
  const changed = { 'double.js': 'exports.double = (n) => n * 3;\n' };
  commitFiles(clone, { ...changed, 'test/two.test.js': testOf('doubles two', 'assert.equal(double(2), 6)') }, 'Triple');
  const away = { WARRANT_HOME: '', XDG_CONFIG_HOME: instance.scratch };
  const warrant = async (args, options = {}) => {
    const { code, stdout, stderr } = await instance.warrant([...args, '--json'], away, { cwd: clone, ...options });
    return { code, stderr, ...JSON.parse(stdout || '{}') };
  };

  const login = await warrant(['login', `${instance.url}/settings`], { input: `${instance.token()}\r\n` });
  expect(statSync(login.file).mode & 0o777).toBe(0o600);
  const waiting = await warrant(['check']);
  expect(waiting).toMatchObject({ code: 3, outcome: null, approval: { subject: { type: 'exceptions' } } });
  expect(waiting.stderr).toMatch(/not pushed go along[^]*- .*double\(2\), 4[^]*\+ .*double\(2\), 6[^]*warrant approve/);
  expect(await warrant(['approve', waiting.url])).toMatchObject({ code: 0, decision: 'approve' });
  expect(await warrant(['check'])).toMatchObject({ code: 0, id: waiting.id, outcome: 'verified' });

  git(clone, 'reset', '--quiet', '--hard', 'HEAD~1');
  const [applied, listed, shown, logged] = await Promise.all([
    warrant(['apply', waiting.id], { cwd: join(clone, 'test') }),
    warrant(['list', '--status', 'verified', '--limit', '1']),
    warrant(['show', waiting.id]),
    warrant(['logs', waiting.id, '--runs']),
  ]);
  expect(applied).toMatchObject({ code: 0, result: 'applied', paths: ['double.js', 'test/two.test.js'], warnings: [] });
  expect(listed.tasks).toMatchObject([{ id: waiting.id, title: 'Triple' }]);
  expect(shown).toMatchObject({ outcome: 'verified', approval: null, evidence: { headCommit: expect.any(String) } });
  expect(logged.events.map(({ output }) => output).join()).toContain('doubles two');
});

test('a check of a ref that the remote lacks exits with 2, since it is no verdict', async () => {
  const { code, stdout } = await instance.warrant(['check', '--repo', `file://${repo}`, '--head', 'nowhere', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ cause: 'repository', reason: expect.stringContaining('nowhere') });
  expect(code).toBe(2);
});

test.each([
  ['a wrong token', ['run', '--repo', repo, 'goal'], { WARRANT_TOKEN: 'wrong' }, 'did not accept the token'],
  ['another server and no token', ['follow', 'x'], { WARRANT_URL: 'http://127.0.0.1:1' }, 'Set WARRANT_TOKEN'],
  ['an unknown task', ['follow', 'nothing'], {}, 'task'],
  ['a budget of nothing', ['run', '--repo', repo, '--steps', '0', 'goal'], {}, '--steps'],
  ['an empty goal', ['run', '--repo', repo, ' '], {}, 'The goal: must not be empty'],
  ['a patch with nowhere to go', ['run', '--repo', repo, '--patch', join(repo, 'no/x'), 'goal'], {}, 'Its folder'],
])('%s exits with 2 and a sentence', async (_, args, env, expected) => {
  const { code, stderr } = await instance.warrant(args, env);
  expect(stderr).toContain(expected);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(2);
});
