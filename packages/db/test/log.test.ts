import { Submission } from '@warrant/protocol';
import { testServers } from '@warrant/testing/servers';
import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, LeaseLost, migrate } from '../src/index.ts';

let db, sql, actor, team;
beforeAll(async () => {
  const { databaseUrl } = await testServers();
  await migrate(databaseUrl);
  db = connect(databaseUrl, 's'.repeat(32));
  sql = new pg.Pool({ connectionString: databaseUrl });
  actor = await db.accounts.ensureOperator();
  team = db.team(actor.teamId);
});
afterAll(() => Promise.all([db.close(), sql.end()]));

const create = () => team.tasks.create(Submission.parse({ repo: '/repo', goal: 'Mend it' }), actor);
const note = (text) => ({ type: 'note.added', note: { kind: 'fact', text } });
const expire = (task) => sql.query("UPDATE tasks SET lease_until = now() - interval '1 second' WHERE id = $1", [task]);
async function hold(task, worker = 'one') {
  const lease = await db.leases.take(task, worker);
  return { lease, log: await team.openLog(lease, () => {}) };
}
async function withApproval() {
  const task = await create();
  const { log } = await hold(task);
  const approval = {
    id: crypto.randomUUID(),
    intent: 'Allow it',
    binding: 'b',
    call: null,
    subject: { type: 'exceptions', exceptions: [] },
  };
  await log.append([{ type: 'approval.requested', approval }]);
  return { task, id: approval.id };
}

test('appends that overlap are numbered in order, and any text survives', async () => {
  const task = await create();
  const { log } = await hold(task);
  const texts = ['a\0b', 'half \ud83d', "'); DROP TABLE events; --", '{"a",\\}'];
  await Promise.all(texts.map((text) => log.append([note(text)])));
  const { events } = await team.tasks.checkedLog(task);
  expect(events.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5]);
  expect(events.slice(1).map((event) => event.note.text)).toEqual(texts);
  expect(await team.tasks.state(task)).toEqual(log.state);
});

test('staged events share the next commit, or are committed alone, and are fenced like any other', async () => {
  const task = await create();
  const commits = [];
  const log = await team.openLog(await db.leases.take(task, 'one'), (_, events) => commits.push(events.length));
  await log.stage([note('a')]);
  expect(log.state.notes).toHaveLength(1);
  await log.append([]);
  await log.append([note('b')]);
  await log.stage([note('c')]);
  await expect.poll(() => commits, { timeout: 30_000 }).toEqual([2, 1]);
  expect((await team.tasks.checkedLog(task)).events).toHaveLength(4);
  expect(await team.tasks.state(task)).toEqual(log.state);

  await expire(task);
  await hold(task, 'two');
  await log.stage([note('d')]);
  await expect(log.flush()).rejects.toThrow(LeaseLost);
  await expect(log.append([note('e')])).rejects.toThrow(LeaseLost);
  expect(await team.tasks.events(task)).toHaveLength(4);
});

test('only one of many workers gets the lease', async () => {
  const task = await create();
  const leases = await Promise.all(['a', 'b', 'c', 'd'].map((worker) => db.leases.take(task, worker)));
  expect(leases.filter(Boolean)).toHaveLength(1);
});

test('a worker whose lease was taken can write nothing, not even a pack', async () => {
  const task = await create();
  const frozen = await hold(task);
  await expire(task);
  const next = await hold(task, 'two');
  expect(next.lease.epoch).toBe(frozen.lease.epoch + 1);
  await expect(frozen.log.append([{ type: 'tree.saved', tree: 'x' }], Buffer.from('pack'))).rejects.toThrow(LeaseLost);
  expect(await db.leases.renew([frozen.lease])).toEqual([]);
  await db.leases.release(frozen.lease);
  expect(await db.leases.take(task, 'three')).toBeNull();
  expect(await team.packs.source(task, '').packs(0)).toEqual([]);
  expect(await team.tasks.events(task)).toHaveLength(1);
});

test.for([
  ["UPDATE events SET payload = replace(payload, 'two', 'owt') WHERE task_id = $1 AND seq = 3", 3],
  ['DELETE FROM events WHERE task_id = $1 AND seq = 2', 2],
  ['DELETE FROM events WHERE task_id = $1 AND seq = 4', 4],
])('the chain shows `%s`', async ([statement, seq]) => {
  const task = await create();
  await (await hold(task)).log.append([note('one'), note('two'), note('three')]);
  await sql.query(statement, [task]);
  await expect(team.tasks.checkedLog(task)).rejects.toThrow(`Event ${seq} `);
});

test('input that comes as a task ends keeps it due, and its sender does not see it ended', async () => {
  const task = await create();
  const { lease, log } = await hold(task);
  await team.inbox.send(task, { type: 'message', text: 'One more thing' }, actor);
  await log.append([{ type: 'task.ended', outcome: 'gave_up', cause: 'gave_up', reason: 'No.' }]);
  expect(await team.tasks.get(task)).toMatchObject({ status: 'queued', outcome: null });
  expect(await db.leases.release(lease)).toEqual({ hasUnread: true });
});

test('of two opposite decisions one wins, and repeating it adds nothing', async () => {
  const { task, id } = await withApproval();
  const decide = (decision) => team.inbox.decide(id, { decision, scope: 'once' }, actor);
  const results = await Promise.allSettled([decide('approve'), decide('deny')]);
  expect(results.filter(({ status }) => status === 'rejected').map(({ reason }) => reason.code)).toEqual(['conflict']);
  await decide(results[0].status === 'fulfilled' ? 'approve' : 'deny');
  expect(await team.inbox.after(task, 0)).toHaveLength(1);
});

test('a member cannot accept a result', async () => {
  const task = await create();
  await (await hold(task)).log.append([{ type: 'task.ended', outcome: 'rejected', cause: 'verdict', reason: 'No.' }]);
  const member = await db.accounts.addMember(actor.teamId, 'A member', 'member');
  await expect(team.inbox.send(task, { type: 'accept', reason: 'Fine' }, member)).rejects.toThrow(/maintainer/);
});

test("one team can reach nothing of another's", async () => {
  const { task, id } = await withApproval();
  const digest = await team.artifacts.putLog('private');
  await team.artifacts.putRun('run', '{}');
  await team.packs.putSnapshot('commit', { pack: Buffer.from('pack'), shallow: [] });
  const stranger = await db.accounts.addMember(await db.accounts.createTeam('Others'), 'A stranger', 'owner');
  const other = db.team(stranger.teamId);

  expect([await other.tasks.list(), await other.tasks.events(task), await other.approvals.list()]).toEqual([
    [],
    [],
    [],
  ]);
  expect([await other.artifacts.run('run'), await other.packs.hasSnapshot('commit')]).toEqual([null, false]);
  for (const reach of [
    () => other.tasks.get(task),
    () => other.inbox.send(task, { type: 'cancel' }, stranger),
    () => other.inbox.decide(id, { decision: 'approve', scope: 'once' }, stranger),
    () => other.artifacts.log(digest),
  ]) {
    await expect(reach()).rejects.toMatchObject({ code: 'not_found' });
  }
});

test('a sign-in link works once, and is no API token', async () => {
  const code = await db.accounts.createSignInLink(actor);
  expect(await db.accounts.byToken(code)).toBeNull();
  const uses = await Promise.all([db.accounts.redeemSignInLink(code), db.accounts.redeemSignInLink(code)]);
  expect(uses.filter(Boolean)).toEqual([actor]);
});

test("a provider's key is not readable in the database", async () => {
  await team.providers.set({ baseUrl: 'http://127.0.0.1/v1', model: 'm', apiKey: 'plain-key' }, actor);
  expect(JSON.stringify((await sql.query('SELECT * FROM providers')).rows)).not.toContain('plain-key');
  expect(await team.providers.current({})).toMatchObject({ apiKey: 'plain-key', source: 'team' });
});
