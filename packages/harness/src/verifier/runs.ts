import { availableParallelism } from 'node:os';
import type { Purpose, RepoSettings, Run, Stage, Start } from '@warrant/protocol';
import { runTests, type TestReport } from '@warrant/runners';
import {
  type Command,
  Fenced,
  FileError,
  type Sandbox,
  SandboxLost,
  SandboxUnavailable,
} from '@warrant/sandbox/interface';
import pLimit from 'p-limit';
import { abortable } from '../abortable.ts';
import { replayFlow } from '../browser/replay.ts';
import { digestOf } from '../digest.ts';
import type { Artifacts } from '../loop/ports.ts';
import { startApplication } from '../workspace/application.ts';
import type { Environments } from '../workspace/environments.ts';
import { howItEnded, LOG_BYTES, outputOf } from '../workspace/output.ts';
import { SetupFailed } from '../workspace/setup.ts';
import { isFailure, lacksItsTool, type Observation } from './observation.ts';
import { UNQUOTED } from './plan.ts';
import { Removals } from './removals.ts';

/** Raise it when a stored result would no longer mean the same, as when tests get other ids. */
const RESULT_FORMAT = 1;
const DEFAULT_TIMEOUT_MS = 20 * 60_000;
const KEPT_OUTPUT = 64_000;

/** Shared by all tasks of a worker, so that verifying many at once does not starve each test of time. */
const slots = pLimit(Math.max(4, availableParallelism()));

/** Runs that this process is making, so that tasks which start together run each baseline once. */
const making = new Map<string, Promise<unknown>>();

export interface RunRequest {
  stage: Stage;
  purpose: Purpose;
  command: string;
  cwd: string;
  tree: string;
  /** Tells reruns apart, which would otherwise reuse the first result. */
  repeat?: number;
  /** Keeps the result from being reused by any request without the same salt. */
  salt?: string;
  timeoutMs?: number;
  /** Run in this tree's environment instead of `tree`'s own. */
  environmentOf?: string;
  /** First run on this tree, with the same services, as a deployed database has been. */
  upgradeFrom?: string;
  /** Start this application first. If it does not come up, the command has failed. */
  start?: Start;
}

export interface RunWatch {
  started(text: string): void;
  finished(run: Run): Promise<void>;
}

type Sighting = Pick<Run, 'ending' | 'exitCode' | 'durationMs' | 'runners'> &
  Pick<Observation, 'tests' | 'generic' | 'output' | 'screenshot'>;

const unrun = (ending: 'unprepared' | 'unavailable', output: string): Sighting => ({
  ending,
  exitCode: null,
  durationMs: 0,
  runners: [],
  tests: [],
  generic: false,
  output,
});

/** Runs commands on trees, each in a fresh sandbox, and never the same one twice. */
export class Runs {
  readonly removals = new Removals();
  readonly #known = new Map<string, Promise<Observation>>();
  readonly #active = new Set<Promise<unknown>>();

  constructor(
    readonly environments: Environments,
    private readonly settings: RepoSettings,
    private readonly artifacts: Pick<Artifacts, 'putLog' | 'putFile' | 'putRun' | 'run'>,
    private readonly signal: AbortSignal,
    private readonly watch: RunWatch,
  ) {}

  async run(request: RunRequest): Promise<Observation> {
    const { stage, purpose, tree, command, cwd, repeat = 0, salt, upgradeFrom, environmentOf = tree } = request;
    const environment = await this.environments.keyFor(environmentOf);
    const id = digestOf(
      RESULT_FORMAT,
      environment,
      this.settings.prepare,
      tree,
      command,
      cwd,
      repeat,
      salt,
      upgradeFrom,
      ...(purpose === 'flow' ? [this.settings.start] : []),
      ...(request.start ? [request.start] : []),
    );
    const known = this.#known.get(id) ?? this.#observe(id, request);
    this.#known.set(id, known);
    const seen = await abortable(known, this.signal);
    if (seen.run.ending === 'unavailable') this.#known.delete(id);
    return { ...seen, run: { ...seen.run, stage, purpose } };
  }

  /** Settles when no sandbox of these runs is open. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#active);
  }

  async #observe(id: string, request: RunRequest): Promise<Observation> {
    const other = making.get(id);
    const mine = this.#reuseOrRecord(id, request, other);
    if (!other) making.set(id, mine);
    const seen = await mine.finally(() => {
      if (!other) making.delete(id);
    });
    this.signal.throwIfAborted();
    await this.watch.finished({
      ...seen.run,
      ...(seen.run.exitCode !== 0 && lacksItsTool(seen) && { lacksTool: true }),
    });
    return seen;
  }

  async #reuseOrRecord(id: string, request: RunRequest, other: Promise<unknown> | undefined): Promise<Observation> {
    if (other) {
      this.watch.started(UNQUOTED[request.purpose] ?? request.command);
      // Its failure, or its being cancelled, is its own task's news.
      await abortable(Promise.allSettled([other]), this.signal);
    }
    const stored = await this.artifacts.run(id);
    if (stored === null) return this.#record(id, request);
    // Only `#record` stores results, and the id holds their format.
    const earlier = JSON.parse(stored) as Observation;
    return { ...earlier, run: { ...earlier.run, stage: request.stage, purpose: request.purpose, reused: true } };
  }

  async #record(id: string, request: RunRequest): Promise<Observation> {
    const { stage, purpose, command, cwd, tree, repeat = 0 } = request;
    const { tests, generic, output, screenshot, ...ended } = await this.#sight(request);
    const failing = tests.filter(isFailure);
    const skipped = tests.filter(({ status }) => status === 'skipped').length;
    const run: Run = {
      id,
      stage,
      purpose,
      command,
      cwd,
      tree,
      repeat,
      ...ended,
      counts: { passed: tests.length - failing.length - skipped, failed: failing.length, skipped },
      failing: failing.slice(0, 20).map(({ name }) => name),
      log: await this.artifacts.putLog(output),
      reused: false,
    };
    const seen = { run, tests, generic, screenshot, output: output.slice(-KEPT_OUTPUT) };
    // Any other ending may be the machine's doing, and deserves another try.
    if (run.ending === 'exited') await this.artifacts.putRun(id, JSON.stringify(seen));
    return seen;
  }

  async #sight(request: RunRequest, triesLeft = 2): Promise<Sighting> {
    try {
      const environment = await this.environments.forTree(request.environmentOf ?? request.tree);
      return await slots(() => {
        const active = this.#inFreshSandbox(environment, request).finally(() => this.#active.delete(active));
        this.#active.add(active);
        return active;
      });
    } catch (error) {
      if (error instanceof SetupFailed)
        return unrun('unprepared', `${error.output}\n${error.message.split('\n', 1)[0]}`);
      if (error instanceof Fenced || this.signal.aborted) throw error;
      const lost = error instanceof SandboxLost || error instanceof SandboxUnavailable;
      if (lost && triesLeft > 0) return this.#sight(request, triesLeft - 1);
      if (lost || error instanceof FileError) return unrun('unavailable', error.message);
      throw error;
    }
  }

  async #inFreshSandbox(environment: string, request: RunRequest): Promise<Sighting> {
    this.signal.throwIfAborted();
    this.watch.started(UNQUOTED[request.purpose] ?? request.command);
    const sandbox = await this.environments.open(request.upgradeFrom ?? request.tree, { environment });
    try {
      const failure = (await this.environments.startServices(sandbox)) ?? (await this.#upgrade(sandbox, request));
      if (failure) return unrun('unavailable', failure);
      const unprepared = await this.#prepare(sandbox, request, 'prepare');
      if (unprepared) return unprepared;
      if (request.purpose === 'flow') return await this.#replay(sandbox, request);
      return (await this.#start(sandbox, request)) ?? sighted(await this.#test(sandbox, request, 'run'));
    } finally {
      // A service may run in a container of its own, where the guest cannot see it.
      await (this.settings.services.length > 0 ? this.removals.now(sandbox) : this.removals.soon(sandbox));
    }
  }

  /** Leaves the services as the older tree has them, and the files as the newer one does. Returns why it could not. */
  async #upgrade(sandbox: Sandbox, request: RunRequest): Promise<string | null> {
    if (!request.upgradeFrom) return null;
    const older =
      (await this.#prepare(sandbox, request, 'prepare-older')) ??
      sighted(await this.#test(sandbox, request, 'run-older'));
    if (older.exitCode !== 0) return `${older.output}\nIt already fails on the base commit.`;
    await this.environments.restore(sandbox, request.tree);
    return null;
  }

  async #prepare(sandbox: Sandbox, request: RunRequest, id: string): Promise<Sighting | null> {
    const { prepare } = this.settings;
    if (!prepare || prepare === request.command) return null;
    const result = await sandbox.run(await this.#command(request, { id, script: prepare }));
    return result.exitCode === 0
      ? null
      : unrun('unprepared', `${outputOf(result)}\nThe prepare command ${howItEnded(result)}.`);
  }

  async #start(sandbox: Sandbox, { start, tree, environmentOf = tree }: RunRequest): Promise<Sighting | null> {
    if (!start) return null;
    const { environments, signal } = this;
    const recipe = await environments.recipeFor(environmentOf);
    const failure = await startApplication(sandbox, start, {
      equip: (each) => environments.equip(each, recipe),
      signal,
    });
    return failure === null ? null : { ...unrun('unprepared', failure), ending: 'exited', exitCode: 1 };
  }

  async #replay(sandbox: Sandbox, { command, tree, environmentOf = tree }: RunRequest): Promise<Sighting> {
    const { environments, settings, artifacts, signal } = this;
    if (!settings.start) return unrun('unavailable', 'The repository does not say how its application starts.');
    const recipe = await environments.recipeFor(environmentOf);
    const equip = (each: Command): Command => environments.equip(each, recipe);
    const began = performance.now();
    const replayed = await replayFlow(sandbox, command.split('\n'), settings.start, { equip, artifacts, signal });
    return { ...replayed, durationMs: Math.round(performance.now() - began), runners: [], generic: false };
  }

  async #test(sandbox: Sandbox, request: RunRequest, id: string): Promise<TestReport> {
    const { command, cwd, purpose, timeoutMs } = request;
    const run = await this.#command(request, { id, script: command, cwd: cwd || undefined, timeoutMs });
    // A benchmark is timed, so it runs with no reporter in its way. A migration has no tests to report.
    if (purpose !== 'benchmark' && purpose !== 'migration') return runTests(sandbox, run);
    return { result: await sandbox.run(run), runners: [], generic: false, tests: [] };
  }

  async #command(
    { tree, environmentOf = tree }: RunRequest,
    command: Pick<Command, 'id' | 'script' | 'cwd'> & { timeoutMs?: number },
  ): Promise<Command> {
    const limits = { timeoutMs: command.timeoutMs ?? DEFAULT_TIMEOUT_MS, keepBytes: LOG_BYTES, signal: this.signal };
    return this.environments.equip({ ...command, ...limits }, await this.environments.recipeFor(environmentOf));
  }
}

function sighted({ result, runners, generic, tests }: TestReport): Sighting {
  const ending = result.ending === 'timed_out' || result.ending === 'out_of_memory' ? result.ending : 'exited';
  return {
    ending,
    exitCode: result.exitCode,
    durationMs: result.durationMs,
    runners,
    tests,
    generic,
    output: outputOf(result),
  };
}
