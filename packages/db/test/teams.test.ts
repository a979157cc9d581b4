import { randomUUID } from 'node:crypto';
import { McpServerInput, RepositoryInput, Role, Routing, Submission } from '@warrant/protocol';
import { testServers } from '@warrant/testing/servers';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { connect, migrate } from '../src/index.ts';

let db, sql, team, people, channels;

beforeAll(async () => {
  const { databaseUrl } = await testServers();
  await migrate(databaseUrl);
  db = connect(databaseUrl, 's'.repeat(32));
  sql = new pg.Pool({ connectionString: databaseUrl });
});
afterAll(() => Promise.all([db.close(), sql.end()]));

beforeEach(async () => {
  const teamId = await db.accounts.createTeam('Team');
  team = db.team(teamId);
  [people, channels] = [{}, {}];
  for (const name of [...Role.options, 'submitter']) {
    people[name] = await db.accounts.addMember(teamId, name, Role.safeParse(name).data ?? 'member');
    channels[(await team.channels.add({ kind: 'email', email: 'a@example.com' }, people[name])).id] = name;
  }
  channels[(await team.channels.add({ kind: 'webhook', url: 'https://example.com/hook' }, people.owner)).id] =
    'webhook';
  await team.repositories.save(
    RepositoryInput.parse({ name: 'shop', address: 'https://example.com/shop' }),
    people.owner,
  );
});

const COMMAND = { type: 'command', action: 'printf "\0\ud800\\u0000"', covers: [] };
const route = (routing) => team.access.setRouting(Routing.parse(routing), people.owner);

async function submit() {
  const id = await team.tasks.create(Submission.parse({ repo: 'shop', goal: 'Mend it' }), people.submitter);
  const log = await team.openLog(await db.leases.take(id, 'worker'), () => {});
  return {
    id,
    end: () => log.append([{ type: 'task.ended', outcome: 'unverified', cause: 'verdict', reason: 'No proof.' }]),
    async ask(subject = COMMAND) {
      const approval = { id: randomUUID(), intent: 'Allow it', binding: 'b', call: null, subject };
      await log.append([{ type: 'approval.requested', approval }]);
      return team.approvals.get(approval.id);
    },
  };
}

const sorted = (names) => names.toSorted((a, b) => a.localeCompare(b)).join(' ');

/** Who is owed a notice of a task. */
async function told({ id }) {
  await db.deliveries.derive();
  const { rows } = await sql.query('SELECT channel_id FROM deliveries WHERE task_id = $1', [id]);
  return sorted(rows.map((row) => channels[row.channel_id]));
}

describe('approvals', () => {
  const EVERYONE = 'approver maintainer member owner submitter';
  const strict = { actions: ['approver'], plans: ['member'], selfApproval: false };
  test.each([
    [{}, COMMAND, EVERYONE, 'approver submitter webhook'],
    [strict, COMMAND, 'approver owner', 'approver owner webhook'],
    [strict, { type: 'plan', plan: 'Do it' }, 'member owner', 'member owner webhook'],
    [strict, { type: 'question', question: 'Why?', choices: [] }, EVERYONE, 'submitter webhook'],
    [{ exceptions: [] }, { type: 'exceptions', exceptions: [] }, 'owner', 'owner webhook'],
  ])('are decided, listed and announced by one rule (%#)', async (routing, subject, deciders, atOnce) => {
    await route(routing);
    const task = await submit();
    const approval = await task.ask(subject);
    const [allowed, listed] = [[], []];
    for (const [name, actor] of Object.entries(people)) {
      const { theirs, others } = await team.approvals.decidableBy(actor);
      if (theirs.length + others.length > 0) listed.push(name);
      if (!(await team.approvals.objection(approval, actor))) allowed.push(name);
      else
        await expect(team.inbox.decide(approval.id, { decision: 'deny' }, actor)).rejects.toMatchObject({
          code: 'forbidden',
        });
    }
    expect([sorted(allowed), sorted(listed), await told(task)]).toEqual([deciders, deciders, atOnce]);
    await sql.query("UPDATE approvals SET created_at = now() - interval '1 hour' WHERE id = $1", [approval.id]);
    expect(await told(task)).toBe(`${deciders} webhook`);
  });

  test('taking a task over frees neither party to approve it, sign it off or accept its result', async () => {
    await route({ selfApproval: false });
    const task = await submit();
    const approval = await task.ask();
    await team.inbox.send(task.id, { type: 'take_over' }, people.owner);
    for (const actor of [people.owner, people.submitter]) {
      await expect(team.inbox.decide(approval.id, { decision: 'approve' }, actor)).rejects.toThrow('nobody approves');
      await expect(team.inbox.send(task.id, { type: 'sign_off', criterion: 'C1' }, actor)).rejects.toThrow(
        'nobody approves',
      );
    }
    await task.end();
    await expect(team.inbox.send(task.id, { type: 'accept', reason: 'Fine' }, people.owner)).rejects.toThrow('nobody');
    await team.inbox.send(task.id, { type: 'accept', reason: 'Fine' }, people.maintainer);
  });

  test('of a closed repository reach only those who see it, and no webhook', async () => {
    const task = await submit();
    await team.watches.set(task.id, people.member, true);
    await team.access.setPeople('shop', [people.approver.id], people.owner);
    await task.ask();
    expect(await told(task)).toBe('approver owner');
    await task.end();
    expect(await told(task)).toBe('approver owner');
  });
});

test('an ending goes to whoever has the task and to its watchers, and a task falls back to its submitter', async () => {
  const task = await submit();
  await team.watches.set(task.id, people.auditor, true);
  await team.inbox.send(task.id, { type: 'take_over' }, people.member);
  await task.end();
  expect(await told(task)).toBe('auditor member submitter');
  expect(await team.attention.recentlyEnded(people.member.id)).toHaveLength(1);
  await team.members.remove(people.member.id, people.owner);
  expect(await team.watches.people(task.id)).toMatchObject({
    holder: { name: 'submitter' },
    watchers: [{ name: 'auditor' }],
  });
});

test('MCP servers name no closed repository, and an edit by someone who is shut out keeps it', async () => {
  await team.repositories.save(
    RepositoryInput.parse({ name: 'site', address: 'https://example.com/site' }),
    people.owner,
  );
  const server = (name, repositories) => McpServerInput.parse({ name, type: 'stdio', command: 'serve', repositories });
  await team.mcpServers.set(server('both', ['site', 'shop']), people.owner);
  await team.mcpServers.set(server('only', ['shop']), people.owner);
  await team.access.setPeople('shop', [], people.owner);
  const { mcpServers } = await db.teamOf(people.maintainer);
  expect(await mcpServers.list()).toMatchObject([{ name: 'both', repositories: ['site'] }]);
  expect((await mcpServers.set(server('both', ['site']), people.maintainer)).repositories).toEqual(['site']);
  expect((await team.mcpServers.open('shop')).map(({ name }) => name)).toEqual(['both', 'only']);
});

test('nobody rewrites a message that bears another name', async () => {
  const { id } = await submit();
  const { number } = await team.inbox.send(id, { type: 'message', text: 'Later', when: 'end' }, people.submitter);
  await expect(team.inbox.send(id, { type: 'edit_message', number, text: 'Mine' }, people.owner)).rejects.toThrow(
    'bears',
  );
  await team.inbox.send(id, { type: 'edit_message', number, text: null }, people.owner);
});

test('a team keeps an owner, even when two remove each other at once', async () => {
  await expect(team.members.setRole(people.owner.id, 'member', people.owner)).rejects.toThrow('only owner');
  const second = await db.accounts.addMember(people.owner.teamId, 'Second', 'owner');
  await Promise.allSettled([
    team.members.remove(second.id, people.owner),
    team.members.remove(people.owner.id, second),
  ]);
  expect((await team.members.list()).filter(({ role }) => role === 'owner')).toHaveLength(1);

  const operator = await db.accounts.ensureOperator();
  const rival = await db.accounts.addMember(operator.teamId, 'Rival', 'owner');
  await expect(db.team(rival.teamId).members.remove(operator.id, rival)).rejects.toThrow('runs this installation');
});

describe('a token', () => {
  const make = (actor, fields) =>
    team.tokens.create({ name: 'Nightly', scopes: ['work'], days: 1, service: null, ...fields }, actor);

  test('is kept as a hash, expires, and has no scope that its holder lacks', async () => {
    await expect(make(people.approver)).rejects.toThrow('cannot have the scope "work"');
    const token = await make(people.member);
    const holder = await db.accounts.byToken(token);
    expect(holder).toMatchObject({ id: people.member.id, scopes: ['read', 'work'] });
    await expect(make(holder)).rejects.toThrow('An API token cannot');
    const stored = await sql.query(
      'SELECT (SELECT json_agg(c) FROM credentials c), (SELECT json_agg(a) FROM acts a) AS acts',
    );
    expect(JSON.stringify(stored.rows)).not.toContain(token);
    await sql.query("UPDATE credentials SET expires_at = now() - interval '1s'");
    expect(await db.accounts.byToken(token)).toBeNull();
  });

  test('is revoked by its holder or an owner, and by nobody else', async () => {
    const token = await make(people.member);
    const [{ id }] = await team.tokens.list(people.owner);
    await expect(team.tokens.revoke(id, people.maintainer)).rejects.toThrow('no such token');
    await team.tokens.revoke(id, people.owner);
    expect(await db.accounts.byToken(token)).toBeNull();
  });

  test('of a service keeps its account when it is replaced, outlives its maker, and passes for no person', async () => {
    await expect(make(people.maintainer, { service: 'member' })).rejects.toThrow('Only an owner');
    await expect(make(people.owner, { service: 'member', name: 'Member' })).rejects.toThrow('in the team already');
    await expect(make(people.owner, { service: 'member', name: 'Agent' })).rejects.toThrow('keeps the name');
    const maker = await db.accounts.addMember(people.owner.teamId, 'Maker', 'owner');
    const tokens = [await make(maker, { service: 'member' }), await make(maker, { service: 'member' })];
    await team.members.remove(maker.id, people.owner);
    const [first, second] = await Promise.all(tokens.map((token) => db.accounts.byToken(token)));
    expect(first).toMatchObject({ id: second.id, name: 'Nightly', role: 'member' });
    expect((await team.tokens.list(people.owner))[0].maker).toEqual({ id: maker.id, name: 'Maker', left: true });
    const added = await sql.query(
      "SELECT a::text FROM acts a WHERE team_id = $1 AND a::text LIKE '%Added the service%'",
      [maker.teamId],
    );
    expect(added.rows).toEqual([{ a: expect.stringContaining(maker.id) }]);
  });
});

test('two first saves of a setting at once both succeed, for someone to whom another repository is closed', async () => {
  const settings = { enabled: true, drafts: false, forks: true };
  await team.repositories.save(
    RepositoryInput.parse({ name: 'vault', address: 'https://example.com/vault' }),
    people.owner,
  );
  await team.access.setPeople('vault', [], people.owner);
  const { checks } = await db.teamOf(people.maintainer);
  // While the chain of acts is held, the first cannot commit, and the second waits for its row.
  const holder = await sql.connect();
  await holder.query('BEGIN; SELECT FROM act_heads FOR UPDATE');
  const saving = Promise.all([1, 2].map(() => checks.configure('shop', settings, people.maintainer)));
  const waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(async () => (await sql.query(waiting)).rowCount, { timeout: 30_000 }).toBe(2);
  await holder.query('COMMIT').finally(() => holder.release());
  expect(await saving).toEqual(Array(2).fill({ ...settings, error: null }));
});
