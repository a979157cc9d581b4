import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '@warrant/config';
import { ORPHAN_MS } from '../backend.ts';
import { BROWSER_FOLDER } from '../browser/messages.ts';
import { WORKSPACE } from '../interface.ts';
import { HOSTNAME, RUNTIME, SANDBOX_UID, STATE, WRITTEN } from '../layout.ts';
import { overlayOptions, type Part, PARTS, type Place } from '../store/store.ts';
import type { GuestSettings } from '../wire/calls.ts';
import type { HostSystem } from './system.ts';

/** The descriptors that the launcher hands down. */
export const SOCKET_FD = 3;
export const INFO_FD = 4;
/** Those of `HostSystem.files` follow, in order. */
const FIRST_FILE_FD = 5;

export interface Launch {
  config: Config;
  system: HostSystem;
  bwrap: string;
  guest: string;
  /** The store's folder, which is also the working directory. */
  root: string;
  place: Place;
  asRoot: boolean;
  readOnly?: boolean;
}

/**
 * Mounts the layers in a namespace that ends with `command`, so that nothing is left to unmount. Each overlay covers
 * its own work folder. Paths are relative, because mount options cannot hold every character that a data folder can.
 */
export function withLayers(place: Place, asRoot: boolean, command: string[]): string[] {
  if (place.layers.length === 0) return command;
  const mount = 'mount -n -i -c -t overlay -o "$1" overlay "$2" && shift 2';
  const script = [...PARTS.map(() => mount), 'exec "$@"'].join(' && ');
  const mounts = PARTS.flatMap((part) => [overlayOptions('.', place, part, asRoot), join(place.folder, 'work', part)]);
  const namespaces = asRoot ? ['--mount'] : ['--user', '--map-root-user', '--mount'];
  return ['unshare', ...namespaces, 'sh', '-c', script, 'sh', ...mounts, ...command];
}

/** Root sets up the mounts, which may lie behind closed folders, and gives up everything before the guest starts. */
function identity(asRoot: boolean): { options: string[]; drop: string[] } {
  const uid = String(SANDBOX_UID);
  if (!asRoot) return { options: ['--unshare-user', '--uid', uid, '--gid', uid, '--cap-drop', 'ALL'], drop: [] };
  return {
    options: ['--cap-drop', 'ALL', ...['CAP_SETUID', 'CAP_SETGID', 'CAP_SETPCAP'].flatMap((cap) => ['--cap-add', cap])],
    drop: ['setpriv', '--reuid', uid, '--regid', uid, '--clear-groups', '--inh-caps=-all', '--bounding-set=-all'],
  };
}

export function commandLine({ config, system, bwrap, guest, root, place, asRoot, readOnly }: Launch): string[] {
  const memoryBytes = config.WARRANT_SANDBOX_MEMORY_MB * 1024 * 1024;
  const settings: GuestSettings = { socketFd: SOCKET_FD, memoryBytes, orphanMs: ORPHAN_MS };
  // The kernel counts processes by user, and under root all sandboxes are one user.
  const processes = config.WARRANT_SANDBOX_PROCESSES * (asRoot ? config.WARRANT_CONCURRENCY : 1);
  const layered = place.layers.length > 0;
  const files = (part: Part): string => join(root, place.folder, layered ? 'work' : 'files', part);
  const { options, drop } = identity(asRoot);

  const words = [
    [bwrap, '--unshare-net', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    options,
    ['--hostname', HOSTNAME, '--info-fd', String(INFO_FD)],
    ['--proc', '/proc', '--dev', '/dev', '--perms', '1777', '--tmpfs', '/dev/shm'],
    ['--bind', join(root, place.folder, 'tmp'), '/tmp'],
    [readOnly ? '--ro-bind' : '--bind', files('workspace'), WORKSPACE, '--bind', files('state'), STATE],
    system.mounts,
    Object.keys(system.files).flatMap((path, index) => [
      '--perms',
      '0644',
      '--file',
      String(FIRST_FILE_FD + index),
      path,
    ]),
    ['--dir', dirname(RUNTIME), '--dir', RUNTIME, '--ro-bind', guest, `${RUNTIME}/guest.cjs`],
    layered ? ['--ro-bind', join(root, place.folder, 'files', 'workspace'), WRITTEN] : [],
    ['--symlink', system.node, `${RUNTIME}/node`, '--ro-bind-try', join(dirname(guest), 'browser'), BROWSER_FOLDER],
    ['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', '/', '--clearenv'],
    Object.entries(system.env).flatMap(([name, value]) => ['--setenv', name, value]),
    drop,
    ['prlimit', `--nproc=${Math.min(processes, ownProcessLimit())}`, '--core=0'],
    [system.node, `${RUNTIME}/guest.cjs`, 'serve', JSON.stringify(settings)],
  ];
  return withLayers(place, asRoot, words.flat());
}

/** A limit can only be lowered. */
function ownProcessLimit(): number {
  return Number(/^Max processes\s+\S+\s+(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? Infinity);
}
