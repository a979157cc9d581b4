import { setTimeout as sleep } from 'node:timers/promises';
import { checkpointOf, isStale, TeamSettings } from '@warrant/protocol';
import { bash, call, edit, finish, sendError, write } from '@warrant/testing/model';
import { shop } from '@warrant/testing/shop';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { startPlatform, until } from './platform.ts';

let platform, team;
beforeAll(async () => ({ team } = platform = await startPlatform()));
afterEach(() => setTeam({}));
afterAll(() => platform.stop());

const setTeam = (settings) => team.settings.set(TeamSettings.parse(settings), platform.actor);
const stop = call('give_up', { reason: 'Enough.' });
const message = (text, when = 'next') => ({ type: 'message', text, when });
const lastSent = ({ script }) => JSON.stringify(script.requests.at(-1).messages);
/** A refactor that is judged by one quick command. */
const quick = {
  kind: 'refactor',
  files: { ...shop, 'warrant.json': '{"test": "test ! -e bad"}' },
  profile: { reviewer: false, proofSeconds: 0 },
};

describe('steering', () => {
  test('a message for now stops the command, and keeps its output and files', async () => {
    const task = await platform.submit({ steps: [bash('touch early.txt; echo so far; sleep 100'), stop] });
    await task.prints('so far');
    await task.send(message('Try the other way.', 'now'));
    await task.rests();
    expect(task.script.result(0)).toMatch(/^so far\n\[Stopped/);
    expect(lastSent(task)).toContain('Try the other way.');
    expect(await task.patch()).toContain('early.txt');
  });

  test('a queued message can be edited or taken back, and follows the verdict, which it makes stale', async () => {
    let release;
    const edited = new Promise((resolve) => (release = resolve));
    const task = await platform.submit({ ...quick, steps: [() => edited.then(() => bash('touch a')), finish(), stop] });
    await until(() => task.script.requests.length > 0);
    await task.send(message('First draft.', 'end'));
    await task.send(message('Never mind.', 'end'));
    await task.send({ type: 'edit_message', number: 1, text: 'Second draft.' });
    await task.send({ type: 'edit_message', number: 2, text: null });
    await until(async () => (await task.state()).inboxRead === 4);
    release();
    const state = await task.rests();
    expect(JSON.stringify(task.script.requests[1])).not.toContain('draft');
    expect(lastSent(task)).toContain('Second draft.');
    expect(lastSent(task)).not.toMatch(/First draft|Never mind/);
    expect([state.evidence.verdict, isStale(state), state.ending.outcome]).toEqual(['verified', true, 'gave_up']);
  });

  test('a paused task does nothing, takes a new goal, and collects its command on resume', async () => {
    const steps = [
      call('note', { kind: 'hypothesis', text: 'It rounds.' }),
      bash('echo begun; sleep 2; echo collected'),
      stop,
    ];
    const task = await platform.submit({ steps });
    await task.prints('begun');
    await task.send({ type: 'pause' });
    await task.send({ type: 'set_goal', goal: 'Only document it.' });
    await sleep(3000);
    expect(await team.tasks.get(task.id)).toMatchObject({ status: 'paused', title: 'Only document it.' });
    expect(checkpointOf(await task.state())).toMatchObject({
      goalVersion: 2,
      hypothesis: 'It rounds.',
      finishedActions: [{ tool: 'note' }],
    });
    expect(task.script.requests).toHaveLength(2);
    await task.send({ type: 'resume' });
    await task.rests();
    expect(task.script.result(1)).toContain('collected');
    expect(lastSent(task)).toContain('Only document it.');
  });
});

describe('no work is lost', () => {
  test('a message that comes while the model is finishing is read first', async () => {
    const late = () =>
      until(() => task)
        .then(() => task.send(message('One more thing.')))
        .then(() => stop);
    let task;
    task = await platform.submit({ steps: [late, stop] });
    await task.rests();
    expect(task.script.result(0)).toMatch(/^Not run/);
    expect(lastSent(task)).toContain('One more thing.');
  });

  test('what a background process wrote is in the patch', async () => {
    const wait = () => sleep(1500).then(() => stop);
    const task = await platform.run({ steps: [bash('(sleep 0.5; echo late > late.txt) &'), wait] });
    expect(await task.patch()).toContain('+late');
  });

  test('a rejected follow-up goes back to the verified work, and not to the base', async () => {
    const first = ({ visit }) => (visit ? stop : write('good', 'x'));
    const task = await platform.run({
      ...quick,
      budget: { verifications: 1, attempts: 2 },
      steps: [first, finish(), write('bad', 'x'), finish()],
    });
    await task.send(message('Now add the other.'));
    expect((await task.rests()).ending.outcome).toBe('gave_up');
    expect(await task.patch()).toContain('b/good');
    expect(await task.patch()).not.toContain('b/bad');
  });

  test('a long extension saves the running command', async () => {
    const task = await platform.submit({
      budget: { minutes: 0.1 },
      steps: [bash('echo begun; sleep 7; echo saved'), stop],
    });
    await task.prints('begun');
    await task.send({ type: 'extend', by: { minutes: 99_999 } });
    await task.rests();
    expect(task.script.result(0)).toContain('saved');
  });
});

describe('going back', () => {
  const steps = [
    bash('echo one > log'),
    ({ request }) => bash(request.model === 'other' ? 'echo again >> log; cat log' : 'echo two >> log; rm README.md'),
    stop,
  ];

  test('a rewind restores conversation and files together, and keeps the old history', async () => {
    const task = await platform.run({ steps });
    const before = await task.events();
    await task.send({ type: 'rewind', step: 1, text: 'Keep the README.', model: 'other' });
    await task.rests();
    expect(task.script.result(1)).toMatch(/^one\nagain\n/);
    expect(lastSent(task)).toContain('Keep the README.');
    expect(lastSent(task)).not.toContain('echo two');
    expect(await task.patch()).not.toContain('README');
    expect((await task.events()).slice(0, before.length)).toEqual(before);
    await expect(task.send({ type: 'rewind', step: 99 })).rejects.toThrow(/no finished step 99/);
  });

  test('a fork goes its own way and leaves the origin as it was', async () => {
    const origin = await platform.run({ steps });
    const patch = await origin.patch();
    const fork = platform.handle(await team.tasks.fork(origin.id, { step: 1, model: 'other' }, platform.actor));
    expect((await fork.rests()).forkOf).toEqual({ task: origin.id, step: 1 });
    expect(await fork.patch()).toMatch(/\+one\n\+again\n$/);
    expect(await origin.patch()).toBe(patch);
    expect((await team.tasks.forks(origin.id)).map(({ id }) => id)).toEqual([fork.id]);
  });
});

describe('the outer loop', () => {
  const failedApproach = call('note', { kind: 'failed_approach', text: 'Rounding did not help.' });

  test('a rejection starts a fresh attempt from the base, which knows what failed and may have another model', async () => {
    const work = ({ request }) => write(request.model === 'stronger' ? 'good' : 'bad', 'x');
    const task = await platform.run({
      ...quick,
      fallbackModel: 'stronger',
      budget: { verifications: 1, attempts: 2 },
      steps: [failedApproach, work, finish({ summary: 'Added a file.' })],
    });
    expect(task.outcome, task.reason).toBe('verified');
    expect(task.script.requests[3].messages).toHaveLength(2);
    expect(task.script.requests[3].messages[1].content).toMatch(
      /Added a file.*changed bad.*exited with 1[\s\S]*Rounding did not help/,
    );
  });

  test('the same failure twice goes to a person, whose advice starts another attempt or whose no ends the task', async () => {
    const task = await platform.run({
      ...quick,
      budget: { verifications: 1, attempts: 5 },
      steps: [write('bad', 'x'), finish()],
    });
    expect(checkpointOf(await task.state())).toMatchObject({ phase: 'needs_decision', attempt: 2 });
    await task.decide('approve', 'Name it differently.');
    await task.rests();
    expect(lastSent(task)).toContain('Name it differently.');
    await task.decide('deny');
    expect((await task.rests()).ending.outcome).toBe('rejected');
    expect(await task.patch()).toContain('b/bad');
  });

  test('an overflow with nothing to compact starts a fresh conversation on the same files', async () => {
    const overflow = ({ visit, response }) =>
      visit ? stop : sendError(response, 400, { code: 'context_length_exceeded', message: 'Too long.' });
    const task = await platform.run({ budget: { attempts: 2 }, steps: [bash('echo x >> kept'), overflow] });
    expect((await task.state()).earlierAttempts).toMatchObject([{ ending: 'overflow' }]);
    expect(await task.patch()).toContain('+x\n+x');
  });

  test('a long Retry-After pauses the task until then, and a person can resume it sooner', async () => {
    const limited = ({ visit, response }) =>
      visit ? stop : sendError(response, 429, { message: 'Slow down' }, { 'retry-after': '259200' });
    const task = await platform.submit({ steps: [limited] });
    const { pause } = await until(async () => ((await task.state()).pause ? task.state() : null));
    expect(Date.parse(pause.until) - Date.now()).toBeGreaterThan(2 * 86_400_000);
    await task.send({ type: 'resume' });
    expect((await task.rests()).ending.outcome).toBe('gave_up');
  });
});

describe('budgets', () => {
  const prices = { scripted: { input: 0, output: 10_000 } };
  const steps = [edit('README.md', 'Prises', 'Prices'), bash('true'), bash('true'), stop];

  test('money ends a task with its work kept, and an extension goes on from there', async () => {
    await setTeam({ prices });
    const task = await platform.run({ budget: { usd: 0.2 }, steps });
    expect(task).toMatchObject({ cause: 'budget', reason: expect.stringContaining('$0.20') });
    await task.send({ type: 'extend', by: { usd: 1 } });
    expect((await task.rests()).ending.outcome).toBe('gave_up');
    expect((await team.tasks.get(task.id)).usd).toBeCloseTo(0.4);
  });

  test("the reviewer's call is counted", async () => {
    await setTeam({ prices });
    const task = await platform.run({ ...quick, profile: { proofSeconds: 0 }, steps: [steps[0], finish()] });
    expect((await task.state()).used.usd).toBeCloseTo(0.3);
  });

  test("a person's monthly limit counts all their tasks", async () => {
    const { person } = await team.usage.thisMonth(platform.actor.id);
    await setTeam({ monthly: { person: { steps: person.steps + 2 } } });
    const task = await platform.run({ steps });
    expect(task).toMatchObject({ cause: 'budget', reason: expect.stringContaining("Operator's monthly budget") });
    expect(task.script.requests).toHaveLength(2);
  });
});

test('a full disk pauses a task with the reason, and it goes on once there is room', async () => {
  const task = await platform.submit({ steps: [bash('echo begun; sleep 2'), stop] });
  await task.prints('begun');
  platform.config.WARRANT_MIN_FREE_DISK_MB = 1e9;
  await until(async () => (await team.tasks.get(task.id)).status === 'paused');
  expect((await team.tasks.get(task.id)).reason).toMatch(/disk is full/);
  platform.config.WARRANT_MIN_FREE_DISK_MB = 0;
  expect((await task.rests()).ending.outcome).toBe('gave_up');
});
