import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '@warrant/config';
import type Docker from 'dockerode';
import { z } from 'zod';
import { type Backend, LAST_WORDS_LENGTH, type Launched } from '../backend.ts';
import { type SandboxListing, type SandboxSpec, SandboxUnavailable, type Sidecar } from '../interface.ts';
import { RUNTIME } from '../layout.ts';
import { once } from '../once.ts';
import type { Place } from '../store/store.ts';
import { guestCommand, LABELS, namedVolume, placeMounts, sandboxContainer } from './containers.ts';
import { attach, ifMissing, messageOf, statusOf, stdioOf } from './engine.ts';
import { defaultImage, obtainImage } from './image.ts';
import type { EngineLink } from './link.ts';
import { withoutNetworkSetup } from './network.ts';
import { removeSidecars, startSidecar } from './sidecars.ts';
import { provideRuntime, sweepLeftovers } from './runtime.ts';
import { Trials } from './trials.ts';
import { VolumeStore } from './volume-store.ts';

const CONFLICT = 409;
/** How long a tag that has moved may still mean its earlier image. */
const IMAGE_ID_MS = 1000;
const REMOVAL_POLL_MS = 50;
const REMOVAL_TRIES = 600;

const Info = z.object({ NCPU: z.int(), CpuCfsQuota: z.boolean().optional() });

/** Sandboxes as containers, on an engine that may be on another machine. */
export class DockerBackend implements Backend {
  readonly name = 'docker';
  readonly store: VolumeStore;
  readonly sharing = once(() => this.trials.sharing(this.store));

  private readonly docker: Docker;
  private readonly trials: Trials;
  private readonly imageIds = new Map<string, Promise<string>>();
  private readonly runtime = once(async () => {
    const runtime = await provideRuntime(this.docker, this.installation, this.config.WARRANT_IMAGE);
    await sweepLeftovers(this.docker, this.installation, runtime.volume).catch(() => undefined);
    return runtime;
  });

  private readonly networkFiles = once(() => this.trials.networkFiles(this.config.WARRANT_SANDBOX_RUNTIME));

  private readonly engineCpus = once(async () => {
    const { NCPU, CpuCfsQuota } = Info.parse(await this.docker.info());
    return CpuCfsQuota === false ? 0 : NCPU;
  });

  constructor(
    private readonly config: Config,
    private readonly installation: string,
    private readonly link: EngineLink,
  ) {
    this.docker = link.docker;
    this.store = new VolumeStore(link.docker, installation, this.runtime);
    this.trials = new Trials(link.docker, installation, this.runtime);
  }

  checkEngine(): Promise<void> {
    return this.link.check();
  }

  /** Each run asks several times, for its keys and for its container. */
  imageId(image: string | null): Promise<string> {
    const name = image ?? this.config.WARRANT_IMAGE ?? defaultImage();
    const known = this.imageIds.get(name);
    if (known) return known;
    const found = obtainImage(this.docker, name);
    const forget = (): void => void this.imageIds.delete(name);
    this.imageIds.set(name, found);
    found.then(() => setTimeout(forget, IMAGE_ID_MS).unref(), forget);
    return found;
  }

  async launch(spec: SandboxSpec, place: Place): Promise<Launched> {
    const { config, installation } = this;
    const [image, runtime, root, engineCpus, networkFiles] = await Promise.all([
      this.imageId(spec.image),
      this.runtime(),
      this.store.root(),
      this.engineCpus(),
      this.networkFiles(),
    ]);
    const mounts = [namedVolume(runtime.volume, RUNTIME, 'read'), ...placeMounts(root, place, spec.readOnly)];
    const usual = sandboxContainer({ spec, config, installation, image, mounts, engineCpus });
    const options = networkFiles ? withoutNetworkSetup(usual, networkFiles) : usual;
    const create = (): Promise<Docker.Container> =>
      this.docker.createContainer({ ...options, name: this.containerName(spec.name) });
    let stream: Duplex | undefined;
    let errors = '';
    try {
      const container = await create().catch(async (error: unknown) => {
        if (statusOf(error) !== CONFLICT) throw error;
        // One of this name that the store has forgotten.
        await this.stop(spec.name);
        return create();
      });
      stream = stdioOf(this.docker, await attach(this.docker, container.id), (text) => {
        errors = (errors + text).slice(-LAST_WORDS_LENGTH);
      });
      await container.start();
      return { stream, lastWords: () => errors.trim() };
    } catch (error) {
      stream?.destroy();
      throw new SandboxUnavailable(
        `Docker could not start a sandbox: ${messageOf(error)}\nThe image needs /bin/sh and the engine's architecture. Run \`warrant doctor\`.`,
      );
    }
  }

  startSidecar(name: string, sidecar: Sidecar): Promise<void> {
    return startSidecar(this.docker, this.config, this.container(name), sidecar);
  }

  async connect(name: string): Promise<Duplex | null> {
    const container = this.container(name);
    try {
      const exec = await container.exec({ Cmd: guestCommand('relay'), AttachStdin: true, AttachStdout: true });
      return stdioOf(this.docker, await exec.start({ hijack: true, stdin: true }));
    } catch (error) {
      if (statusOf(error) === CONFLICT) return null;
      // The status for a container that ends between the relay's two requests differs from engine to engine.
      const found = await container.inspect().catch(ifMissing);
      if (found?.State.Running) throw error;
      return null;
    }
  }

  async stop(name: string): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        await removeSidecars(this.docker, this.installation, name);
        await this.container(name).remove({ force: true, v: true }).catch(ifMissing);
        return;
      } catch (error) {
        const underWay = statusOf(error) === CONFLICT;
        if (!underWay || tries === REMOVAL_TRIES) throw error;
        await sleep(REMOVAL_POLL_MS);
      }
    }
  }

  async list(): Promise<SandboxListing[]> {
    const label = [`${LABELS.installation}=${this.installation}`, LABELS.sandbox];
    const containers = await this.docker.listContainers({ all: true, filters: { label } });
    return containers.map(({ Labels }) => ({
      name: Labels[LABELS.sandbox] ?? '',
      task: Labels[LABELS.task] ?? '',
      epoch: Number(Labels[LABELS.epoch]),
    }));
  }

  close(): Promise<void> {
    return this.store.close();
  }

  /** Neither part can hold an underscore, so no two installations make the same name. */
  private containerName(name: string): string {
    return `warrant_${this.installation}_${name}`;
  }

  private container(name: string): Docker.Container {
    return this.docker.getContainer(this.containerName(name));
  }
}
