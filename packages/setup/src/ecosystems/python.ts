import { WORKSPACE } from '@warrant/sandbox/interface';
import { HOME, type Install, TOOLS } from '../install.ts';
import { frozen, words } from '../shell.ts';
import { folderOf, isInside, membersOf, quoted, within } from '@warrant/runners';
import { isOwn, relative, type Tree } from '../tree.ts';
import { type PythonProject, readPythonProject } from './python-project.ts';

const MARKER = /(^|\/)(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|manage\.py)$/;
const REQUIREMENTS = /(^|\/)((tests?\/)?[\w.-]*requirements[\w.-]*|requirements\/\w+)\.txt$/;
const NAMES_A_FOLDER = /\bpath\s*=|^\s*\.|file:|^[\w-]+\//m;

/** A project, with the packages inside it that share its virtual environment. */
interface Root extends PythonProject {
  inner: PythonProject[];
}

export async function pythonInstalls(tree: Tree): Promise<Install[]> {
  const roots = (await rootsOf(tree)).filter((root) => [root, ...root.inner].some(({ declares }) => declares));
  return roots.map((root, index) => {
    const { folder, manager } = root;
    const venv = `${HOME}/.venv${index === 0 ? '' : `-${index + 1}`}`;
    const pip = manager === 'uv' ? 'uv pip' : 'pip';
    const text = [root, ...root.inner].map((project) => project.text).join('\n');
    const isLocked = tree.has(folder, `${manager}.lock`);
    return {
      folder,
      from: [root, ...root.inner].flatMap(({ from }) => from),
      script: [
        'export PIP_NO_CACHE_DIR=1',
        ...{ pip: withPip, uv: withUv, poetry: withPoetry }[manager](root, venv, isLocked),
        ...(NAMES_A_FOLDER.test(text) ? [makeCopiesEditable(pip)] : []),
        // The environment hides the machine's own pytest. One that is installed already stays as it is.
        `${pip} install --quiet pytest${/--cov\b/.test(text) ? ' pytest-cov' : ''}`,
      ],
      programs: { family: 'python', bin: `${venv}/bin`, env: { VIRTUAL_ENV: venv, ...variables(manager, venv) } },
    };
  });
}

async function rootsOf(tree: Tree): Promise<Root[]> {
  const marked = tree.paths.filter((path) => MARKER.test(path)).map(folderOf);
  const listing = tree.paths.filter((path) => REQUIREMENTS.test(path)).map((path) => path.replace(REQUIREMENTS, ''));
  const roots: Root[] = [];
  for (const folder of [...new Set([...marked, ...listing])].sort()) {
    const around = roots.filter((root) => isInside(root.folder, folder));
    const workspace = around.find((root) => membersOf(root.folder, root.members, [folder]).length > 0);
    if (!workspace && !isOwn(folder)) continue;
    const project = await readPythonProject(tree, folder);
    const outer = around.findLast(({ declares }) => declares);
    if (workspace) workspace.inner.push(project);
    // Inside another project, a bare list of requirements is for a script or a deployment.
    else if (outer && !marked.includes(folder)) continue;
    else if (outer?.manager === 'pip' && project.manager === 'pip' && project.isPackage === 'yes')
      outer.inner.push(project);
    else roots.push({ ...project, inner: [] });
  }
  return roots;
}

/** With these, `uv run` and `poetry run` use the environment as it is. */
function variables(manager: PythonProject['manager'], venv: string): Record<string, string> {
  if (manager === 'poetry') return { POETRY_KEYRING_ENABLED: 'false' };
  if (manager === 'pip') return {};
  return { UV_PROJECT_ENVIRONMENT: venv, UV_PYTHON: `${venv}/bin/python`, UV_NO_SYNC: '1' };
}

function withPip(root: Root, venv: string): string[] {
  const projects = [root, ...root.inner];
  const place = (path: string): string => `./${relative(root.folder, path)}`.replace(/^\.\/\.$/, '.');
  const editables = projects
    .filter(({ isPackage }) => isPackage !== 'no')
    .flatMap(({ folder, extras }) => ['-e', place(folder) + (extras.length > 0 ? `[${extras.join(',')}]` : '')]);
  const groups = projects.flatMap(({ groupRequirements }) => groupRequirements);
  const unbuilt = `pip install -- ${words(...root.requirements, 'pytest')}`;
  return [
    `python3 -m venv ${venv}`,
    // One at a time, since a file with hashes would demand them of the others. Paths in a file start at its project.
    ...projects.flatMap(({ folder, requirementFiles }) =>
      requirementFiles.map((file) =>
        folder === root.folder
          ? `pip install -r ${quoted(file)}`
          : `(cd ${quoted(place(folder))} && pip install -r ${quoted(file)})`,
      ),
    ),
    ...(editables.length > 0
      ? [`pip install ${words(...editables)}${root.isPackage === 'maybe' ? ` || ${unbuilt}` : ''}`]
      : []),
    ...(groups.length > 0 ? [`pip install -- ${words(...groups)}`] : []),
  ];
}

function withUv({ folder, inner, ...own }: Root, venv: string, isLocked: boolean): string[] {
  const wanted = [own, ...inner].flatMap(({ extras, groups }) => [
    ...extras.map((extra) => `--extra=${extra}`),
    ...groups.map((group) => `--group=${group}`),
  ]);
  const sync = `uv sync --no-cache --all-packages ${words(...new Set(wanted))}`.trim();
  // A lock file records its index, so under the operator's mirror a current one looks out of date.
  const check = '{ uv lock --locked 2>/dev/null || env -u UV_DEFAULT_INDEX -u UV_EXTRA_INDEX_URL uv lock --locked; }';
  const lock = { path: within(folder, 'uv.lock'), complaint: 'needs to be updated', update: 'uv lock' };
  return [
    // The machine's Python, whatever `.python-version` asks for: another could not be downloaded.
    `python3 -m venv --without-pip ${venv}`,
    `[ -d ${TOOLS}/uv ] || { python3 -m venv ${TOOLS}/uv && ${TOOLS}/uv/bin/pip install --quiet uv; }`,
    `ln -s ${TOOLS}/uv/bin/uv ${venv}/bin/`,
    ...(isLocked ? [frozen(check, lock), `${sync} --frozen`] : [sync]),
  ];
}

function withPoetry({ folder, extras, groups }: Root, venv: string, isLocked: boolean): string[] {
  const wanted = [...extras.map((extra) => `--extras=${extra}`), ...groups.map((group) => `--with=${group}`)];
  const install = words('poetry', 'install', '--no-interaction', '--no-root', ...wanted);
  const lock = { path: within(folder, 'poetry.lock'), complaint: 'changed significantly', update: 'poetry lock' };
  return [
    `python3 -m venv ${venv}`,
    `[ -d ${TOOLS}/poetry ] || { python3 -m venv ${TOOLS}/poetry && ${TOOLS}/poetry/bin/pip install --quiet --no-compile poetry; }`,
    `ln -s ${TOOLS}/poetry/bin/poetry ${venv}/bin/`,
    isLocked ? frozen(install, lock) : install,
    // Many applications have no package of their own to install.
    `poetry install --no-interaction --only-root || echo 'Going on with the dependencies alone.'`,
  ];
}

/** A dependency on a folder of the repository is installed as a copy, which would not follow its changes. */
function makeCopiesEditable(pip: string): string {
  const folders = `sed -nE '/\\.(whl|zip|tar\\.gz)(#|$)/d; s|.* @ (file://${WORKSPACE}.*)|\\1|p'`;
  return `${pip} freeze --exclude-editable | ${folders} | xargs -r -n 1 ${pip} install --no-deps -e`;
}
