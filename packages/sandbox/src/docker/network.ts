import type Docker from 'dockerode';
import { HOSTNAME, HOSTS } from '../layout.ts';

/** What the engine writes for a container whose network it sets up. Some resolvers fail where no server is named. */
export const NETWORK_FILES: Record<string, string> = {
  'etc/hosts': HOSTS,
  'etc/hostname': `${HOSTNAME}\n`,
  'etc/resolv.conf': 'nameserver 127.0.0.1\n',
};

/** `folder` holds `NETWORK_FILES`, on the engine's machine. */
export function networkMounts(folder: string): Docker.MountSettings[] {
  return Object.keys(NETWORK_FILES).map((path) => ({
    Type: 'bind',
    Source: `${folder}/${path}`,
    Target: `/${path}`,
    ReadOnly: true,
  }));
}

/**
 * Setting up even the network `none` takes the engine as long as all the rest of a container's start. Told to set up
 * nothing, it still leaves the container a namespace of its own, with a loopback.
 */
export function withoutNetworkSetup(
  options: Docker.ContainerCreateOptions,
  networkFiles: Docker.MountSettings[],
): Docker.ContainerCreateOptions {
  const Mounts = [...(options.HostConfig?.Mounts ?? []), ...networkFiles];
  return { ...options, NetworkDisabled: true, HostConfig: { ...options.HostConfig, Mounts, ExtraHosts: [] } };
}
