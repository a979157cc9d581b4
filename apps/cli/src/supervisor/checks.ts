import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Config } from '@warrant/config';
import { probeSandbox } from '@warrant/sandbox';
import {
  findPostgres,
  findProgram,
  findRedis,
  postgresFor,
  probePostgres,
  probeRedis,
  tryPort,
} from '@warrant/servers';
import type { Home } from '../home.ts';
import { codeOf, messageOf } from '../terminal.ts';
import type { SystemProgram } from './system-programs.ts';

/** One thing that a start depends on. Checking changes nothing. */
export interface Check {
  name: string;
  ok: boolean;
  /** What was found; for a failure, the cause and the next step. */
  text: string;
  /** What a start can do without, but not as it was asked to. */
  warning?: string;
  /** The program whose absence is the cause. */
  missing?: SystemProgram;
}

const passed = (name: string, text: string): Check => ({ name, ok: true, text });
const failed = (name: string, text: string): Check => ({ name, ok: false, text });
const absent = (name: SystemProgram): Check => ({ ...failed(name, `${name} is not installed.`), missing: name });
const program = (name: SystemProgram, path: string | undefined): Check => (path ? passed(name, path) : absent(name));

function checkHome({ folder }: Home): Check {
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const unusable = (why: string): Check =>
    failed('Data folder', `${folder} cannot hold Warrant's data: ${why}. Set WARRANT_HOME to another folder.`);
  if (!statSync(nearest).isDirectory()) return unusable(`${nearest} is a file`);
  try {
    accessSync(nearest, constants.W_OK | constants.X_OK);
    return passed('Data folder', folder);
  } catch {
    return unusable(`you may not write to ${nearest}`);
  }
}

async function checkPort({ PORT, WARRANT_HOST, url }: Config, home: Home): Promise<Check> {
  const instance = home.runningInstance();
  if (instance) return passed('Address', `${instance.url}, running`);
  try {
    await tryPort(PORT, WARRANT_HOST);
    return passed('Address', url);
  } catch (error) {
    const advice: Record<string, string> = {
      EADDRINUSE: `Port ${PORT} is in use by another program. Stop it, or set PORT to a free port.`,
      EACCES: `You may not listen on port ${PORT}. Set PORT to 1024 or above.`,
    };
    const fallback = `Warrant cannot listen on ${WARRANT_HOST} (${messageOf(error)}). Set WARRANT_HOST to an address of this machine.`;
    return failed('Address', advice[codeOf(error) ?? ''] ?? fallback);
  }
}

/** The URL itself is never shown, because it holds a password. */
async function checkServer(name: string, variable: string, probe: Promise<void>): Promise<Check> {
  try {
    await probe;
    return passed(name, `answers at ${variable}`);
  } catch (error) {
    return failed(
      name,
      `${name} at ${variable} cannot be used: ${messageOf(error).replace(/\.$/, '')}.\n` +
        `Start that server or correct ${variable}, or unset it and Warrant runs a private one.`,
    );
  }
}

async function checkPostgres({ DATABASE_URL }: Config, home: Home): Promise<Check> {
  if (DATABASE_URL) return checkServer('Postgres', 'DATABASE_URL', probePostgres(DATABASE_URL));
  try {
    const { major, folder } = postgresFor(home.postgres);
    return passed('Postgres', `version ${major} in ${folder}`);
  } catch (error) {
    return findPostgres().length === 0 ? absent('Postgres') : failed('Postgres', messageOf(error));
  }
}

async function checkRedis({ REDIS_URL }: Config): Promise<Check> {
  return REDIS_URL ? checkServer('Redis', 'REDIS_URL', probeRedis(REDIS_URL)) : program('Redis', findRedis());
}

async function checkSandbox(config: Config): Promise<Check> {
  const probe = await probeSandbox(config);
  if (probe.ok) return { ...passed('Sandbox', probe.detail), warning: probe.warning };
  const needsBubblewrap = process.platform === 'linux' && probe.driver !== 'docker' && !findProgram('bwrap');
  return needsBubblewrap ? absent('bubblewrap') : failed('Sandbox', probe.detail);
}

export async function runChecks(config: Config, home: Home): Promise<Check[]> {
  return [
    checkHome(home),
    program('git', findProgram('git')),
    program('ripgrep', findProgram('rg')),
    ...(await Promise.all([
      checkPostgres(config, home),
      checkRedis(config),
      checkSandbox(config),
      checkPort(config, home),
    ])),
  ];
}

export const missingPrograms = (checks: Check[]): SystemProgram[] => checks.flatMap(({ missing }) => missing ?? []);
