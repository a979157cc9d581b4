import type { Bench, Measure } from '../measure.ts';
import { mark, stepTimes } from '../model.ts';
import { descendantsOf, residentMiB, shareMiB, sum, withPeak } from '../processes.ts';
import { meanOfThree, type Sample, size } from '../report.ts';
import { makeRepo, range, SHOP } from '../repos.ts';
import { until } from '../stage.ts';
import { bash, ended, gate, GIVE_UP, submit, type Task } from '../tasks.ts';

/** Together they put about 160 KB, or 40,000 tokens, into each conversation. */
const COMMANDS = range(10).map((n) => `head -c 11500 /dev/urandom | base64; ${mark(n)}`);

/** Brings tasks to the point where all wait for the model at once, each with its conversation and its sandbox. */
async function crowd(
  { stage, web, worker }: Bench,
  repo: string,
  count: number,
): Promise<Sample & { sandboxMiB: number }> {
  const last = gate(GIVE_UP);
  const tasks: Task[] = [];
  const began = performance.now();
  const [, peakMiB] = await withPeak(worker.pid, async () => {
    for (const _ of range(count))
      tasks.push(await submit(stage, web, { repo, steps: [...COMMANDS.map(bash), last.step] }));
    await until(`${count} tasks to run at once`, () => last.reached() >= count);
  });
  const ms = performance.now() - began;
  const sandboxMiB = sum(descendantsOf(worker.pid).map(shareMiB)) / count;
  last.open();
  await ended(stage, tasks, 'gave_up');
  for (const task of tasks) stepTimes(task, COMMANDS.length);
  return { ms, peakMiB, sandboxMiB };
}

export const memory: Measure = {
  does: "The worker's memory for each of 100 running tasks; 10 tasks against 100",
  slots: 100,
  async run(bench) {
    const { stage, worker, report } = bench;
    const repo = makeRepo(stage.folder, SHOP);
    await crowd(bench, repo, 1);
    const idleMiB = residentMiB(worker.pid);
    const ten = await meanOfThree(() => crowd(bench, repo, 10));
    const hundred = await crowd(bench, repo, 100);
    const value = (hundred.peakMiB - idleMiB) / 100;
    report.target({
      measure: 'Worker memory per running task, at 100 tasks',
      warrant: size(value),
      peers: '',
      must: { limit: '10 MiB', value, most: 10 },
      push: { limit: '5 MiB', value, most: 5 },
    });
    report.growth('Tasks at once, 10 → 100: ten steps each', ten, hundred);
    report.cost('An idle worker', size(idleMiB));
    // Docker's sandboxes are the engine's children, and may be on another machine.
    if (stage.driver === 'bubblewrap') report.cost('An idle sandbox', size(hundred.sandboxMiB));
  },
};
