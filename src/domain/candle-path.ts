// The prices by which a simulation crosses one candle. A candle does not say whether its high or its low came first,
// and a fixed guess would bias results by more, the longer the candle is.
import { seededRandom } from '../lib/random.ts';
import { SECOND_MS } from '../lib/time.ts';
import type { Candle } from './candles.ts';
import { targetPrice } from './exits.ts';
import type { Tick } from './fills.ts';
import type { Params } from './parameters.ts';
import { type Exposure, signOf } from './position.ts';

export const openTick = (candle: Candle): Tick => ({ time: candle.time, price: candle.open, swept: false });

export type CandlePrices = Omit<Candle, 'volume'>;

export interface PriceVisitor {
  visit(time: number, price: number, swept: boolean): void;
}

/**
 * Visits the prices that follow a candle's open. With no position, only the close matters.
 *
 * The adverse extreme meets only the stop that stood at the open. The favourable one then moves the trailing stop, and
 * if the close is already beyond that new stop, the position exits at the close. A take-profit is met at its level.
 * Each exit is one that a trader could really have had.
 */
export function walkCandle(
  candle: CandlePrices,
  spanMs: number,
  position: Exposure | null,
  params: Params,
  visitor: PriceVisitor,
): void {
  const { time, high, low } = candle;
  if (position) {
    const long = position.side === 'long';
    const target = targetPrice(position, params);
    const adverse = long ? low : high;
    const favourable = long ? Math.min(high, target) : Math.max(low, target);
    const turned = favourable === target && targetCameFirst(candle, position, target);
    const thirdMs = Math.floor(spanMs / 3);
    visitor.visit(time + thirdMs, turned ? favourable : adverse, true);
    visitor.visit(time + 2 * thirdMs, turned ? adverse : favourable, true);
  }
  visitor.visit(time + spanMs - 1, candle.close, false);
}

/** Returns the prices of `walkCandle` as ticks. */
export function ticksWithin(candle: Candle, spanMs: number, position: Exposure | null, params: Params): Tick[] {
  const ticks: Tick[] = [];
  walkCandle(candle, spanMs, position, params, { visit: (time, price, swept) => ticks.push({ time, price, swept }) });
  return ticks;
}

/** A random walk's range over a span averages this many standard deviations of its move. */
const RANGE_IN_DEVIATIONS = Math.sqrt(8 / Math.PI);

/**
 * For a candle that touches both the stop and the target, draws which came first, with the odds of a random walk that
 * has this open, close and range. The draw depends only on the candle's time, so every run makes the same one.
 */
function targetCameFirst(
  { time, open, high, low, close }: CandlePrices,
  { side, stopPrice }: Exposure,
  target: number,
) {
  const sign = signOf(side);
  const toTarget = sign * (target - open);
  const toStop = sign * (open - stopPrice);
  if (toTarget <= 0 || toStop <= 0 || stopPrice < low || stopPrice > high) return false;

  // By the reflection principle, the paths that touch the two levels in turn weigh as much as one move of their whole
  // length. Counting paths of 2, 3, 4... touches with alternating signs leaves those on which a given level came first.
  const deviation = (high - low) / RANGE_IN_DEVIATIONS;
  const weight = (length: number) => Math.exp(-0.5 * (length / deviation) ** 2);
  const width = toTarget + toStop;
  const [fromStop, fromTarget] = [Math.abs(close - stopPrice), Math.abs(close - target)];
  let targetFirst = 0;
  let stopFirst = 0;
  for (let between = width; between < 8 * deviation; between += 2 * width) {
    targetFirst += weight(toTarget + between + fromStop) - weight(toStop + between + width + fromStop);
    stopFirst += weight(toStop + between + fromTarget) - weight(toTarget + between + width + fromTarget);
  }
  return seededRandom(time / SECOND_MS).next() * (targetFirst + stopFirst) < targetFirst;
}
