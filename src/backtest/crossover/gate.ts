import { InputError } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import { type Job, type Outcome, proposeAndVerify, type Turn } from '../verify.ts';
import type { Terms } from './backtest.ts';
import { judge, type WindowsVerdict } from './verdict.ts';
import { allWindows, MAX_WINDOW, type Windows } from './windows.ts';

/** One return has no deviation, and so no Sharpe ratio. */
const MIN_HELD_OUT = 2;

export type WindowsTurn = Turn<Windows, WindowsVerdict>;

/** It sees earlier turns and never the prices, so it cannot work the answer out for itself. */
export interface WindowsProposer {
  /** `rules`, or the model's id. */
  readonly name: string;
  propose: Job<Windows, WindowsVerdict>['propose'];
}

export interface Sample {
  prices: Float64Array;
  /** How many of them, from the oldest, the loop is judged on. The rest are held out. */
  shown: number;
}

export interface GateResult extends Outcome<Windows, WindowsVerdict> {
  /** The winner's one score on the held-out prices. */
  heldOut: WindowsVerdict | null;
}

export interface Census {
  pairs: number;
  passing: number;
}

/** Refuses prices that leave windows up to `longest` nothing to trade. */
export function sampleOf(name: string, prices: Float64Array, longest: number, holdoutPct = 0): Sample {
  const heldOutOf = (total: number) => Math.floor((total * holdoutPct) / 100);
  const enough = (total: number) =>
    total - heldOutOf(total) > longest && (holdoutPct === 0 || heldOutOf(total) >= MIN_HELD_OUT);
  if (enough(prices.length)) return { prices, shown: prices.length - heldOutOf(prices.length) };

  let needed = longest + 1;
  while (!enough(needed)) needed++;
  const purpose = `a long window of ${longest}${holdoutPct > 0 ? ` with ${holdoutPct}% held out` : ''}`;
  throw new InputError(`${name} has ${count(prices.length, 'price')}, but ${purpose} needs at least ${needed}.`);
}

export async function runGate(
  { prices, shown }: Sample,
  terms: Terms,
  job: Omit<Job<Windows, WindowsVerdict>, 'verify'>,
): Promise<GateResult> {
  const verify = (windows: Windows) => judge(prices.subarray(0, shown), windows, terms);
  const outcome = await proposeAndVerify({ ...job, verify });
  const { winner } = outcome;
  return { ...outcome, heldOut: winner && shown < prices.length ? judge(prices, winner.proposal, terms, shown) : null };
}

/** How many of all the pairs pass on the shown prices: where most do, a pass says little. */
export function census({ prices, shown }: Sample, terms: Terms, onProgress?: (fraction: number) => void): Census {
  const pairs = allWindows(Math.min(MAX_WINDOW, shown - 1));
  const passing = pairs.filter((windows, index) => {
    onProgress?.(index / pairs.length);
    return judge(prices.subarray(0, shown), windows, terms).passed;
  });
  return { pairs: pairs.length, passing: passing.length };
}
