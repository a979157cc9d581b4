export interface Target {
  measure: string;
  warrant: string;
  /** What Warrant is compared with, or '' for a plain limit. */
  peers: string;
  must: Mark;
  push: Mark;
}

/** A figure, and the most that it may be, in words and as a number. */
export interface Mark {
  limit: string;
  value: number;
  most: number;
}

export interface Sample {
  ms: number;
  /** The worker's highest resident size. */
  peakMiB: number;
}

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
export const median = (values: number[]): number => percentile(values, 0.5);

/** A job of a second or two may fall between two rounds of a worker's chores, which a job ten times as long cannot. */
export async function meanOfThree(job: () => Promise<Sample>): Promise<Sample> {
  const samples = [await job(), await job(), await job()];
  const mean = (measure: keyof Sample): number => samples.reduce((sum, sample) => sum + sample[measure], 0) / 3;
  return { ms: mean('ms'), peakMiB: mean('peakMiB') };
}

export const count = (value: number): string => Math.round(value).toLocaleString('en');
export const time = (ms: number): string =>
  ms >= 1000 ? `${(ms / 1000).toFixed(ms >= 10_000 ? 1 : 2)} s` : `${ms.toFixed(ms >= 100 ? 0 : ms >= 1 ? 1 : 2)} ms`;
export const size = (mib: number): string => `${mib.toFixed(mib >= 100 ? 0 : 1)} MiB`;
export const times = (ratio: number): string => `${ratio.toFixed(2)}×`;

const verdictOn = ({ limit, value, most }: Mark): string => `${limit}: ${value <= most ? 'met' : '**missed**'}`;

/** Tables that several measures add rows to, printed as Markdown in the order of their first rows. */
export class Report {
  readonly #tables = new Map<string, string[][]>();
  #missed = false;

  constructor(private readonly onRow: (cells: string[]) => void) {}

  get missed(): boolean {
    return this.#missed;
  }

  target({ measure, warrant, peers, must, push }: Target): void {
    this.#missed ||= !(must.value <= must.most);
    const head = ['Measure', 'Warrant', 'Against', 'Must reach', 'Push towards'];
    this.row('Targets', head, [measure, warrant, peers, verdictOn(must), verdictOn(push)]);
  }

  growth(job: string, usual: Sample, tenfold: Sample): void {
    const [slower, larger] = [tenfold.ms / usual.ms, tenfold.peakMiB / usual.peakMiB];
    const grows = { limit: '10×', value: Math.max(slower, larger), most: 10 };
    this.#missed ||= grows.value > grows.most;
    this.row(
      'Ten times the size',
      ['Job', 'Time', 'Ratio', "Worker's peak memory", 'Ratio', 'At most'],
      [
        job,
        `${time(usual.ms)} → ${time(tenfold.ms)}`,
        times(slower),
        `${size(usual.peakMiB)} → ${size(tenfold.peakMiB)}`,
        times(larger),
        verdictOn(grows),
      ],
    );
  }

  cost(what: string, figure: string): void {
    this.row('Costs', ['What', 'Cost'], [what, figure]);
  }

  row(title: string, head: string[], cells: string[]): void {
    this.onRow(cells);
    this.#tables.set(title, [...(this.#tables.get(title) ?? [head, head.map(() => '---')]), cells]);
  }

  toString(): string {
    return [...this.#tables]
      .map(([title, rows]) => `## ${title}\n\n${rows.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}`)
      .join('\n');
  }
}
