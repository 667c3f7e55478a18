// The crossover gate: an analyst proposes pairs of windows until one passes the backtest.

import {
  proposeAndVerify,
  type Turn,
  type VerificationJob,
  type VerificationOutcome,
} from '../../learn/propose-and-verify.ts';
import { InputError } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import type { CrossoverSettings } from './backtest.ts';
import { evaluateWindows, type WindowsVerdict } from './verdict.ts';
import { allWindows, MAX_WINDOW, type Windows } from './windows.ts';

/** A Sharpe ratio needs at least two returns. */
const MIN_HELD_OUT = 2;

export type WindowsTurn = Turn<Windows, WindowsVerdict>;

/** Proposes pairs of windows. It sees the earlier tries but not the prices, so it cannot compute the answer. */
export interface WindowsProposer {
  /** `rules`, or the model's id. */
  readonly name: string;
  propose: VerificationJob<Windows, WindowsVerdict>['propose'];
}

export interface PriceSample {
  prices: Float64Array;
  /** How many of the oldest prices the tries are tested on. The rest are held out. */
  inSample: number;
}

export interface CrossoverResult extends VerificationOutcome<Windows, WindowsVerdict> {
  /** The passing pair's result on the held-out prices. */
  heldOut: WindowsVerdict | null;
}

export interface PassCount {
  pairs: number;
  passing: number;
}

/** Sets aside the held-out prices. Throws if too few remain to trade with a window of `longest`. */
export function splitPrices(name: string, prices: Float64Array, longest: number, holdoutPct = 0): PriceSample {
  const heldOutOf = (total: number) => Math.floor((total * holdoutPct) / 100);
  const enough = (total: number) =>
    total - heldOutOf(total) > longest && (holdoutPct === 0 || heldOutOf(total) >= MIN_HELD_OUT);
  if (enough(prices.length)) return { prices, inSample: prices.length - heldOutOf(prices.length) };

  let needed = longest + 1;
  while (!enough(needed)) needed++;
  const purpose = `a long window of ${longest}${holdoutPct > 0 ? ` with ${holdoutPct}% held out` : ''}`;
  throw new InputError(`${name} has ${count(prices.length, 'price')}, but ${purpose} needs at least ${needed}.`);
}

export async function runCrossoverGate(
  { prices, inSample }: PriceSample,
  settings: CrossoverSettings,
  job: Omit<VerificationJob<Windows, WindowsVerdict>, 'verify'>,
): Promise<CrossoverResult> {
  const verify = (windows: Windows) => evaluateWindows(prices.subarray(0, inSample), windows, settings);
  const outcome = await proposeAndVerify({ ...job, verify });
  const { winner } = outcome;
  return {
    ...outcome,
    heldOut: winner && inSample < prices.length ? evaluateWindows(prices, winner.proposal, settings, inSample) : null,
  };
}

/** Counts the pairs that pass on the in-sample prices. If many do, one pass is weak evidence. */
export function countPassingPairs(
  { prices, inSample }: PriceSample,
  settings: CrossoverSettings,
  onProgress?: (fraction: number) => void,
): PassCount {
  const pairs = allWindows(Math.min(MAX_WINDOW, inSample - 1));
  const passing = pairs.filter((windows, index) => {
    onProgress?.(index / pairs.length);
    return evaluateWindows(prices.subarray(0, inSample), windows, settings).passed;
  });
  return { pairs: pairs.length, passing: passing.length };
}
