import type { Ablation, RunComparison, RunReport, TraceRow } from '@warrant/evals/analysis';
import { type Requirement, REQUIREMENTS, shortOfRate, shortOfRequirement } from '@warrant/evals/gates';
import { readConfig } from '@warrant/config';
import { describeProgress } from '@warrant/evals/words';
import { type EvalRun, labelOfRun, type Mechanism, ReviewBody, SuiteName, type Trial } from '@warrant/protocol';
import { Argument, type Command, Option } from 'commander';
import { Api } from '../tasks/api.ts';
import { say, warn } from '../terminal.ts';
import { addProfileCommands } from './profiles.ts';
import { ask, idIn, JSON_FLAG, type JsonFlag, show, waitFor, waitForRuns } from './run-client.ts';
import {
  amount,
  mechanisms,
  requestOf,
  type RunFlags,
  share,
  solverOption,
  withBudget,
  withRunFlags,
} from './run-flags.ts';
import { printAblation, printComparison, printReport, printTraces, printTrial, table, titleOfRun } from './run-text.ts';

interface Gates extends JsonFlag {
  wait?: boolean;
  minPass?: number;
  against?: string;
  require?: Requirement;
  margin?: number;
}

const WAIT = ['--wait', 'wait until it has ended'] as const;
const MARGIN = [
  '--margin <points>',
  'the largest difference in pass rate that does not matter (default: 10)',
  share,
] as const;

const withComparisonGate = (command: Command): Command =>
  command
    .addOption(
      new Option('--require <what>', 'exit with 1 unless this holds (default: no-regression)').choices(REQUIREMENTS),
    )
    .option(...MARGIN);

const withGates = (command: Command): Command =>
  withComparisonGate(
    command
      .option(...WAIT)
      .option('--min-pass <percent>', 'wait, and exit with 1 unless this share of all trials is resolved', share)
      .option('--against <run>', 'wait, and compare with this earlier run'),
  ).option(...JSON_FLAG);

const marginOf = ({ margin }: Gates): string => (margin === undefined ? '' : `margin=${margin}`);

const compare = (a: string, b: string, flags: Gates): Promise<RunComparison> =>
  ask('GET', `/comparison?a=${a}&b=${b}&${marginOf(flags)}`);

function gate(...failures: (string | null | undefined | false)[]): void {
  for (const failure of failures) {
    if (!failure) continue;
    warn(`The gate fails. ${failure}`, 'bad');
    process.exitCode = 1;
  }
}

const waits = ({ wait, minPass, against }: Gates): boolean => Boolean(wait || against) || minPass !== undefined;

async function report(id: string, flags: Gates): Promise<void> {
  const { minPass, against, require = 'no-regression' } = flags;
  if (waits(flags)) await waitForRuns(id);
  if (against) await waitForRuns(idIn(against));
  const view = await ask<RunReport>('GET', `/runs/${id}/report`);
  const comparison = against ? await compare(idIn(against), id, flags) : undefined;
  show({ ...view, comparison }, flags, () => {
    printReport(view);
    if (!comparison) return;
    say('');
    printComparison(comparison);
  });
  gate(minPass !== undefined && shortOfRate(view, minPass), comparison && shortOfRequirement(comparison, require));
}

async function ablation(id: string, flags: Gates): Promise<void> {
  const read = (): Promise<Ablation> => ask('GET', `/ablations/${id}?${marginOf(flags)}`);
  const runsOf = ({ baseline, variants }: Ablation): EvalRun[] => [baseline, ...variants.map(({ run }) => run)];
  if (flags.wait) await waitFor(async () => runsOf(await read()));
  show(await read(), flags, printAblation);
}

/** A gate that could never be applied must be refused before the run has cost anything. */
async function checkGates({ against, require, margin }: Gates, suite?: string): Promise<void> {
  if (!against && (require || margin !== undefined)) throw new Error('--require and --margin go with --against RUN.');
  const earlier = against && (await ask<EvalRun>('GET', `/runs/${idIn(against)}`));
  if (earlier && suite && earlier.suite !== SuiteName.catch(suite).parse(suite))
    throw new Error(`--against: that run is of the suite ${earlier.suite}, so no case could be paired.`);
}

function announce(run: EvalRun, flags: Gates, next: 'report' | 'ablation'): Promise<void> | void {
  const line = `Started ${titleOfRun(run)}`;
  if (!waits(flags))
    return show(run, flags, () => say(`${line}\nFollow it with: warrant eval ${next} ${run.id} --wait`));
  warn(line, 'quiet');
  return (next === 'report' ? report : ablation)(run.id, flags);
}

function printRuns({ runs }: { runs: EvalRun[] }): void {
  if (runs.length === 0) return say('There is no run yet. Start one with: warrant eval run SUITE');
  const row = (run: EvalRun): string[] => {
    const { id, createdAt, suite, settings, status, progress } = run;
    const result = `${progress.resolved} of ${progress.valid} resolved`;
    return [
      id,
      createdAt.slice(0, 16).replace('T', ' '),
      suite,
      labelOfRun(settings),
      status,
      result,
      describeProgress(run.progress),
    ];
  };
  table(runs.map(row), '');
}

function addRunning(evals: Command): void {
  withGates(withRunFlags(evals.command('run').description('run a suite')).addOption(solverOption())).action(
    async (suite: string, flags: RunFlags & Gates) => {
      await checkGates(flags, suite);
      await announce(await ask('POST', '/runs', requestOf(suite, flags)), flags, 'report');
    },
  );
  withRunFlags(evals.command('ablate').description('run a suite, and again without each mechanism in turn'))
    .option('--only <mechanisms>', 'only these, such as plan,notes', mechanisms)
    .option(...WAIT)
    .option(...MARGIN)
    .option(...JSON_FLAG)
    .action(async (suite: string, flags: RunFlags & Gates & { only?: Mechanism[] }) => {
      const request = { ...requestOf(suite, flags), mechanisms: flags.only };
      await announce(await ask('POST', '/ablations', request), flags, 'ablation');
    });
  evals
    .command('runs')
    .description('list the latest runs')
    .argument('[suite]')
    .option(...JSON_FLAG)
    .action(async (suite: string | undefined, flags: JsonFlag) =>
      show(
        await ask<{ runs: EvalRun[] }>('GET', `/runs${suite ? `?suite=${encodeURIComponent(suite)}` : ''}`),
        flags,
        printRuns,
      ),
    );
  evals
    .command('cancel')
    .description('stop a run, or the ablation that it leads')
    .argument('<run>')
    .option(...JSON_FLAG)
    .action(async (id: string, flags: JsonFlag) =>
      show(await ask<EvalRun>('POST', `/runs/${idIn(id)}/cancel`), flags, (run) => say(`Stopping ${titleOfRun(run)}`)),
    );
  withGates(withBudget(evals.command('resume').description('run the trials that have no valid verdict')))
    .argument('<run>')
    .action(async (id: string, flags: RunFlags & Gates) => {
      await checkGates(flags);
      const budget = { usd: flags.usd, steps: flags.steps };
      await announce(await ask('POST', `/runs/${idIn(id)}/resume`, { budget }), flags, 'report');
    });
}

function addReading(evals: Command): void {
  withGates(evals.command('report').description("print a run's figures and trials").argument('<run>')).action(
    async (id: string, flags: Gates) => checkGates(flags).then(() => report(idIn(id), flags)),
  );
  withComparisonGate(evals.command('compare').description('compare the run B with the run A, case by case'))
    .arguments('<a> <b>')
    .option('--wait', 'wait until both have ended')
    .option(...JSON_FLAG)
    .action(async (a: string, b: string, flags: Gates) => {
      if (flags.wait) await waitForRuns(idIn(a), idIn(b));
      const comparison = await compare(idIn(a), idIn(b), flags);
      show(comparison, flags, printComparison);
      gate(shortOfRequirement(comparison, flags.require ?? 'no-regression'));
    });
  evals
    .command('ablation')
    .description('print what each mechanism was worth')
    .argument('<run>')
    .option(...WAIT)
    .option(...MARGIN)
    .option(...JSON_FLAG)
    .action((id: string, flags: Gates) => ablation(idIn(id), flags));
  evals
    .command('why')
    .description('explain a trial: the layer and the step that failed, and each grade')
    .argument('<trial>', "its task's id")
    .option(...JSON_FLAG)
    .action(async (id: string, flags: JsonFlag) =>
      show(await ask<Trial>('GET', `/trials/${idIn(id)}`), flags, printTrial),
    );
  evals
    .command('traces')
    .description('print the steps of two tasks side by side')
    .arguments('<a> <b>')
    .option(...JSON_FLAG)
    .action(async (a: string, b: string, flags: JsonFlag) => {
      const traces = await ask<{ rows: TraceRow[] }>('GET', `/traces?a=${idIn(a)}&b=${idIn(b)}`);
      show(traces, flags, ({ rows }) => printTraces(rows));
    });
  evals
    .command('predictions')
    .description("print a run's patches as SWE-bench predictions, in JSON Lines")
    .argument('<run>')
    .option('--repeat <number>', 'which of its repeats', amount, 1)
    .option('--json', 'print one JSON list instead')
    .action(async (id: string, { repeat, json }: JsonFlag & { repeat: number }) => {
      const lines = await Api.find(readConfig()).download(`/evals/runs/${idIn(id)}/predictions?repeat=${repeat}`);
      process.stdout.write(json ? `[${String(lines).trimEnd().replaceAll('\n', ',\n')}]\n` : lines);
    });
  evals
    .command('review')
    .description("record a person's judgement of a trial")
    .argument('<trial>')
    .addArgument(new Argument('<verdict>').choices(ReviewBody.shape.verdict.options))
    .option('--note <text>')
    .option(...JSON_FLAG)
    .action(async (id: string, verdict: string, flags: JsonFlag & { note?: string }) =>
      show(await ask<Trial>('PUT', `/trials/${idIn(id)}/review`, { verdict, note: flags.note }), flags, printTrial),
    );
}

export function addRunCommands(evals: Command): void {
  evals.commandsGroup('Runs:');
  addRunning(evals);
  evals.commandsGroup('Results:');
  addReading(evals);
  evals.commandsGroup('Profiles:');
  addProfileCommands(evals);
}
