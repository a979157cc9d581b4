import type { Bench, Measure } from '../measure.ts';
import { firstTurn, mark, stepTimes } from '../model.ts';
import { CODEX, type Peer, PI, runPeer } from '../peers.ts';
import { ownCpuMs, wholeCpuMs, withPeak } from '../processes.ts';
import { count, meanOfThree, median, type Sample, time, times } from '../report.ts';
import { checkOut, fix, largeShop, makeRepo, modulePath, range, SHOP } from '../repos.ts';
import { bash, type Ended, GIVE_UP, lifeOf, run } from '../tasks.ts';

const ROUNDS = 3;

const echoes = (steps: number): string[] => range(steps).map(mark);

async function ourSteps({ stage, web }: Bench, repo: string, commands: string[]): Promise<number[]> {
  const task = await run(stage, web, { repo, steps: [...commands.map(bash), GIVE_UP] }, 'gave_up');
  return stepTimes(task, commands.length);
}

const theirSteps = async (peer: Peer, { stage }: Bench, checkout: string, commands: string[]): Promise<number[]> =>
  stepTimes(await runPeer(peer, stage, checkout, commands), commands.length);

export const step: Measure = {
  does: 'A step that runs `echo`, against Pi',
  async run(bench) {
    const repo = checkOut(makeRepo(bench.stage.folder, SHOP));
    const [ours, pis]: [number[], number[]] = [[], []];
    // A worker lives for weeks, so its code has long been compiled.
    await ourSteps(bench, repo, echoes(200));
    // In turns, so that a change in the machine's speed touches both.
    for (const _ of range(ROUNDS)) {
      ours.push(...(await ourSteps(bench, repo, echoes(70))));
      pis.push(...(await theirSteps(PI, bench, repo, echoes(70))));
    }
    const value = median(ours) / median(pis);
    bench.report.target({
      measure: 'Overhead per step, durable and sandboxed',
      warrant: time(median(ours)),
      peers: `${times(value)} Pi's ${time(median(pis))}`,
      must: { limit: "Pi's", value, most: 1 },
      push: { limit: 'half of it', value, most: 0.5 },
    });
  },
};

/** Each changes another file, in another folder. */
const WRITES = range(40).map((n) => `${mark(n)} | tee -a ${modulePath(n * 97)}`);

/** The first task on a repository fetches it and builds its environment. The second finds both. */
async function onFiles(bench: Bench, files: number): Promise<{ repo: string; samples: Sample[] }> {
  const { stage, web, worker } = bench;
  const repo = makeRepo(stage.folder, largeShop(files));
  const whole = async (percent: number): Promise<number> =>
    lifeOf((await run(stage, web, { repo, steps: fix(percent) }, 'verified')).log);
  const samples: Sample[] = [];
  for (const work of [() => whole(10), () => whole(20), async () => median(await ourSteps(bench, repo, WRITES))]) {
    const [ms, peakMiB] = await withPeak(worker.pid, work);
    samples.push({ ms, peakMiB });
  }
  return { repo, samples };
}

export const write: Measure = {
  does: 'A step that writes in 50,000 files, against Codex and Pi; 5,000 files against 50,000',
  async run(bench) {
    const usual = await onFiles(bench, 5000);
    const { repo, samples } = await onFiles(bench, 50_000);
    checkOut(repo);
    const codex = median(await theirSteps(CODEX, bench, repo, WRITES));
    const pi = median(await theirSteps(PI, bench, repo, WRITES));
    const ours = samples.at(-1)?.ms ?? NaN;
    bench.report.target({
      measure: 'A step that writes, in 50,000 files',
      warrant: time(ours),
      peers: `${times(ours / codex)} sandboxed Codex's ${time(codex)}; ${times(ours / pi)} Pi's ${time(pi)}`,
      must: { limit: "Codex's", value: ours, most: codex },
      push: { limit: "Pi's", value: ours, most: pi },
    });
    for (const [index, job] of ['the first task', 'a later task', 'a step that writes'].entries()) {
      const [small, large] = [usual.samples[index], samples[index]];
      if (small && large) bench.report.growth(`Files, 5,000 → 50,000: ${job}`, small, large);
    }
  },
};

/** What the servers have used so far. */
async function meters({ stage, worker }: Bench): Promise<Record<string, number>> {
  const { rows } = await stage.sql.query<{ wal: string; stored: string }>(
    "SELECT pg_current_wal_lsn() - '0/0' AS wal, pg_database_size(current_database()) AS stored",
  );
  return {
    worker: ownCpuMs(worker.pid),
    postgres: wholeCpuMs(stage.postgres.pid),
    redis: ownCpuMs(stage.redis.pid),
    wal: Number(rows[0]?.wal),
    stored: Number(rows[0]?.stored),
  };
}

export const length: Measure = {
  does: "Step 1,000 against step 10, a step's costs, and the first request's size",
  async run(bench) {
    const { stage, web, worker, report } = bench;
    const repo = makeRepo(stage.folder, SHOP);
    const ofLength = (steps: number): Promise<[Ended, number]> =>
      withPeak(worker.pid, () => run(stage, web, { repo, steps: [...echoes(steps).map(bash), GIVE_UP] }, 'gave_up'));
    // Code that has yet to be compiled would slow step 10, and so flatter the ratio.
    await ofLength(150);
    const shorts: Ended[] = [];
    const usual = await meanOfThree(async () => {
      const [short, peakMiB] = await ofLength(100);
      shorts.push(short);
      return { ms: lifeOf(short.log), peakMiB };
    });
    const before = await meters(bench);
    const [long, longPeak] = await ofLength(1000);
    const after = await meters(bench);

    const steps = stepTimes(long, 1000);
    const early = median([long, ...shorts].flatMap((task) => stepTimes(task, 30)));
    const late = median(steps.slice(-60));
    report.target({
      measure: 'Step 1,000 against step 10',
      warrant: `${time(late)} against ${time(early)}`,
      peers: times(late / early),
      must: { limit: '1.5×', value: late / early, most: 1.5 },
      push: { limit: '1.1×', value: late / early, most: 1.1 },
    });
    const { bytes } = firstTurn(long);
    report.target({
      measure: 'First request, before repository rules',
      warrant: `${count(bytes)} bytes`,
      peers: '',
      must: { limit: '12 KB', value: bytes, most: 12 * 1024 },
      push: { limit: '8 KB', value: bytes, most: 8 * 1024 },
    });
    report.growth(`Events, ${count(shorts[0]?.log.length ?? NaN)} → ${count(long.log.length)}: the whole task`, usual, {
      ms: lifeOf(long.log),
      peakMiB: longPeak,
    });
    const each = (meter: string): number => ((after[meter] ?? NaN) - (before[meter] ?? NaN)) / 1000;
    report.cost("A step, the worker's CPU", time(each('worker')));
    report.cost("A step, Postgres's CPU", time(each('postgres')));
    report.cost("A step, Redis's CPU", time(each('redis')));
    report.cost('A step with one line of output, stored', `${count(each('stored'))} bytes`);
    report.cost('The same, in the write-ahead log', `${count(each('wal'))} bytes`);
  },
};
