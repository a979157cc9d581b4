import { exec } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run, TaskEvent } from '@warrant/protocol';
import { writeFiles } from '@warrant/testing/repo';
import type { Measure } from '../measure.ts';
import { machineCpuMs, ownCpuMs } from '../processes.ts';
import { median, time } from '../report.ts';
import { checkOut, discountTest, fix, makeRepo, range, SHOP } from '../repos.ts';
import { between, run } from '../tasks.ts';

const ROUNDS = 5;
/** Sandboxes are cleared away after the verdict, which would slow the bare runs and flatter the verifier. */
const CLEARING_MS = 2500;
/** The verifier of one small task has work for no more. */
const LANES = Math.min(availableParallelism(), 3);

/** The runs that were made, and not reused, after the agent called `finish`. */
export function runsOfVerifier(log: TaskEvent[]): Run[] {
  return log
    .slice(log.findIndex(({ type }) => type === 'finish.requested'))
    .flatMap((event) => (event.type === 'run.finished' && !event.run.reused ? [event.run] : []));
}

/** The same commands with no sandbox and no reporter, each started as soon as a core is free. */
async function bareMs(checkout: string, runs: Run[]): Promise<number> {
  const waiting = [...runs];
  const lane = async (): Promise<void> => {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const { command } = next;
      const env = { PATH: process.env.PATH, NODE_ENV: 'test' as const };
      await new Promise((resolve) => exec(command, { cwd: checkout, env }, resolve));
    }
  };
  const began = performance.now();
  await Promise.all(range(LANES).map(lane));
  return performance.now() - began;
}

export const verifier: Measure = {
  does: "The verifier's time beyond that of the same commands, run bare",
  async run({ stage, web, worker, report }) {
    const repo = checkOut(makeRepo(stage.folder, SHOP));
    writeFiles(repo, { 'test/discount.test.js': discountTest(10) });
    await run(stage, web, { repo, steps: fix(10) }, 'verified');
    await sleep(CLEARING_MS);
    const cpuBefore = ownCpuMs(worker.pid);
    const othersCpuMs = (): number => machineCpuMs() - ownCpuMs(worker.pid);
    const rounds: { whole: number; bare: number; runs: number; cpu: number }[] = [];
    for (const round of range(ROUNDS)) {
      const atStart = othersCpuMs();
      const { log } = await run(stage, web, { repo, steps: fix(11 + round) }, 'verified');
      const runs = runsOfVerifier(log);
      const whole = between(log, 'finish.requested', 'verification.finished');
      await sleep(CLEARING_MS);
      const cleared = othersCpuMs();
      const bare = await bareMs(repo, runs);
      // The agent's sandbox counts as one more.
      const cpu = (cleared - atStart - (othersCpuMs() - cleared)) / (runs.length + 1);
      rounds.push({ whole, bare, runs: runs.length, cpu });
    }
    const value = median(rounds.map(({ whole, bare }) => whole - bare));
    const runs = median(rounds.map((round) => round.runs));
    report.target({
      measure: "Verifier time beyond the tests' own, warm",
      warrant: time(value),
      peers: `${runs} runs, which take ${time(median(rounds.map(({ bare }) => bare)))} bare`,
      must: { limit: '2 s', value, most: 2000 },
      push: { limit: '0.5 s', value, most: 500 },
    });
    report.cost(
      "A verifier's run beyond its tests, all CPU but the worker's",
      time(median(rounds.map(({ cpu }) => cpu))),
    );
    report.cost("A small verified task, the worker's CPU", time((ownCpuMs(worker.pid) - cpuBefore) / ROUNDS));
  },
};
