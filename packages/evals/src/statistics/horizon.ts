import { quantile, resample } from './resample.ts';

/** A case's pass rate, and how long it takes a person. */
export interface Timed {
  minutes: number;
  rate: number;
}

/** The chance of passing is `1 / (1 + exp(-(intercept + slope * log2(minutes))))`. */
export interface Curve {
  intercept: number;
  slope: number;
}

export interface Horizon {
  /** The length of a task that is passed this often. */
  share: number;
  minutes: number;
  /** Null where resampled cases often give no falling curve. */
  interval: { low: number; high: number } | null;
  /** It lies outside the cases' own lengths. */
  extrapolated: boolean;
}

export type TimeHorizons = { points: Timed[] } & (
  | { curve: Curve; horizons: Horizon[] }
  | { curve: null; reason: string }
);

/** On the slope alone. It keeps the fit finite where every short case passes and every long one fails. */
const PENALTY = 1e-5;
const SHARES = [0.5, 0.8];
const FEWEST_CASES = 5;
const MOST_ITERATIONS = 100;
/** Of the resampled fits. */
const LEAST_USABLE = 0.9;

/** Logistic regression on log2 of the minutes, by Newton's method. Each case weighs the same, and they sum to 1. */
export function fitCurve(points: Timed[]): Curve {
  let [intercept, slope] = [0, 0];
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    let [g0, g1, h00, h01, h11] = [0, PENALTY * slope, 0, 0, PENALTY];
    for (const { minutes, rate } of points) {
      const x = Math.log2(minutes);
      const chance = 1 / (1 + Math.exp(-intercept - slope * x));
      const [error, spread] = [(chance - rate) / points.length, (chance * (1 - chance)) / points.length];
      g0 += error;
      g1 += error * x;
      h00 += spread;
      h01 += spread * x;
      h11 += spread * x * x;
    }
    const determinant = h00 * h11 - h01 ** 2;
    const [step0, step1] = [(h11 * g0 - h01 * g1) / determinant, (h00 * g1 - h01 * g0) / determinant];
    intercept -= step0;
    slope -= step1;
    if (!(Math.hypot(step0, step1) > 1e-9)) break;
  }
  return { intercept, slope };
}

export const minutesAt = ({ intercept, slope }: Curve, share: number): number =>
  2 ** ((Math.log(share / (1 - share)) - intercept) / slope);

/** The curve, or why these cases have none. */
function curveOf(points: Timed[]): Curve | string {
  if (points.every(({ rate }) => rate === 1)) return 'Every timed case passed, so the horizon is beyond the longest.';
  if (points.every(({ rate }) => rate === 0)) return 'No timed case passed, so the horizon is below the shortest.';
  if (new Set(points.map(({ minutes }) => minutes)).size === 1) return 'Every timed case takes a person as long.';
  const curve = fitCurve(points);
  const falls = curve.slope < 0 && SHARES.every((share) => Math.abs(Math.log2(minutesAt(curve, share))) < 40);
  return falls ? curve : 'Longer cases did not fail more often, so there is no horizon.';
}

/** METR's time horizon: the length of task, in a person's time, that is passed half and four fifths of the time. */
export function timeHorizons(points: Timed[]): TimeHorizons {
  const curve =
    points.length < FEWEST_CASES
      ? `It needs at least ${FEWEST_CASES} cases that say how long they take a person.`
      : curveOf(points);
  if (typeof curve === 'string') return { points, curve: null, reason: curve };
  const fits = resample(points, curveOf);
  const usable = fits.filter((fit) => typeof fit !== 'string');
  const horizons = SHARES.map((share) => {
    const minutes = minutesAt(curve, share);
    const spread = usable.map((fit) => minutesAt(fit, share));
    const trusted = usable.length >= LEAST_USABLE * fits.length;
    return {
      share,
      minutes,
      interval: trusted ? { low: quantile(spread, 0.025), high: quantile(spread, 0.975) } : null,
      extrapolated: points.every((each) => each.minutes < minutes) || points.every((each) => each.minutes > minutes),
    };
  });
  return { points, curve, horizons };
}
