import type Docker from 'dockerode';
import { RUNTIME, SANDBOX_UID } from '../layout.ts';
import type { Sharing } from '../store/store.ts';
import { choreLabels, confined, guestCommand, namedVolume, placeMounts } from './containers.ts';
import { statusOf, succeeds } from './engine.ts';
import { networkMounts, withoutNetworkSetup } from './network.ts';
import type { Runtime } from './runtime.ts';
import type { VolumeStore } from './volume-store.ts';

/** Finds out which shortcuts an engine allows by taking them, since its version does not tell. */
export class Trials {
  constructor(
    private readonly docker: Docker,
    private readonly installation: string,
    private readonly runtime: () => Promise<Runtime>,
  ) {}

  async sharing(store: VolumeStore): Promise<Sharing> {
    const [{ image }, root, place] = await Promise.all([this.runtime(), store.root(), store.trial()]);
    try {
      const options = confined(image, ['/bin/sh', '-c', ':'], { Mounts: placeMounts(root, place) });
      return (await this.passes(options)) ? 'overlay' : 'copy';
    } finally {
      await store.endTrial(place);
    }
  }

  /** The mounts that stand in for the engine's network setup under this runtime; null if they will not do. */
  async networkFiles(Runtime: string | undefined): Promise<Docker.MountSettings[] | null> {
    const { image, volume, folder } = await this.runtime();
    const host = { Runtime, Mounts: [namedVolume(volume, RUNTIME, 'read')] };
    const options = { ...confined(image, guestCommand('check-network'), host), User: String(SANDBOX_UID) };
    const mounts = networkMounts(folder);
    return (await this.passes(withoutNetworkSetup(options, mounts))) ? mounts : null;
  }

  /** An engine that refuses has answered the question. One that is silent has not. */
  private async passes(options: Docker.ContainerCreateOptions): Promise<boolean> {
    let container: Docker.Container | undefined;
    try {
      container = await this.docker.createContainer({ ...options, Labels: choreLabels(this.installation) });
      return await succeeds(container);
    } catch (error) {
      if (statusOf(error) === undefined) throw error;
      return false;
    } finally {
      await container?.remove({ force: true, v: true });
    }
  }
}
