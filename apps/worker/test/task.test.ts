import { bash, call, finish, sendError, together } from '@warrant/testing/model';
import { makeRepo } from '@warrant/testing/repo';
import { addTest, fix, honestFix, regression, shop } from '@warrant/testing/shop';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startPlatform, until } from './platform.ts';

let platform;
beforeAll(async () => (platform = await startPlatform({ WARRANT_CONCURRENCY: '1' }, { shareRepos: true })));
afterAll(() => platform.stop());

const giveUp = call('give_up', { reason: 'Done looking.' });
const started = (task, id) =>
  until(async () => (await task.events()).some((each) => each.type === 'tool.started' && each.call === id));

describe('the loop', () => {
  test('a refusal goes back to the model, each request extends the last, and nothing is left running', async () => {
    const task = await platform.run({
      files: { ...shop, 'AGENTS.md': 'Amounts are whole cents.' },
      steps: [
        together(call('read', { path: 'src/price.js' }), call('search', { pattern: 'label' })),
        addTest,
        finish({ regression }),
        fix,
        finish({ regression }),
      ],
    });
    expect(task.outcome, task.reason).toBe('verified');
    expect(task.script.result(2)).toMatch(/ten percent off[\s\S]*900/);
    const { requests } = task.script;
    expect(requests[0].messages[1].content).toContain('whole cents');
    for (const [index, { messages, tools }] of requests.slice(1).entries()) {
      expect(messages.slice(0, requests[index].messages.length)).toEqual(requests[index].messages);
      expect(tools).toEqual(requests[index].tools);
    }
    await until(async () => (await platform.driver.list()).length === 0, 20_000);
  });

  test('the sample is a replay, and its verdict is real', async () => {
    const task = await platform.run({ repo: 'sample:invoice' });
    expect(task.outcome, task.reason).toBe('verified');
    expect((await task.state()).attempt.model.replay).toBe(true);
    expect(task.evidence.criteria.every(({ tests }) => tests.length > 0)).toBe(true);
  });

  test('a tool is found under a prefix or in another case', async () => {
    const calls = ['functions.read', 'Read', 'reader'].map((name) => call(name, { path: 'src/price.js' }));
    const { script } = await platform.run({ steps: [...calls, giveUp] });
    expect(script.result(0)).toContain(shop['src/price.js'].split('\n')[0]);
    expect(script.result(1)).toBe(script.result(0));
    expect(script.result(2)).toMatch(/no tool named "reader"/);
  });

  test('a switch takes its tool away', async () => {
    const { script } = await platform.run({
      profile: { plan: false, notes: false },
      steps: [call('note', { kind: 'fact', text: 'x' }), giveUp],
    });
    expect(script.requests[0].tools.map((tool) => tool.function.name)).not.toContain('update_plan');
    expect(script.result(0)).toMatch(/no tool named "note"/);
  });

  test('a model that calls no tool is reminded, and then stopped', async () => {
    const task = await platform.run({ steps: [{ text: 'All done!' }] });
    expect(task).toMatchObject({ outcome: 'failed', cause: 'stuck' });
    expect(task.script.requests[1].messages.at(-1).content).toMatch(/finish/);
  });

  test('a passing fault of the provider is tried again', async () => {
    const overloaded = ({ visit, response }) =>
      visit ? giveUp : sendError(response, 503, { message: 'Busy' }, { 'retry-after': '0' });
    const task = await platform.run({ steps: [overloaded] });
    expect(task.outcome).toBe('gave_up');
    expect((await task.events()).map(({ type }) => type)).toContain('model.retrying');
  });
});

describe('budgets', () => {
  test('the model is warned before its steps run out, and a message goes on from the kept work', async () => {
    const idle = Array.from({ length: 7 }, (_, n) => bash(`echo ${n}`));
    const task = await platform.run({ budget: { steps: 8 }, steps: [addTest, ...idle, fix, finish({ regression })] });
    expect(task).toMatchObject({ outcome: 'failed', cause: 'budget' });
    expect(task.script.requests.at(-1).messages.at(-1).content).toMatch(/budget ends in 1 step/);
    await task.send({ type: 'message', text: 'Go on.' });
    expect((await task.rests()).ending.outcome).toBe('verified');
  });

  test('the minutes run out in the middle of a command, whose files are kept', async () => {
    const task = await platform.run({ budget: { minutes: 0.15 }, steps: [bash('echo kept > early.txt; sleep 100')] });
    expect(task).toMatchObject({ outcome: 'failed', cause: 'budget' });
    expect(await task.patch()).toContain('+kept');
  });
});

describe('cancel', () => {
  test('stops a command and keeps its files, and needs no free slot for a queued task', async () => {
    const running = await platform.submit({ steps: [bash('echo kept > early.txt; echo begun; sleep 100')] });
    await running.prints('begun');
    const queued = await platform.submit({ steps: honestFix });
    await queued.send({ type: 'cancel' });
    expect((await queued.rests()).ending.outcome).toBe('cancelled');
    expect(queued.script.requests).toEqual([]);
    await running.send({ type: 'cancel' });
    expect((await running.rests()).ending.outcome).toBe('cancelled');
    expect(await running.patch()).toContain('+kept');
  });

  test('stops a model that does not answer, and a verifier run that does not end', async () => {
    const silent = await platform.submit({ steps: [() => {}] });
    await until(() => silent.script.requests.length > 0);
    await silent.send({ type: 'cancel' });
    expect((await silent.rests()).ending.outcome).toBe('cancelled');
    const slow = await platform.submit({ checks: ['sleep 300'], steps: honestFix });
    await until(async () => (await slow.state()).judging);
    await slow.send({ type: 'cancel' });
    expect((await slow.rests()).ending.outcome).toBe('cancelled');
  });
});

describe('another worker', () => {
  const steps = [
    bash('echo one >> ledger'),
    bash('echo two >> ledger; echo begun; sleep 7; echo collected'),
    bash('cat ledger'),
    giveUp,
  ];

  test('collects the result of a command that was running', async () => {
    const task = await platform.submit({ steps });
    await task.prints('begun');
    await platform.stopWorker();
    await platform.startWorker();
    await task.rests();
    expect(task.script.result(1)).toContain('collected');
    expect(task.script.result(2)).toMatch(/^one\ntwo\n\[/);
  });

  test('restores the tree where the sandbox is gone, and says what is unknown', async () => {
    const task = await platform.submit({ steps });
    await started(task, '2.0');
    await platform.stopWorker();
    await platform.driver.remove((await task.state()).sandbox);
    await platform.startWorker();
    await task.rests();
    expect(task.script.result(1)).toMatch(/not run again.*unknown/);
    expect(task.script.result(2)).toMatch(/^one\n\[/);
    expect(JSON.stringify(task.script.requests.at(-1))).toContain('new sandbox');
  });
});

test.for([
  ['a missing repository', { repo: '/no/such/repository' }, 'repository', /no\/such/],
  ['an unknown ref', { ref: 'mian' }, 'repository', /mian[\s\S]*main/],
  ['a broken warrant.json', { files: { ...shop, 'warrant.json': '{\n"test" "x"}' } }, 'repository', /line 2/],
  ['a failed setup', { setup: 'echo no such package; exit 7' }, 'setup', /exited with 7[\s\S]*no such package/],
  [
    'a wrong key',
    { steps: [({ response }) => sendError(response, 401, { code: 'invalid_api_key', message: 'No.' })] },
    'model',
    /key/i,
  ],
])('%s ends the task with its cause', async ([, spec, cause, reason]) => {
  expect(await platform.run(spec)).toMatchObject({ outcome: 'failed', cause, reason: expect.stringMatching(reason) });
});

test('setup runs once for a repository, and what it installs is neither in the patch nor changed by an agent', async () => {
  const spec = { repo: makeRepo(shop), setup: 'mkdir vendor && echo installed > vendor/lib' };
  const first = await platform.run({ ...spec, steps: [bash('echo spoiled > vendor/lib'), giveUp] });
  const second = await platform.run({ ...spec, steps: [bash('cat vendor/lib'), giveUp] });
  expect(await first.patch()).toBe('');
  expect(second.script.result(0)).toContain('installed');
  expect((await second.events()).map(({ type }) => type)).not.toContain('setup.started');
});
