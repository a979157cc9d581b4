import { createHash } from 'node:crypto';
import { type CaseFile, type EvalCase, explainProblems, languageOf, listed, messageOf } from '@warrant/protocol';
import { quoted } from '@warrant/runners/words';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { nameFrom } from '../names.ts';
import { checkedCase, type GivenFile, textOf, Unreadable } from '../reading.ts';
import { buildOf, parseDockerfile, pathsMadeBy } from './dockerfile.ts';
import { hoistInstalls, joinLines, withoutRoot } from './installs.ts';
import { Places } from './places.ts';

const Variables = z.record(z.string(), z.coerce.string()).default({});
const Estimate = z.coerce.number().positive().optional().catch(undefined);

const Config = z.object({
  metadata: z.object({ expert_time_estimate_min: Estimate, expert_time_estimate_hours: Estimate }).prefault({}),
  verifier: z.object({ timeout_sec: z.number().positive().default(600), env: Variables }).prefault({}),
  solution: z.object({ env: Variables }).prefault({}),
  environment: z
    .object({
      docker_image: z.string().optional(),
      os: z.string().default('linux'),
      workdir: z.string().optional(),
      gpus: z.number().default(0),
      mcp_servers: z.array(z.unknown()).default([]),
      env: Variables,
    })
    .prefault({}),
  steps: z.array(z.unknown()).default([]),
});
type Config = z.infer<typeof Config>;

/** Marks that keep a task out of training data, which Harbor does not show the agent either. */
const CANARY_LINES = /^(\s*(<!--.*canary.*-->|#.*canary.*)[ \t]*\n)+/i;
/** Harbor prefers the JSON file. Of several rewards, the one named `reward` counts, or else the lowest. */
const PRINT_REWARD = String.raw`cd /tmp/logs/verifier
if [ -f reward.json ]; then
  rewards=$(tr -d ' \n' < reward.json | tr ',{}' '\n')
  reward=$({ grep '^"reward":' <<< "$rewards" || echo "$rewards"; } | sed 's/.*://; /^$/d' | sort -g | head -n 1)
else reward=$(tr -d ' \r\n' < reward.txt); fi
printf '\nreward: %s\n' "$reward"`;

function readConfig(text: string): Config {
  try {
    return Config.parse(parse(text));
  } catch (error) {
    throw new Unreadable(`task.toml: ${error instanceof z.ZodError ? explainProblems(error) : messageOf(error)}`);
  }
}

function refuseUnsupported({ environment, steps, verifier }: Config, paths: string[]): void {
  const [need] = [
    steps.length > 0 && 'has several steps',
    environment.os !== 'linux' && `needs ${environment.os}`,
    environment.gpus > 0 && 'needs a GPU',
    environment.mcp_servers.length > 0 && 'needs MCP servers',
    paths.some((path) => /^environment\/docker-compose\.ya?ml$/.test(path)) && 'needs several containers',
    Object.values(verifier.env).some((value) => /^\$\{\w+\}$/.test(value)) && "grades with the host's variables",
    !paths.includes('environment/Dockerfile') && environment.docker_image && 'comes only as a built image',
  ].filter(Boolean);
  if (need) throw new Unreadable(`It ${need}, which Warrant does not support.`);
}

/** A template such as `${KEY:-x}` would read the host's variables, so only its default counts. */
const withDefaults = (env: Record<string, string>): [string, string][] =>
  Object.entries(env).map(([name, value]) => [name, value.replace(/^\$\{\w+(?::-(.*))?\}$/, '$1')]);

const exported = (env: Record<string, string>): string[] =>
  withDefaults(env).map(([name, value]) => `export ${quoted(`${name}=${value}`)}`);

/** A Harbor task's folder as a case. `files` have paths from that folder. */
export function caseOfHarborTask(name: string, files: GivenFile[]): EvalCase {
  const find = (path: string): GivenFile | undefined => files.find((file) => file.path === path);
  const read = (path: string): string => {
    const file = find(path);
    if (!file) throw new Unreadable(`It has no ${path}.`);
    return textOf(file.bytes).replaceAll('\r\n', '\n');
  };
  const under = (folder: string): GivenFile[] =>
    files.flatMap((file) => (file.path.startsWith(folder) ? [{ ...file, path: file.path.slice(folder.length) }] : []));

  const config = readConfig(read('task.toml'));
  refuseUnsupported(
    config,
    files.map(({ path }) => path),
  );
  const dockerfile = parseDockerfile(read('environment/Dockerfile'));
  const workdir = config.environment.workdir ?? dockerfile.at(-1)?.cwd ?? '/';
  const places = new Places(workdir, pathsMadeBy(dockerfile));
  const build = buildOf(dockerfile, under('environment/'), places);
  const folder = places.inWorkspace(workdir);
  const enter = folder ? [`mkdir -p ${quoted(folder)} && cd ${quoted(folder)}`] : [];

  const packages = [...build.systemPackages];
  const setup = [...build.setup];
  /** The folder's files, with what its script installs moved to the setup. */
  const filesFor = (script: string, from: string, to: string): CaseFile[] => {
    const unrooted = withoutRoot(joinLines(read(`${from}${script}`)));
    const { script: rest, installs } = hoistInstalls(unrooted.script);
    packages.push(...unrooted.packages.filter((each) => each !== 'curl'));
    const inlined = (words: string): string =>
      words.replace(/-r +\/((?:tests|solution)\/\S+)/, (_, path: string) => `-r <(echo ${quoted(read(path))})`);
    setup.push(...installs.map((words) => `python3 -m pip install --quiet ${places.move(inlined(words))} || exit`));
    return under(from).map((file) =>
      places.file(file.path === script ? { ...file, bytes: Buffer.from(rest) } : file, to + file.path),
    );
  };
  // The hidden files arrive in the tree, under a name that the agent cannot guess, and leave before the tests look.
  const digest = under('tests/').reduce((hash, { bytes }) => hash.update(bytes), createHash('sha256'));
  const arrival = `.tests-${digest.digest('hex').slice(0, 16)}`;
  const hidden = filesFor('test.sh', 'tests/', `${arrival}/`);
  const solution = find('solution/solve.sh') && filesFor('solve.sh', 'solution/', '');

  const image = dockerfile.find(({ verb }) => verb === 'FROM')?.rest.replace(/^--\S+\s+/, '') ?? 'its image';
  const { expert_time_estimate_min: minutes, expert_time_estimate_hours: hours } = config.metadata;
  const goal = places.move(read('instruction.md').replace(CANARY_LINES, ''));
  return checkedCase({
    name: nameFrom(name, 200),
    goal: folder ? `${goal.trim()}\n\nWork in /workspace/${folder}.` : goal,
    base: { files: build.files },
    // Nothing is detected, since the task says all that it installs.
    environment: {
      setup: setup.join('\n') || 'true',
      env: { ...build.env, ...Object.fromEntries(withDefaults(config.environment.env)) },
    },
    tests: {
      files: hidden,
      command: [
        `mv ${arrival} /tmp/tests && mkdir -p /tmp/logs/verifier`,
        ...enter,
        ...exported(config.verifier.env),
        'bash /tmp/tests/test.sh',
        PRINT_REWARD,
      ].join('\n'),
      verdict: 'reward',
      pinned: false,
      timeoutSeconds: config.verifier.timeout_sec,
    },
    reference: solution && {
      script: [...enter, ...exported(config.solution.env), 'bash /tmp/solution/solve.sh'].join('\n'),
      files: solution,
    },
    language: languageOf(build.files.map(({ path }) => path)),
    humanMinutes: minutes ?? (hours && hours * 60),
    source: { type: 'harbor', task: name },
    notes: [
      `It runs in Warrant's sandbox instead of ${image}, without root, and with ${places.root} moved to /workspace.`,
      ...(build.setup.some((line) => /[^2&]>|\btouch /.test(line))
        ? ['Edits to files that its Dockerfile writes with RUN are not graded.']
        : []),
      ...(packages.length > 0
        ? [`These system packages are not installed for it: ${listed([...new Set(packages)], 20)}.`]
        : []),
    ],
  });
}
