// Compares the starting stop with how far the market has lately moved in one candle.
import type { Config } from '../../config/schema.ts';
import type { Candle } from '../../domain/candles.ts';
import type { CheckResult } from '../../lib/check.ts';
import { percent } from '../../lib/format.ts';
import { passed, warned } from './results.ts';

export const RANGE_CANDLES = 200;

/** A stop's distance in median candle ranges: what the presets use, and the bounds outside which it is absurd. */
const RANGES = { usual: 3.7, fewest: 1, most: 15 };

export function checkStopDistance(name: string, { playbook, timeframe }: Config, candles: Candle[]): CheckResult {
  const rangePct = medianRangePct(candles);
  if (rangePct === 0) return passed(name, 'not judged, since the market has hardly moved lately');

  const stopPct = playbook.params.hard_stop_pct.start;
  const ranges = stopPct / rangePct;
  const distance =
    `the ${stopPct}% stop is ${ranges.toFixed(1)} times the median range of the last ${candles.length} ` +
    `${timeframe} candles, ${percent(rangePct, 2)}`;
  if (ranges >= RANGES.fewest && ranges <= RANGES.most) return passed(name, distance);
  const effect = ranges < RANGES.fewest ? 'One ordinary candle would hit it' : 'It would hardly ever end a trade';
  const usualPct = Number((RANGES.usual * rangePct).toPrecision(2));
  return warned(
    name,
    `${distance}. ${effect}. Set playbook.params.hard_stop_pct near ${usualPct}, and scale the trailing stop with it.`,
  );
}

/** The median true range, in percent of the close. */
function medianRangePct(candles: Candle[]): number {
  const ranges = candles.map(({ open, high, low, close }, index) => {
    const previous = candles[index - 1]?.close ?? open;
    return (100 * (Math.max(high, previous) - Math.min(low, previous))) / close;
  });
  return ranges.sort((a, b) => a - b)[ranges.length >> 1] ?? 0;
}
