import { createHash } from 'node:crypto';
import type { Config } from '@warrant/config';
import { z } from 'zod';
import { BubblewrapBackend } from './bubblewrap/backend.ts';
import { type BubblewrapHost, checkHost } from './bubblewrap/host.ts';
import { isSecuredRemote } from './docker/address.ts';
import { DockerBackend } from './docker/backend.ts';
import { messageOf } from './docker/engine.ts';
import { defaultImage, findImage, obtainImage } from './docker/image.ts';
import { EngineLink } from './docker/link.ts';
import { Driver } from './driver.ts';
import { type SandboxDriver, SandboxUnavailable } from './interface.ts';

type Choice =
  | { driver: 'docker'; link: EngineLink }
  | { driver: 'bubblewrap'; host: BubblewrapHost; whyNotDocker?: string };

export interface SandboxProbe {
  driver: SandboxDriver['name'] | null;
  ok: boolean;
  detail: string;
  /** Why the engine that `DOCKER_HOST` names is not used. */
  warning?: string;
}

const Runtimes = z.object({ Runtimes: z.record(z.string(), z.unknown()).catch({}) });

/** Whoever asks for a stronger runtime must never get a weaker one. */
async function withRuntime(runtime: string, { WARRANT_SANDBOX: wanted, DOCKER_HOST }: Config): Promise<Choice> {
  if (wanted === 'bubblewrap') throw new SandboxUnavailable('WARRANT_SANDBOX_RUNTIME needs WARRANT_SANDBOX=docker.');
  const link = await EngineLink.open(DOCKER_HOST);
  const known = Object.keys(Runtimes.parse(await link.docker.info()).Runtimes);
  if (known.includes(runtime)) return { driver: 'docker', link };
  throw new SandboxUnavailable(
    `The Docker engine has no runtime ${runtime}, only ${known.join(', ')}. Install it there, or unset WARRANT_SANDBOX_RUNTIME.`,
  );
}

/** Nor may sandboxes that were given a machine of their own come to run on this one. */
const demanded = ({ WARRANT_SANDBOX, DOCKER_HOST }: Config): Config['WARRANT_SANDBOX'] =>
  WARRANT_SANDBOX ?? (isSecuredRemote(DOCKER_HOST) ? 'docker' : undefined);

async function choose(config: Config): Promise<Choice> {
  const { WARRANT_SANDBOX_RUNTIME: runtime, DOCKER_HOST } = config;
  const wanted = demanded(config);
  if (runtime) return withRuntime(runtime, config);
  const complaints: string[] = [];
  const note = (error: unknown): null => {
    complaints.push(messageOf(error));
    return null;
  };
  const link = wanted === 'bubblewrap' ? null : await EngineLink.open(DOCKER_HOST).catch(note);
  if (link) return { driver: 'docker', link };
  const host = wanted === 'docker' ? null : await checkHost().catch(note);
  if (host) return { driver: 'bubblewrap', host, whyNotDocker: DOCKER_HOST && complaints[0] };
  throw new SandboxUnavailable(complaints.join('\n'));
}

/** The installation as it appears in the names of folders, containers and volumes. */
function labelOf(installation: string): string {
  if (/^[A-Za-z0-9-]{1,40}$/.test(installation)) return installation;
  return createHash('sha256').update(installation).digest('hex').slice(0, 32);
}

/** The driver that `WARRANT_SANDBOX` names; by default Docker where an engine answers, else bubblewrap. */
export async function chooseDriver(config: Config, installation: string): Promise<SandboxDriver> {
  const choice = await choose(config);
  const label = labelOf(installation);
  return new Driver(
    choice.driver === 'docker'
      ? new DockerBackend(config, label, choice.link)
      : new BubblewrapBackend(config, label, choice.host),
  );
}

/** Says which driver would be used and whether it can work. Changes nothing. */
export async function probeSandbox(config: Config): Promise<SandboxProbe> {
  try {
    const choice = await choose(config);
    if (choice.driver === 'bubblewrap') {
      const warning = choice.whyNotDocker && `${choice.whyNotDocker} Sandboxes run on this machine instead.`;
      return {
        driver: 'bubblewrap',
        ok: true,
        detail: 'bubblewrap, with the toolchains on this machine’s PATH',
        warning,
      };
    }
    const image = config.WARRANT_IMAGE ?? defaultImage();
    const state = (await findImage(choice.link.docker, image)) ? '' : ', which the next start will build or pull';
    const { Version } = await choice.link.docker.version();
    const runtime = config.WARRANT_SANDBOX_RUNTIME ? ` under ${config.WARRANT_SANDBOX_RUNTIME}` : '';
    const where = config.DOCKER_HOST ? ` at ${config.DOCKER_HOST}` : '';
    return {
      driver: 'docker',
      ok: true,
      detail: `Docker ${Version}${where}${runtime}, with the image ${image}${state}`,
    };
  } catch (error) {
    return { driver: demanded(config) ?? null, ok: false, detail: messageOf(error) };
  }
}

/** Where Docker is the driver, builds the default image or pulls `WARRANT_IMAGE` if the engine lacks it. */
export async function ensureImage(config: Config, onProgress: (line: string) => void): Promise<void> {
  const choice = await choose(config);
  if (choice.driver === 'docker')
    await obtainImage(choice.link.docker, config.WARRANT_IMAGE ?? defaultImage(), onProgress);
}
