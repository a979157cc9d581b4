import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Config } from '@warrant/config';
import { chooseDriver, ensureImage } from '@warrant/sandbox';
import { ensureSecretFile, type ProcessRecord, Service, type ServiceSpec } from '@warrant/servers';
import { freePort, privatePostgres, privateRedis } from '@warrant/servers';
import { type ChildName, Home } from '../home.ts';
import { messageOf, say, warn } from '../terminal.ts';
import { localUrl, type Provided, webApp, worker } from './apps.ts';
import { missingPrograms, runChecks } from './checks.ts';
import { releaseHome, takeOverHome, thisProcess } from './claim.ts';
import { watch } from './logs.ts';
import { ensureToken, exportPublicKey, migrateDatabase, signInLink, withDatabase } from './operator.ts';
import { canInstall, findInstaller, installAdvice, installWithApt } from './system-programs.ts';

async function requireChecks(config: Config, home: Home): Promise<void> {
  let checks = await runChecks(config, home);
  const onlyProgramsMissing = checks.every(({ ok, missing }) => ok || missing);
  if (missingPrograms(checks).length > 0 && onlyProgramsMissing && canInstall()) {
    say(`Installing ${missingPrograms(checks).join(', ')} with apt-get...`);
    await installWithApt(missingPrograms(checks));
    checks = await runChecks(config, home);
  }
  const missing = missingPrograms(checks);
  const problems = checks.filter(({ ok }) => !ok).map(({ text }) => text);
  if (missing.length > 0) problems.push(installAdvice(missing, findInstaller()));
  if (problems.length > 0) throw new Error(problems.join('\n'));
  for (const { warning } of checks) if (warning) warn(warning);
}

/** Brings one instance up, and takes down whatever part of it came up. */
class Supervisor {
  readonly #config: Config;
  readonly #home: Home;
  readonly #self: ProcessRecord;
  readonly #stopping: AbortSignal;
  readonly #children = new Map<ChildName, Service>();
  #claimed = false;
  #installation: string | undefined;

  constructor(config: Config, self: ProcessRecord, stopping: AbortSignal) {
    this.#config = config;
    this.#home = new Home(config.home);
    this.#self = self;
    this.#stopping = stopping;
  }

  /** Returns a sign-in link. */
  async up(): Promise<string> {
    const [config, home] = [this.#config, this.#home];
    // A leftover web app would fail the check of the port, but a start that fails its checks creates nothing.
    if (existsSync(home.run)) await this.#takeOver();
    await requireChecks(config, home);
    if (!this.#claimed) await this.#takeOver();
    await ensureImage(config, (line) => say(line, 'quiet'));

    const provided = await this.#startServers();
    const { DATABASE_URL: databaseUrl, WARRANT_SECRET: secret } = provided;
    await migrateDatabase(databaseUrl);
    const link = await withDatabase(databaseUrl, secret, async (db) => {
      this.#installation = (await db.installation()).id;
      await ensureToken(db, home);
      await exportPublicKey(db, home);
      return signInLink(db, config.url);
    });
    home.announce({
      supervisor: this.#self,
      url: config.url,
      localUrl: localUrl(config),
      ...(!config.DATABASE_URL && { databaseUrl }),
    });

    say('Starting the web app and the worker...');
    await Promise.all([
      this.#launch('web', webApp(config, provided)),
      this.#launch('worker', worker(config, provided)),
    ]);
    return link;
  }

  /** The apps go first: the worker needs the database in order to hand back its leases. */
  async down({ sandboxes }: { sandboxes: 'keep' | 'remove' }): Promise<void> {
    const stop = async (name: ChildName): Promise<void> => this.#children.get(name)?.stop();
    await Promise.all([stop('web'), stop('worker')]);
    if (sandboxes === 'remove')
      await this.#removeSandboxes().catch((error: unknown) =>
        warn(`Some sandboxes may still be running: ${messageOf(error)}`),
      );
    await Promise.all([stop('postgres'), stop('redis')]);
    if (this.#claimed) releaseHome(this.#home);
  }

  /** With a database of the operator's own, other workers may be using this installation's containers. */
  async #removeSandboxes(): Promise<void> {
    if (!this.#installation) return;
    const driver = await chooseDriver(this.#config, this.#installation);
    const shared = driver.name === 'docker' && this.#config.DATABASE_URL;
    if (!shared) await Promise.all((await driver.list()).map(({ name }) => driver.remove(name)));
    await driver.close();
  }

  async #takeOver(): Promise<void> {
    await takeOverHome(this.#home, this.#self);
    this.#claimed = true;
  }

  async #startServers(): Promise<Provided> {
    const { DATABASE_URL, REDIS_URL, WARRANT_SECRET, WARRANT_PREVIEW_PORT } = this.#config;
    const startPrivate = async (name: 'postgres' | 'redis'): Promise<string> => {
      const server = await (name === 'postgres' ? privatePostgres : privateRedis)(this.#home[name]);
      say(`Starting ${server.name}...`);
      await this.#launch(name, server);
      return server.url;
    };
    return {
      DATABASE_URL: DATABASE_URL ?? (await startPrivate('postgres')),
      REDIS_URL: REDIS_URL ?? (await startPrivate('redis')),
      WARRANT_SECRET: WARRANT_SECRET ?? ensureSecretFile(this.#home.secret),
      WARRANT_PREVIEW_PORT: String(WARRANT_PREVIEW_PORT ?? (await freePort())),
    };
  }

  async #launch(name: ChildName, spec: ServiceSpec): Promise<void> {
    this.#stopping.throwIfAborted();
    const service = new Service(spec, watch(this.#home, name, this.#stopping));
    this.#children.set(name, service);
    await service.ready(this.#stopping);
  }
}

/** Runs everything in the foreground until a signal asks it to stop. */
export async function start(config: Config): Promise<void> {
  const self = thisProcess();
  const stop = new AbortController();
  // One Ctrl-C arrives twice, from the terminal and from npm, so a repeated signal cannot mean "hurry".
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort(signal));
  const stopAsked = once(stop.signal, 'abort');

  const supervisor = new Supervisor(config, self, stop.signal);
  try {
    const link = await Promise.race([supervisor.up(), stopAsked]);
    if (typeof link === 'string') {
      say(`\nWarrant is running at ${config.url}`, 'good');
      say(`\nSign in with this link, which works once:\n\n  ${link}\n`);
      say(`Data and logs are in ${config.home}. Ctrl-C stops everything.`, 'quiet');
    }
    await stopAsked;
    say('\nStopping...');
  } finally {
    stop.abort();
    // SIGTERM is how a service is restarted, and the next worker adopts the sandboxes with their running commands.
    await supervisor.down({ sandboxes: stop.signal.reason === 'SIGTERM' ? 'keep' : 'remove' });
  }
}
