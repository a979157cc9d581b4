import { z } from 'zod';
import { type Install, TOOLS } from '../install.ts';
import { frozen } from '../shell.ts';
import { membersOf, quoted, within } from '@warrant/runners';
import { isOwn, Strings, Table, type Tree } from '../tree.ts';
import { type Manager, managerOf } from './javascript-managers.ts';

const Dependencies = Table.catch({});
const Manifest = z.object({
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: Strings }).transform(({ packages }) => packages)])
    .catch([]),
  dependencies: Dependencies,
  devDependencies: Dependencies,
  optionalDependencies: Dependencies,
  peerDependencies: Dependencies,
});

/** Install scripts that download from hosts which are no registries, or that install git hooks. */
const SKIP_DOWNLOADS =
  'export PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1 PUPPETEER_SKIP_DOWNLOAD=1 PUPPETEER_SKIP_CHROMIUM_DOWNLOAD=1 CYPRESS_INSTALL_BINARY=0 CHROMEDRIVER_SKIP_DOWNLOAD=true ELECTRON_SKIP_BINARY_DOWNLOAD=1 HUSKY=0';
/** Native addons compile against Node's own headers, which node-gyp would otherwise download. */
const LOCAL_HEADERS = `export npm_config_nodedir="$(node -p 'path.resolve(process.execPath, "../..")')"`;

export async function javascriptInstalls(tree: Tree): Promise<Install[]> {
  const packages = tree.foldersWith('package.json');
  const read = async (folder: string): Promise<z.infer<typeof Manifest>> =>
    Manifest.parse(await tree.table(folder, 'package.json'));
  const covered = new Set<string>();
  const installs: Install[] = [];
  for (const folder of [...new Set([...packages, ...tree.foldersWith('pnpm-workspace.yaml')])].filter(isOwn).sort()) {
    if (covered.has(folder)) continue;
    const pnpmGlobs = Strings.parse((await tree.table(folder, 'pnpm-workspace.yaml')).packages);
    const members = [folder, ...membersOf(folder, [...(await read(folder)).workspaces, ...pnpmGlobs], packages)];
    for (const member of members) covered.add(member);
    if (!(await Promise.all(members.map(read))).some(hasDependencies)) continue;
    const manifests = members.flatMap((member) => tree.present(member, 'package.json', 'pnpm-workspace.yaml'));
    installs.push(installWith(await managerOf(tree, folder), tree, folder, manifests));
  }
  return installs;
}

function hasDependencies(manifest: z.infer<typeof Manifest>): boolean {
  const { dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
  return Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies }).length > 0;
}

function installWith(manager: Manager, tree: Tree, folder: string, manifests: string[]): Install {
  const { name, release, complaint, env = {} } = manager;
  const lock = manager.locks.find((each) => tree.has(folder, each));
  const prefix = release && `${TOOLS}/${release.replace(/[^\w.]+/g, '-').replace(/^-/, '')}`;
  const bootstrap = prefix && [
    `[ -d ${prefix} ] || npm install --global --no-audit --prefix ${prefix} ${quoted(release)}`,
  ];
  return {
    folder,
    from: [...manifests, ...(lock ? [within(folder, lock)] : [])],
    script: [
      ...(bootstrap || []),
      ...(manager.configure ?? []),
      SKIP_DOWNLOADS,
      LOCAL_HEADERS,
      lock
        ? frozen(manager.frozen, { path: within(folder, lock), complaint, update: `${name} install` })
        : manager.unlocked,
    ],
    programs: prefix ? { family: name, bin: `${prefix}/bin`, env } : undefined,
  };
}
