// 95% intervals, as the tables print them.

import { seededRandom } from '../../src/lib/random.ts';
import { deviation, mean } from '../../src/lib/statistics.ts';

const Z = 1.96;
const RESAMPLES = 1000;

export function meanText(values: readonly number[], digits = 1): string {
  const margin = (Z * deviation(values)) / Math.sqrt(Math.max(1, values.length - 1));
  return `${mean(values).toFixed(digits)} ± ${margin.toFixed(digits)}`;
}

/** Wilson's interval, which stays sensible at a share of 0. */
export function shareText(hits: number, trials: number): string {
  const centre = (hits + Z ** 2 / 2) / (trials + Z ** 2);
  const margin = (Z * Math.sqrt((hits * (trials - hits)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  const pct = (share: number) => Math.abs(share * 100).toFixed(0);
  return `${pct(hits / trials)}% (${pct(centre - margin)} to ${pct(centre + margin)})`;
}

/** The ratio of two sums over the same worlds, with a bootstrap over the worlds. */
export function ratioText(tops: readonly number[], bottoms: readonly number[]): string {
  const random = seededRandom(1);
  const ratios = Float64Array.from({ length: RESAMPLES }, () => {
    const picks = tops.map(() => Math.floor(random.next() * tops.length));
    return mean(picks.map((pick) => tops[pick] ?? 0)) / mean(picks.map((pick) => bottoms[pick] ?? 0));
  }).sort();
  const at = (share: number) => ratios[Math.floor(share * RESAMPLES)]?.toFixed(2);
  return `${(mean(tops) / mean(bottoms)).toFixed(2)} (${at(0.025)} to ${at(0.975)})`;
}
