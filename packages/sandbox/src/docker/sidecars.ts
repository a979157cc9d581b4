import type { Config } from '@warrant/config';
import type Docker from 'dockerode';
import { SandboxUnavailable, type Sidecar } from '../interface.ts';
import { LABELS } from './containers.ts';
import { ifMissing, messageOf, putFiles } from './engine.ts';
import { obtainImage } from './image.ts';
import { NETWORK_FILES } from './network.ts';

const SIDECAR = 'warrant.sidecar';

/** What a server's image needs in order to own its data folder and drop to its own user. */
const CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETGID', 'SETUID', 'NET_BIND_SERVICE'];

/** Runs an image as its maker meant it to, with the sandbox's loopback for a network and none of its files. */
export async function startSidecar(
  docker: Docker,
  config: Config,
  sandbox: Docker.Container,
  { name, image, env }: Sidecar,
): Promise<void> {
  const [{ Id, Config: own }, Image] = await Promise.all([sandbox.inspect(), obtainImage(docker, image)]);
  const memory = config.WARRANT_SANDBOX_MEMORY_MB * 1024 * 1024;
  try {
    const container = await docker.createContainer({
      Image,
      Env: Object.entries(env).map(([variable, value]) => `${variable}=${value}`),
      Labels: { ...own.Labels, [SIDECAR]: name },
      HostConfig: {
        Runtime: config.WARRANT_SANDBOX_RUNTIME,
        NetworkMode: `container:${Id}`,
        CapDrop: ['ALL'],
        CapAdd: CAPABILITIES,
        SecurityOpt: ['no-new-privileges'],
        Memory: memory,
        MemorySwap: memory,
        PidsLimit: config.WARRANT_SANDBOX_PROCESSES,
        LogConfig: { Type: 'json-file', Config: { 'max-size': '1m' } },
      },
    });
    // The engine gives it the sandbox's, if it wrote those. These are copies, since some servers add names to them.
    if ('NetworkDisabled' in own && own.NetworkDisabled) await putFiles(container, Object.entries(NETWORK_FILES));
    await container.start();
  } catch (error) {
    throw new SandboxUnavailable(`Docker could not start ${image}: ${messageOf(error)}`);
  }
}

export async function removeSidecars(docker: Docker, installation: string, sandbox: string): Promise<void> {
  const label = [`${LABELS.installation}=${installation}`, `${LABELS.sandbox}=${sandbox}`, SIDECAR];
  const containers = await docker.listContainers({ all: true, filters: { label } });
  await Promise.all(
    containers.map(({ Id }) => docker.getContainer(Id).remove({ force: true, v: true }).catch(ifMissing)),
  );
}
