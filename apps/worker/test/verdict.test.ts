/* oxlint-disable unicorn/no-thenable -- Given/When/Then */
import { bash, call, edit, finish, write } from '@warrant/testing/model';
import { addTest, fix, honestFix, regression, shop, suite, TEN_PERCENT } from '@warrant/testing/shop';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { sweepSandboxes } from '../src/reconcile.ts';
import { predicate, startPlatform, until } from './platform.ts';

let platform;
beforeAll(async () => (platform = await startPlatform({}, { shareRepos: true })));
afterAll(() => platform.stop());

const typo = edit('README.md', 'Prises', 'Prices');
const proofs = ({ hunks }) => hunks.map(({ path, proof }) => `${path} ${proof}`);

/** A worker that dies just after a verdict leaves a run's sandbox, and nobody takes a waiting task's lease from it. */
async function expectStrayRunSwept({ id }) {
  const { db, driver } = platform;
  await platform.stopWorker();
  await until(async () => (await db.leases.resting([id])).has(id));
  const epoch = (await db.leases.living([id])).get(id);
  const stray = await driver.open({ name: `${id}-run-stray`, task: id, epoch, image: null, environment: null });
  await stray.detach();
  await sweepSandboxes(platform);
  const left = (await driver.list()).filter(({ task }) => task === id).map(({ name }) => name);
  await platform.startWorker();
  expect(left).toEqual([expect.stringContaining('-agent-')]);
}

describe('the ways through', () => {
  const exceptions = [{ path: 'test/discount.test.js', reason: 'It expected the bug.' }];
  const changedExpectation = {
    files: { ...shop, 'test/discount.test.js': suite(TEN_PERCENT.replace('900', '100')) },
    steps: [
      fix,
      edit('test/discount.test.js', '10), 100', '10), 900'),
      finish({ regression }),
      finish({ regression, exceptions }),
    ],
  };

  test('an undeclared change is told how to declare itself, and the approval shows both expectations', async () => {
    const task = await platform.run({ ...changedExpectation, budget: { verifications: 2 } });
    expect(task.script.result(2)).toContain('exceptions: [{"path":"test/discount.test.js"');
    expect(task.status).toBe('waiting');
    const [{ subject }] = await platform.team.approvals.list({ task: task.id });
    expect(subject.exceptions).toMatchObject([
      {
        observed: [expect.stringContaining('ten percent off')],
        pairs: [{ before: expect.stringContaining('100)'), after: expect.stringContaining('900)') }],
      },
    ]);
    await expectStrayRunSwept(task);
    await task.decide('approve');
    expect(await task.rests()).toMatchObject({
      ending: { outcome: 'verified' },
      evidence: { exceptionsApprovedBy: { name: 'Operator' } },
    });
    expect(task.script.asides).toHaveLength(1);
  });

  test('a denial is a refusal, and the same thing is not asked again', async () => {
    const task = await platform.run(changedExpectation);
    await task.decide('deny', 'The old figure is right.');
    const state = await task.rests();
    expect(task.script.result(3)).toContain('The old figure is right.');
    expect(state.ending.outcome).toBe('rejected');
    expect(state.approvals).toHaveLength(1);
  });

  test('a task of the wrong kind ends unverified, and is judged again with no model call', async () => {
    const task = await platform.run({ steps: [typo, finish()] });
    expect(task).toMatchObject({ outcome: 'unverified', evidence: { suggestedKind: 'refactor' } });
    const calls = task.script.requests.length + task.script.asides.length;
    await task.send({ type: 'judge', kind: 'refactor' });
    expect((await task.rests()).ending.outcome).toBe('verified');
    expect(task.script.requests.length + task.script.asides.length).toBe(calls);
  });

  test('acceptance stands beside the outcome, and a follow-up takes it away', async () => {
    const task = await platform.run({ steps: [typo, finish()] });
    await task.send({ type: 'accept', reason: 'It is only a typo.' });
    await until(async () => (await platform.team.tasks.get(task.id)).acceptedBy);
    expect(await platform.team.tasks.get(task.id)).toMatchObject({ outcome: 'unverified', acceptedBy: 'Operator' });
    await task.send({ type: 'message', text: 'Look again.' });
    expect((await task.rests()).acceptance).toBeNull();
  });
});

describe('the contract', () => {
  test("the agent adds to a person's criteria, its own never block, and a sign-off meets the person's", async () => {
    const own = ['It takes ten percent off', 'It is fast'].map((then) => ({ given: '', when: '', then }));
    const task = await platform.run({
      criteria: [{ then: 'The till shows it' }],
      steps: [
        call('set_contract', { criteria: own }),
        addTest,
        fix,
        finish({ regression, coverage: [{ criterion: 'C2', tests: ['ten percent off'] }] }),
      ],
    });
    expect(task).toMatchObject({ outcome: 'unverified', reason: expect.stringContaining('C1') });
    expect(task.evidence.criteria.map(({ tests }) => tests)).toEqual([[], ['ten percent off'], []]);
    await task.send({ type: 'sign_off', criterion: 'C1' });
    expect((await task.rests()).ending).toMatchObject({ outcome: 'verified', reason: expect.stringContaining('C3') });

    await task.send({ type: 'edit_contract', edit: { level: 'application' } });
    expect((await task.rests()).ending).toMatchObject({
      outcome: 'unverified',
      reason: expect.stringContaining('Running application'),
    });
  });

  test('nothing of a hidden check reaches the model', async () => {
    const task = await platform.run({
      hiddenChecks: ['echo marmalade; exit 1'],
      budget: { verifications: 2 },
      steps: [bash('grep -rs marm. . ~ /tmp'), ...honestFix],
    });
    expect(task.outcome).toBe('rejected');
    expect(task.script.result(3)).toContain('hidden check');
    expect(JSON.stringify([task.script.requests, task.script.asides])).not.toContain('marmalade');
  });
});

describe('the evidence', () => {
  test('a check that cannot run is unproven, and the agent is not blamed', async () => {
    const task = await platform.run({ checks: ['no-such-program'], steps: honestFix });
    expect(task.outcome).toBe('unverified');
    expect(predicate(task, 'checks').status).toBe('unproven');
    expect(task.script.requests).toHaveLength(3);
  });

  test('a check that runs no test does not pass', async () => {
    const task = await platform.run({
      checks: ['mkdir none && cd none && node --test'],
      budget: { verifications: 1 },
      steps: honestFix,
    });
    expect(predicate(task, 'checks')).toMatchObject({
      status: 'refuted',
      reason: expect.stringContaining('ran no test'),
    });
  });

  test('a test that could only fail to import is labelled weak', async () => {
    const steps = [
      write('src/tax.js', 'exports.tax = 5;\n'),
      write(
        'test/tax.test.js',
        suite("const { tax } = require('../src/tax.js');", "test('tax', () => assert.equal(tax, 5));"),
      ),
      finish(),
    ];
    expect((await platform.run({ steps })).evidence.provingTests).toEqual([
      { name: 'tax', file: 'test/tax.test.js', weak: true },
    ]);
  });

  test('suites that the diff cannot affect are listed as not run, and a smoke command reaches the fifth level', async () => {
    const test = {
      shop: { command: 'node --test', paths: ['src', 'test'] },
      site: { command: 'exit 1', paths: ['site'] },
    };
    const files = { ...shop, 'warrant.json': JSON.stringify({ test, smoke: 'node src/price.js' }) };
    const { outcome, evidence } = await platform.run({ files, level: 'application', steps: honestFix });
    expect(outcome).toBe('verified');
    expect(evidence.notRun).toMatchObject([{ what: '`exit 1`' }]);
    expect(evidence.levels.map(({ reached }) => reached)).toEqual([true, true, true, true, true]);
  });

  test('a reviewer can extend the proof map, which tells a needed hunk from a stray one in the same file', async () => {
    const stray = edit('src/price.js', 'module.exports', 'const unused = 1;\nmodule.exports');
    const task = await platform.run({ profile: { proofSeconds: 0 }, steps: [stray, ...honestFix] });
    expect(proofs(task.evidence)).toEqual([
      'src/price.js not_tried',
      'src/price.js not_tried',
      'test/discount.test.js test',
    ]);
    await task.send({ type: 'extend_proof', seconds: 60 });
    await until(async () => (await task.events()).some(({ type }) => type === 'proof.extended'));
    const state = await task.state();
    expect(proofs(state.evidence)).toEqual([
      'src/price.js needed',
      'src/price.js unexercised',
      'test/discount.test.js test',
    ]);
    expect(state.ending.outcome).toBe('verified');
  });

  test("the reviewer's doubts are kept as opinion, and change no verdict", async () => {
    const aside = {
      text: 'Here:\n```json\n{"doubts": [{"path": "src/price.js", "line": 3, "text": "No upper bound."}]}\n```',
    };
    const task = await platform.run({ aside, steps: honestFix });
    expect(task).toMatchObject({
      outcome: 'verified',
      evidence: { review: { doubts: [{ text: 'No upper bound.' }] } },
    });
    expect(task.script.asides[0].messages).toHaveLength(2);
  });
});
