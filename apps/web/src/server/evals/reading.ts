import {
  type Ablation,
  alignSteps,
  amongMany,
  compareTrials,
  reportOn,
  type RunComparison,
  type RunReport,
  stepsIn,
  type TraceRow,
} from '@warrant/evals/analysis';
import type { EvalRun, TaskSummary, Trial } from '@warrant/protocol';
import type { Caller } from '../platform.ts';
import { Problem } from '../problem.ts';

/** The largest difference in pass rate that does not matter, unless the caller says. */
const MARGIN = 0.1;
/** Aligning two traces takes the product of their lengths. */
const MOST_STEPS = 2000;

export async function readReport({ team: { evals } }: Caller, id: string): Promise<RunReport> {
  const run = await evals.runs.get(id);
  const trials = await evals.trials.list(run.id);
  return { run, report: reportOn(trials, { byModel: run.settings.solver === 'model' }), trials };
}

export async function compareRuns(
  { team: { evals } }: Caller,
  asked: { a: string; b: string; margin?: number },
): Promise<RunComparison> {
  const [a, b] = await Promise.all([evals.runs.get(asked.a), evals.runs.get(asked.b)]);
  const [before, after] = await Promise.all([evals.trials.list(a.id), evals.trials.list(b.id)]);
  return { a, b, ...compareTrials(before, after, asked.margin ?? MARGIN) };
}

/** `id` is any run of the ablation. */
export async function readAblation({ team: { evals } }: Caller, id: string, margin = MARGIN): Promise<Ablation> {
  const { baseline: baselineId } = await evals.runs.get(id);
  if (!baselineId) throw new Problem(404, `The run ${id} is no part of an ablation.`);
  const [baseline, runs, whole] = await Promise.all([
    evals.runs.get(baselineId),
    evals.runs.list({ baselineId }),
    evals.trials.list(baselineId),
  ]);
  const variants: Ablation['variants'] = [];
  for (const run of runs) {
    const mechanism = run.id !== baselineId && run.settings.off.at(-1);
    if (mechanism) variants.push({ mechanism, run, ...compareTrials(whole, await evals.trials.list(run.id), margin) });
  }
  const loss = ({ difference }: (typeof variants)[number]): number => difference?.value ?? 0;
  const ordered = variants.toSorted((x, y) => loss(x) - loss(y) || x.mechanism.localeCompare(y.mechanism));
  return { baseline, variants: amongMany(ordered) };
}

export interface Traces {
  sides: Record<'a' | 'b', { task: TaskSummary; trial: Trial | null; run: EvalRun | null }>;
  rows: TraceRow[];
}

/** Of any two tasks, trials or not. */
export async function readTraces({ team }: Caller, ids: { a: string; b: string }): Promise<Traces> {
  const read = async (id: string): Promise<[Traces['sides']['a'], ReturnType<typeof stepsIn>]> => {
    const task = await team.tasks.get(id);
    const [trial, events] = await Promise.all([team.evals.trials.find(task.id), team.tasks.events(task.id)]);
    return [
      { task, trial, run: trial && (await team.evals.runs.get(trial.run)) },
      stepsIn(events).slice(0, MOST_STEPS),
    ];
  };
  const [[a, left], [b, right]] = await Promise.all([read(ids.a), read(ids.b)]);
  return { sides: { a, b }, rows: alignSteps(left, right) };
}
