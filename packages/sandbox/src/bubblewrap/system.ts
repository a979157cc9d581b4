import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { HOME, HOSTS, SANDBOX_UID } from '../layout.ts';
import { findToolchains } from './toolchains.ts';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store'];
const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/local/sbin', '/usr/sbin', '/sbin'];
/** Inside the system folders, but where package managers keep the operator's settings. */
const HIDDEN = ['/usr/etc', '/usr/local/etc'];

/** What programs need of /etc. The rest stays out, since a list of secrets could never be complete. */
const ETC =
  /^(alternatives|ld\.so\..*|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|magic|fonts|chromium\.d|terminfo|locale\.alias|java.*|python[\d.]*|perl|crypto-policies)$/;
const ETC_PARTS = ['ssl/certs', 'ssl/openssl.cnf', 'pki/ca-trust', 'pki/tls/certs', 'maven/m2.conf', 'maven/logging'];

const OWN_ETC = {
  passwd: `root:x:0:0::/root:/bin/false\nsandbox:x:${SANDBOX_UID}:${SANDBOX_UID}::${HOME}:/bin/bash\n`,
  group: `root:x:0:\nsandbox:x:${SANDBOX_UID}:\n`,
  hosts: HOSTS,
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
};

/** The part of the host that every sandbox sees, read-only. */
export interface HostSystem {
  /** Arguments for bubblewrap. */
  mounts: string[];
  /** Small files, by their path in the sandbox. bubblewrap copies one far sooner than it mounts one. */
  files: Record<string, string>;
  /** The worker's own Node, which runs the guest. */
  node: string;
  env: Record<string, string>;
  /** Changes when a toolchain or the system’s release does. */
  id: string;
}

const within = (path: string, folders: string[]): boolean => folders.some((each) => `${path}/`.startsWith(`${each}/`));

/** bubblewrap would make the folders above a mount as closed as the host's, and root's home is closed to everyone. */
function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let parent = dirname(path); parent !== '/'; parent = dirname(parent)) parents.unshift('--dir', parent);
  return parents;
}

const bindWithParents = (path: string): string[] => [...parentsOf(path), '--ro-bind', path, path];

/** A copy is open to everyone, so only such a file is copied. */
function isOpenFile(path: string): boolean {
  const stats = fs.statSync(path);
  return stats.isFile() && (stats.mode & fs.constants.S_IROTH) !== 0;
}

/** Users and host names are our own, so that the host’s stay unknown. */
function describeEtc(folder: string): Pick<HostSystem, 'mounts' | 'files'> {
  const names = [...fs.readdirSync('/etc').filter((name) => ETC.test(name)), ...ETC_PARTS];
  const shared = names.map((name) => join('/etc', name)).filter((path) => fs.existsSync(path));
  fs.mkdirSync(folder, { recursive: true });
  const own = Object.entries(OWN_ETC).map(([name, text]) => {
    const path = join(folder, name);
    if (!fs.existsSync(path) || fs.readFileSync(path, 'utf8') !== text) fs.writeFileSync(path, text);
    return [join('/etc', name), path];
  });
  return {
    mounts: [
      '--dir',
      '/etc',
      ...shared.flatMap((path) => (isOpenFile(path) ? parentsOf(path) : bindWithParents(path))),
    ],
    files: Object.fromEntries([...shared.filter(isOpenFile).map((path) => [path, path]), ...own]),
  };
}

function fingerprint(paths: string[]): string {
  const stamps = paths.map((path) => {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    return [path, stats?.size, stats?.mtimeMs];
  });
  return createHash('sha256').update(JSON.stringify(stamps)).digest('hex').slice(0, 32);
}

export async function describeSystem(dataFolder: string, etcFolder: string): Promise<HostSystem> {
  const toolchains = await findToolchains();
  const node = fs.realpathSync(process.execPath);
  const system = SYSTEM_FOLDERS.filter((path) => fs.existsSync(path));
  const wanted = [...new Set([node, ...toolchains.flatMap(({ paths }) => paths)])];
  const extra = wanted.filter((path) => !within(path, [...system, ...wanted.filter((other) => other !== path)]));
  const data = fs.realpathSync(dataFolder);
  const hidden = [...HIDDEN, data].filter((path) => fs.existsSync(path) && within(path, [...system, ...extra]));
  const bin = toolchains.flatMap((toolchain) => toolchain.bin).filter((path) => !SYSTEM_PATH.includes(path));
  const etc = describeEtc(etcFolder);

  return {
    node,
    files: etc.files,
    mounts: [
      ...system.flatMap((path) =>
        fs.lstatSync(path).isSymbolicLink() ? ['--symlink', fs.readlinkSync(path), path] : bindWithParents(path),
      ),
      ...extra.flatMap((path) => bindWithParents(path)),
      ...hidden.flatMap((path) => ['--tmpfs', path, '--remount-ro', path]),
      ...etc.mounts,
    ],
    env: Object.assign({ PATH: [...new Set([...bin, ...SYSTEM_PATH])].join(':') }, ...toolchains.map(({ env }) => env)),
    id: fingerprint([...toolchains.map(({ witness }) => witness), '/etc/os-release', '/usr/bin/cc']),
  };
}
