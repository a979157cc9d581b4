import { execFile } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '@warrant/config';
import { type Descriptor, releaseProgram } from '@warrant/launcher';
import { type Backend, guestBundle, LAST_WORDS_LENGTH, type Launched } from '../backend.ts';
import { findProgram } from '../host-programs.ts';
import { type SandboxListing, type SandboxSpec, SandboxUnavailable } from '../interface.ts';
import { SANDBOX_UID } from '../layout.ts';
import { once } from '../once.ts';
import { FolderStore } from '../store/folder-store.ts';
import type { Place, Sharing } from '../store/store.ts';
import { commandLine, withLayers } from './command-line.ts';
import { type BubblewrapHost, LAUNCH_ENV } from './host.ts';
import { connectToGuest, lendSocket } from './socket.ts';
import { describeSystem } from './system.ts';

const STOP_POLL_MS = 2;
const STOP_LIMIT_MS = 30_000;

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Sandboxes made of the host's own system folders and Linux namespaces. */
export class BubblewrapBackend implements Backend {
  readonly name = 'bubblewrap';
  readonly store: FolderStore;
  readonly sharing = once(() => this.tryOverlay());
  private readonly root: string;
  private readonly describe = once(() => describeSystem(this.config.home, join(this.root, 'etc')));

  constructor(
    private readonly config: Config,
    installation: string,
    private readonly host: BubblewrapHost,
  ) {
    const folder = join(config.home, 'sandboxes', installation);
    this.store = new FolderStore(folder, host.asRoot ? SANDBOX_UID : null);
    this.root = realpathSync(folder);
  }

  /** There are no images here: every sandbox runs on the host's toolchains. */
  async imageId(): Promise<string> {
    return `host:${(await this.describe()).id}`;
  }

  async startSidecar(): Promise<void> {
    throw new SandboxUnavailable(
      'bubblewrap cannot run an image. Give the service a command, or use the Docker driver.',
    );
  }

  async launch({ name, readOnly }: SandboxSpec, place: Place): Promise<Launched> {
    const { config, root } = this;
    const system = await this.describe();
    const launch = { ...this.host, config, root, place, readOnly, system, guest: guestBundle() };
    const [program = '', ...args] = commandLine(launch);
    const folder = this.folder(name);
    const descriptors: Descriptor[] = [
      'ignore',
      'ignore',
      { path: join(folder, 'log'), flags: 'a' },
      'socket',
      { path: join(folder, 'info.json'), flags: 'w' },
      ...Object.values(system.files).map((path) => ({ path, flags: 'r' as const })),
    ];
    await lendSocket(folder, (socket) =>
      releaseProgram({ program, args, cwd: root, env: LAUNCH_ENV }, descriptors, socket),
    );
    const stream = await connectToGuest(folder);
    const lastWords = (): string => readOrEmpty(join(folder, 'log')).slice(-LAST_WORDS_LENGTH).trim();
    if (stream) return { stream, lastWords };
    throw new SandboxUnavailable(`bubblewrap did not start: ${lastWords()}\nRun \`warrant doctor\`.`);
  }

  connect(name: string): Promise<Duplex | null> {
    return connectToGuest(this.folder(name));
  }

  /** The kernel ends every process of a namespace before it lets the first one finish dying. */
  async stop(name: string): Promise<void> {
    const folder = this.folder(name);
    const pid = Number(/"child-pid": *(\d+)/.exec(readOrEmpty(join(folder, 'info.json')))?.[1]);
    // The id may have passed to another process, which would not have our folder among its arguments.
    if (!readOrEmpty(`/proc/${pid}/cmdline`).includes(`\0${folder}/`)) return;
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      return;
    }
    for (let waited = 0; /^State:\s+[^ZX\s]/m.test(readOrEmpty(`/proc/${pid}/status`)); waited += STOP_POLL_MS) {
      if (waited > STOP_LIMIT_MS) throw new Error(`The sandbox ${name} would not stop. Look at process ${pid}.`);
      await sleep(STOP_POLL_MS);
    }
  }

  async list(): Promise<SandboxListing[]> {
    return [];
  }

  close(): Promise<void> {
    return this.store.settle();
  }

  private folder(name: string): string {
    return join(this.root, 'sandboxes', name, 'run');
  }

  private async tryOverlay(): Promise<Sharing> {
    if (!findProgram('unshare', LAUNCH_ENV.PATH)) return 'copy';
    const place = await this.store.trial();
    const [program = '', ...args] = withLayers(place, this.host.asRoot, this.host.trial);
    const failure = await new Promise((resolve) =>
      execFile(program, args, { cwd: this.root, env: LAUNCH_ENV }, resolve),
    );
    await this.store.endTrial(place);
    return failure ? 'copy' : 'overlay';
  }
}
