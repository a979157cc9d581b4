import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shippedPath } from '@warrant/config';
import type Docker from 'dockerode';
import { z } from 'zod';
import { guestBundle } from '../backend.ts';
import { SandboxUnavailable } from '../interface.ts';
import { RUNTIME } from '../layout.ts';
import { choreLabels, confined, LABELS, namedVolume } from './containers.ts';
import { logOf, putFiles, succeeds } from './engine.ts';
import { defaultImage, obtainImage } from './image.ts';
import { NETWORK_FILES } from './network.ts';

const STALE_MS = 7 * 86_400_000;

const Dated = z.object({ Name: z.string(), CreatedAt: z.coerce.date() });

export interface Runtime {
  /** Holds the guest, the browser's program, Node, git and ripgrep. Named after its content, so installations may share it. */
  volume: string;
  /** Where the volume lies on the engine's machine. */
  folder: string;
  /** The image that they came from, which also runs the store's keeper. */
  image: string;
}

/** The operator's image is tried first, so that an engine with no network needs no other. */
export async function provideRuntime(
  docker: Docker,
  installation: string,
  ownImage: string | undefined,
): Promise<Runtime> {
  let complaint = '';
  for (const name of new Set([ownImage ?? defaultImage(), defaultImage()])) {
    const filled = await fill(docker, installation, await obtainImage(docker, name));
    if (typeof filled !== 'string') return filled;
    complaint = filled;
  }
  throw new SandboxUnavailable(
    `The guest's runtime could not be copied from ${defaultImage()}: ${complaint}\nDelete that image to have it built again.`,
  );
}

/** The guest and the browser's program, by their paths in the runtime. */
function shippedFiles(): [string, Buffer][] {
  const dist = dirname(guestBundle());
  const folder = join(dist, 'browser');
  const browser = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return ['guest.cjs', ...browser.toSorted().map((path) => `browser/${path}`)]
    .filter((path) => statSync(join(dist, path)).isFile())
    .map((path) => [path, readFileSync(join(dist, path))]);
}

/** Gives the reason where the image cannot supply a runtime. */
async function fill(docker: Docker, installation: string, image: string): Promise<Runtime | string> {
  const files = [...shippedFiles(), ...Object.entries(NETWORK_FILES)];
  const script = readFileSync(shippedPath('docker', 'fill-runtime.sh'), 'utf8').replaceAll('\r', '');
  const hash = createHash('sha256').update(image).update(script);
  for (const [path, bytes] of files) hash.update(path).update(bytes);
  const volume = `warrant-runtime-${hash.digest('hex').slice(0, 16)}`;
  await docker.createVolume({ Name: volume, Labels: { [LABELS.runtime]: '' } });

  const command = ['/bin/sh', '-c', 'flock "$1" sh -c "$0" fill "$1"', script, RUNTIME];
  const host = { ReadonlyRootfs: false, Mounts: [namedVolume(volume, RUNTIME, 'write')] };
  const filler = await docker.createContainer({
    ...confined(image, command, host),
    User: '0:0',
    Labels: choreLabels(installation),
  });
  try {
    await putFiles(
      filler,
      files.map(([path, bytes]) => [`warrant-shipped/${path}`, bytes]),
    );
    if (!(await succeeds(filler))) return await logOf(filler);
    return { volume, image, folder: (await docker.getVolume(volume).inspect()).Mountpoint };
  } finally {
    await filler.remove({ force: true, v: true });
  }
}

/** Deletes a killed worker's stopped chores, and the runtimes of earlier versions that no container uses. */
export async function sweepLeftovers(docker: Docker, installation: string, current: string): Promise<void> {
  const label = [`${LABELS.installation}=${installation}`, LABELS.chore];
  await docker.pruneContainers({ filters: { label, until: ['1h'] } });
  const { Volumes } = await docker.listVolumes({ filters: { label: [LABELS.runtime] } });
  const stale = z
    .array(Dated)
    .parse(Volumes)
    .filter(({ Name, CreatedAt }) => Name !== current && Date.now() - CreatedAt.getTime() > STALE_MS);
  await Promise.allSettled(stale.map(({ Name }) => docker.getVolume(Name).remove()));
}
