import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Config, serverSettings } from '@warrant/config';
import { connect, LEASE_MS } from '@warrant/db';
import { Doorbell, Signals } from '@warrant/queue';
import { chooseDriver, type PackageRegistries, packageRegistries } from '@warrant/sandbox';
import type { Logger } from 'pino';
import { collectCaches } from './caches.ts';
import { gauge } from './capacity.ts';
import { EngineWatch } from './engine-watch.ts';
import { advanceRuns } from './eval-runs.ts';
import { watchForges } from './forge/watch.ts';
import { enforceRetention, indexLogs } from './history.ts';
import { Notifier } from './notify.ts';
import { Observer } from './observe/observer.ts';
import { reportWorker } from './observe/report.ts';
import { PluginSet } from './plugins/plugins.ts';
import { servePreviews } from './preview/server.ts';
import { expireApprovals, sweepSandboxes, takeUpDueTasks } from './reconcile.ts';
import type { Services } from './services.ts';
import { Tenures } from './tenures.ts';
import { WebhookSender } from './webhooks/sender.ts';

const INBOX_CONCURRENCY = 8;
const HAND_OVER_MS = 8000;
const LAST_NOTICES_MS = 3000;

/** Starts taking tasks. `stop` hands them over to other workers, and closes every connection. */
export async function startWorker(config: Config, parentLogger: Logger): Promise<{ stop(): Promise<void> }> {
  const { databaseUrl, redisUrl, secret } = serverSettings(config);
  const db = connect(databaseUrl, secret);
  const installation = (await db.installation()).id;
  const driver = await chooseDriver(config, installation);
  let registries: Promise<PackageRegistries> | undefined;
  const id = `${hostname()}-${randomBytes(3).toString('hex')}`;
  const logger = parentLogger.child({ worker: id });
  const services: Services = {
    id,
    config,
    db,
    doorbell: new Doorbell(redisUrl, installation),
    signals: new Signals(redisUrl, installation),
    driver,
    registries: () => (registries ??= packageRegistries()),
    plugins: await PluginSet.load(config, logger),
    readings: gauge(config.home),
    logger,
    observer: await Observer.open(config, id, logger),
  };
  const { doorbell, signals } = services;
  const engine = new EngineWatch(services);
  const tenures = new Tenures(services, engine);
  const notifier = new Notifier(services);
  await db.pushKeys().catch((error: unknown) => logger.warn({ err: error }, 'Could not read the push keys'));

  const stopping = new AbortController();
  // Every chore listens to it.
  setMaxListeners(0, stopping.signal);
  const webhooks = new WebhookSender(services, stopping.signal);
  const every = async (ms: number, what: string, work: () => Promise<unknown>): Promise<void> => {
    while (!stopping.signal.aborted) {
      await work().catch((error: unknown) => logger.warn({ err: error }, `Could not ${what}`));
      await sleep(ms, undefined, { signal: stopping.signal }).catch(() => {});
    }
  };
  const beat = async (): Promise<void> => {
    await db.workers.beat({ id, driver: driver.name, obstacle: tenures.obstacle });
    if (config.WARRANT_HEARTBEAT_FILE) await writeFile(config.WARRANT_HEARTBEAT_FILE, id);
  };
  // A report needs the row that the first beat makes. The chore below says why one fails.
  await beat().catch(() => {});
  const chores = [
    every(LEASE_MS / 4, 'renew the leases', () => Promise.all([tenures.renew(), beat()])),
    every(5000, 'report on this worker', () => reportWorker(services)),
    every(1000, 'look for due tasks', () => takeUpDueTasks(services, tenures)),
    every(60 * 60_000, 'collect old caches', () => collectCaches(services)),
    every(1000, 'send the notices', () => notifier.round()),
    every(1000, 'advance the eval runs', () => advanceRuns(services)),
    every(1000, 'send the webhooks', () => webhooks.round()),
    every(60 * 60_000, 'prune the deliveries of webhooks', () => db.webhookOutbox.prune()),
    every(1000, 'watch the forges and triggers', watchForges(services)),
    every(2000, 'expire approvals', () => expireApprovals(services)),
    every(5000, 'index the logs', () => indexLogs(services, stopping.signal)),
    every(60_000, 'remove expired content', () => enforceRetention(services)),
    every(15_000, 'sweep the sandboxes', async () => engine.isAway || sweepSandboxes(services)),
  ];
  // A stop does not wait for this one, which a silent engine holds up.
  void every(2000, 'reach the Docker engine', () => engine.look());
  const lanes = [
    doorbell.answer('work', 1, () => tenures.fill()),
    doorbell.answer('inbox', INBOX_CONCURRENCY, (task) => tenures.readInbox(task)),
  ];
  const stopPreviews = await servePreviews(services);
  logger.info({ driver: driver.name }, 'The worker is ready');

  return {
    async stop() {
      logger.info('The worker is handing over its tasks');
      const handedOver = Promise.all([...lanes.map((stop) => stop()), tenures.handOver(), stopPreviews()]);
      await Promise.race([handedOver, sleep(HAND_OVER_MS, undefined, { ref: false })]);
      stopping.abort();
      await Promise.all(chores);
      await Promise.race([
        Promise.all([notifier.idle(), webhooks.idle()]),
        sleep(LAST_NOTICES_MS, undefined, { ref: false }),
      ]);
      await db.workers.leave(id).catch(() => {});
      services.plugins.stop();
      signals.close();
      await Promise.all([doorbell.close(), db.close(), driver.close(), services.observer.close()]);
    },
  };
}
