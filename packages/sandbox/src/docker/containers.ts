import type { Config } from '@warrant/config';
import type { ContainerCreateOptions, HostConfig, MountSettings } from 'dockerode';
import { ORPHAN_MS } from '../backend.ts';
import { type SandboxSpec, WORKSPACE } from '../interface.ts';
import { HOSTNAME, RUNTIME, SANDBOX_UID, STATE, WRITTEN } from '../layout.ts';
import { overlayOptions, type Part, type Place } from '../store/store.ts';
import type { GuestSettings } from '../wire/calls.ts';

export const LABELS = {
  installation: 'warrant.installation',
  sandbox: 'warrant.sandbox',
  task: 'warrant.task',
  epoch: 'warrant.epoch',
  runtime: 'warrant.runtime',
  chore: 'warrant.chore',
};

/** For the containers that serve the driver and run no repository's code. */
export const choreLabels = (installation: string): Record<string, string> => ({
  [LABELS.installation]: installation,
  [LABELS.chore]: '',
});

export const guestCommand = (...args: string[]): string[] => [`${RUNTIME}/node`, `${RUNTIME}/guest.cjs`, ...args];

/** A container with nothing to start from: no network, no capabilities, and none of its image's own behaviour. */
export function confined(image: string, command: string[], host: HostConfig): ContainerCreateOptions {
  return {
    Image: image,
    Entrypoint: command,
    Cmd: [],
    WorkingDir: '/',
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      NetworkMode: 'none',
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      ReadonlyRootfs: true,
      LogConfig: { Type: 'json-file', Config: { 'max-size': '1m' } },
      ...host,
    },
  };
}

function volume(source: string, target: string, options: Record<string, string> = {}): MountSettings {
  const VolumeOptions = { NoCopy: true, Labels: {}, DriverConfig: { Name: 'local', Options: options } };
  return { Type: 'volume', Source: source, Target: target, VolumeOptions };
}

export function namedVolume(name: string, target: string, access: 'read' | 'write'): MountSettings {
  return { ...volume(name, target), ReadOnly: access === 'read' };
}

/** Nameless volumes that show a place in the store. `root` is the store's folder on the engine's machine. */
export function placeMounts(root: string, place: Place, readOnly = false): MountSettings[] {
  const bind = (path: string): Record<string, string> => ({
    type: 'none',
    o: 'bind',
    device: `${root}/${place.folder}/${path}`,
  });
  const part = (name: Part): Record<string, string> =>
    place.layers.length === 0
      ? bind(`files/${name}`)
      : { type: 'overlay', device: 'overlay', o: overlayOptions(root, place, name, true) };
  // The engine takes `ReadOnly` only for a volume with a name, so the flag goes with the mount's own options.
  const workspace = part('workspace');
  if (readOnly) workspace.o = `ro,${workspace.o}`;
  const written = place.layers.length > 0 ? [volume('', WRITTEN, { ...bind('files/workspace'), o: 'ro,bind' })] : [];
  return [
    volume('', WORKSPACE, workspace),
    volume('', STATE, part('state')),
    volume('', '/tmp', bind('tmp')),
    ...written,
  ];
}

export interface SandboxContainer {
  spec: SandboxSpec;
  config: Config;
  installation: string;
  image: string;
  mounts: MountSettings[];
  /** How many the engine can limit a container to; 0 if it cannot. */
  engineCpus: number;
}

/**
 * The first process reaps orphans, and no command can signal it. It moves the worker's streams aside, since programs
 * that were set up for a container write their logs to `/proc/1/fd/1` and `2`. Without the subshell, some shells
 * would redirect their own.
 */
const FIRST_SCRIPT = [
  'exec 3<&0 4>&1 5>&2 </dev/null >/dev/null 2>&1',
  '(exec "$@" >&5 2>&5)',
  'status=$?',
  'echo "The guest ended with status $status." >&5',
  'exit $status',
];
const FIRST_PROCESS = ['/bin/sh', '-c', FIRST_SCRIPT.join('; '), 'warrant-init'];
const PIPES = { input: 3, output: 4 };

export function sandboxContainer(container: SandboxContainer): ContainerCreateOptions {
  const { spec, config, installation, image, mounts, engineCpus } = container;
  const settings: GuestSettings = { pipes: PIPES, tools: `${RUNTIME}/bin`, orphanMs: ORPHAN_MS };
  const memory = config.WARRANT_SANDBOX_MEMORY_MB * 1024 * 1024;
  return {
    ...confined(image, [...FIRST_PROCESS, ...guestCommand('serve', JSON.stringify(settings))], {
      Runtime: config.WARRANT_SANDBOX_RUNTIME,
      Init: false,
      // Its output is the worker's stream, with every file and secret that crosses it.
      LogConfig: { Type: 'none', Config: {} },
      Mounts: mounts,
      Memory: memory,
      MemorySwap: memory,
      NanoCpus: Math.round(Math.min(config.WARRANT_SANDBOX_CPUS, engineCpus) * 1e9),
      PidsLimit: config.WARRANT_SANDBOX_PROCESSES,
      ShmSize: Math.floor(memory / 4),
      Ulimits: [{ Name: 'core', Soft: 0, Hard: 0 }],
      ExtraHosts: [`${HOSTNAME}:127.0.0.1`],
    }),
    OpenStdin: true,
    StdinOnce: true,
    StopSignal: 'SIGKILL',
    Hostname: HOSTNAME,
    User: `${SANDBOX_UID}:${SANDBOX_UID}`,
    Labels: {
      [LABELS.installation]: installation,
      [LABELS.sandbox]: spec.name,
      [LABELS.task]: spec.task,
      [LABELS.epoch]: String(spec.epoch),
    },
  };
}
