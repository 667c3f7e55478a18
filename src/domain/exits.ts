// The rules that end a trade without a signal. The guard and the signal backtest both put every price through them.
import { floorTo } from '../lib/time.ts';
import { flatFrom } from './blackouts.ts';
import type { TradingRules } from './limits.ts';
import type { Params } from './parameters.ts';
import { type Exposure, signOf } from './position.ts';
import { crosses, follow, stopReason } from './stops.ts';
import type { ExitReason } from './trade.ts';

/** Moves the stop with one price, and returns the stop's exit reason if that price has crossed it. */
export function stopExit(position: Exposure, price: number, params: Params): ExitReason | null {
  // The stop fills before the position sees a price beyond it, so such a price is not recorded as its worst.
  if (!crosses(position.side, position.stopPrice, price)) follow(position, price, params);
  return crosses(position.side, position.stopPrice, price) ? stopReason(position) : null;
}

/** Returns the price at which the position takes its profit. With no take-profit, it is one that is never reached. */
export function targetPrice({ side, entryPrice }: Exposure, { take_profit_pct }: Params): number {
  return take_profit_pct > 0 ? entryPrice * (1 + (signOf(side) * take_profit_pct) / 100) : signOf(side) * Infinity;
}

/** The hold counts from the start of the entry's candle, so a fill that comes seconds late adds no candle to it. */
const holdEndsAt = ({ openedAt }: Exposure, { params, timeframeMs }: TradingRules): number =>
  params.max_hold_candles > 0 ? floorTo(openedAt, timeframeMs) + params.max_hold_candles * timeframeMs : Infinity;

/** Returns the time from which `plannedExit` closes the position at any price. */
export const exitDeadline = (position: Exposure, time: number, rules: TradingRules): number =>
  Math.min(holdEndsAt(position, rules), flatFrom(rules.limits.blackouts, time, rules.priceIntervalMs));

/** Returns the reason to close the position at market at this price, apart from its stop, or null to keep it. */
export function plannedExit(
  position: Exposure,
  time: number,
  price: number,
  swept: boolean,
  rules: TradingRules,
): ExitReason | null {
  if (signOf(position.side) * (price - targetPrice(position, rules.params)) >= 0) return 'take_profit';
  // A candle's high and low have no known time, and a timed exit at either would be biased.
  if (swept || time < exitDeadline(position, time, rules)) return null;
  return time >= holdEndsAt(position, rules) ? 'max_hold' : 'blackout';
}
