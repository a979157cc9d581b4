import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfig } from '@warrant/config';
import { connect, migrate } from '@warrant/db';
import { openTrees } from '@warrant/git';
import { Submission } from '@warrant/protocol';
import { Doorbell, Signals } from '@warrant/queue';
import { chooseDriver } from '@warrant/sandbox';
import { startModel } from '@warrant/testing/model';
import { makeRepo } from '@warrant/testing/repo';
import { bundleGuest } from '@warrant/testing/sandbox';
import { testServers } from '@warrant/testing/servers';
import { shop } from '@warrant/testing/shop';
import { pino } from 'pino';
import { vi } from 'vitest';
import { startWorker } from '../src/worker.ts';

export const until = (probe, timeout = 170_000) => vi.waitUntil(probe, { timeout, interval: 40 });

/**
 * A real worker with its database, Redis and sandboxes, and a scripted model. No web app.
 * With `shareRepos`, tasks on the same files have one repository, and so share its environment and equal runs.
 */
export async function startPlatform(variables = {}, { shareRepos = false } = {}) {
  bundleGuest();
  const [{ databaseUrl, redisUrl }, model] = await Promise.all([testServers(), startModel()]);
  await migrate(databaseUrl);
  const home = mkdtempSync(join(tmpdir(), 'warrant-worker-'));
  const env = {
    WARRANT_HOME: home,
    DATABASE_URL: databaseUrl,
    REDIS_URL: redisUrl,
    WARRANT_SECRET: 's'.repeat(32),
    WARRANT_SANDBOX: 'bubblewrap',
    WARRANT_MODEL: 'scripted',
    OPENAI_BASE_URL: model.url,
    ...variables,
  };
  const config = readConfig(env);
  const db = connect(databaseUrl, env.WARRANT_SECRET);
  const installation = (await db.installation()).id;
  const actor = await db.accounts.ensureOperator();
  const team = db.team(actor.teamId);
  const doorbell = new Doorbell(redisUrl, installation);
  const signals = new Signals(redisUrl, installation);
  const driver = await chooseDriver(config, installation);
  const logger = pino({ level: 'warn' });
  const repos = new Map();
  let worker = await startWorker(config, logger);

  async function announce({ task, number }) {
    signals.send(task, { type: 'input', number });
    await doorbell.ring('inbox', task, `input-${number}`);
  }

  function handle(id, script) {
    const state = () => team.tasks.state(id);
    const hasStatus = async (...wanted) => wanted.includes((await team.tasks.get(id)).status);
    return {
      id,
      script,
      state,
      events: () => team.tasks.events(id),
      send: async (input) => announce(await team.inbox.send(id, input, actor)),
      async decide(decision, comment, more = {}) {
        const [approval] = await team.approvals.list({ task: id, status: 'pending' });
        await announce(await team.inbox.decide(approval.id, { decision, scope: 'once', comment, ...more }, actor));
      },
      /** The state once the task has ended or waits for a person. */
      async rests() {
        await until(() => hasStatus('ended', 'waiting'));
        return state();
      },
      async patch() {
        const { project, tree } = await state();
        const trees = openTrees(
          join(home, 'reader'),
          { task: id, base: project },
          team.packs.source(id, project.commit),
        );
        return (await trees.patch(project.tree, tree).finally(() => trees.close())).toString();
      },
    };
  }

  async function submit({ files = shop, repo, goal = 'Discounts come out wrong.', steps = [], aside, ...more }) {
    const script = model.script(steps, { aside });
    const key = shareRepos ? JSON.stringify(files) : repos.size;
    if (!repo && !repos.has(key)) repos.set(key, makeRepo(files));
    const submission = Submission.parse({
      repo: repo ?? repos.get(key),
      goal: `${goal} ${script.tag}`,
      ...more,
      budget: { attempts: 1, ...more.budget },
    });
    const id = await team.tasks.create(submission, actor);
    let live = '';
    await signals.listen(id, 'page', ({ delta }) => (live += delta?.source === 'tool' ? delta.text : '')).ready;
    await doorbell.ring('work', id);
    return {
      ...handle(id, script),
      /** Waits until a command, which may still be running, has printed this. */
      prints: (text) => until(() => live.includes(text)),
    };
  }

  async function stopWorker() {
    await worker?.stop();
    worker = undefined;
  }

  return {
    env,
    model,
    config,
    handle,
    actor,
    db,
    team,
    driver,
    submit,
    stopWorker,
    async run(spec) {
      const task = await submit(spec);
      const state = await task.rests();
      return { ...task, ...state.ending, status: state.status, evidence: state.evidence };
    },
    async startWorker() {
      worker = await startWorker(config, logger);
    },
    async stop() {
      await stopWorker();
      await Promise.all((await driver.list()).map(({ name }) => driver.remove(name)));
      await driver.pruneEnvironments(0);
      signals.close();
      await Promise.all([driver.close(), doorbell.close(), db.close(), model.stop()]);
      for (const folder of [home, ...repos.values()]) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export const predicate = ({ evidence }, id) => evidence.predicates.find((each) => each.id === id);
