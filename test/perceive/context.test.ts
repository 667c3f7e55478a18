import { expect, it } from 'vitest';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { candleAt } from '../../src/domain/candles.ts';
import { holds, parseCondition } from '../../src/domain/condition.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { ContextTracker, lookbackMs } from '../../src/perceive/context.ts';
import { snapshotAt } from '../adapters/models/support.ts';

const candlesOf = ({ series }) => Array.from(series.time, (_, index) => candleAt(series, index));
function contextsOf(candles, stepMs) {
  const tracker = new ContextTracker(stepMs);
  return candles.map((candle) => tracker.add(candle));
}
/** Returns a context as the journal stores it. Its parts are getters, which `toEqual` would not compare. */
const stored = (context) => JSON.parse(JSON.stringify(context));

it('agrees with a plain count over the candles, and leaves out what they do not cover', () => {
  const candles = candlesOf(syntheticMarket({ seed: 4, days: 90, stepMs: HOUR_MS }));
  const rangeAt = (index, length) => {
    if (index < length) return undefined;
    const span = candles.slice(index + 1 - length, index + 1);
    const [high, low] = [Math.max(...span.map((c) => c.high)), Math.min(...span.map((c) => c.low))];
    return { from: candles[index - length].close, high, low };
  };
  const trendAt = (index, hours) => {
    const closes = candles.filter((_, at) => at <= index && (at + 1) % hours === 0).map(({ close }) => close);
    if (closes.length < 21) return undefined;
    const [before, now] = [closes.slice(-21, -1), closes.slice(-20)].map((some) => some.reduce((a, b) => a + b) / 20);
    if (closes.at(-1) > now && now > before) return 'up';
    return closes.at(-1) < now && now < before ? 'down' : 'flat';
  };
  for (const [index, context] of contextsOf(candles, HOUR_MS).entries()) {
    expect(stored(context)).toEqual({
      weekday: new Date(candles[index].time + HOUR_MS).toUTCString().slice(0, 3).toLowerCase(),
      ranges: { '1d': rangeAt(index, 24), '7d': rangeAt(index, 168), '30d': rangeAt(index, 720) },
      trends: { '4h': trendAt(index, 4), '1d': trendAt(index, 24) },
    });
  }
});

it.each([
  [15 * MINUTE_MS, 80],
  [HOUR_MS, 120],
  [4 * HOUR_MS, 400],
  [DAY_MS, 1500],
])('with candles of %d ms and no weekends, depends on nothing before its lookback', (stepMs, days) => {
  const all = candlesOf(syntheticMarket({ seed: 2, days, stepMs }));
  const candles = all.filter(({ time }) => new Date(time).getUTCDay() % 6 !== 0);
  const whole = contextsOf(candles, stepMs);
  for (let end = candles.length - 1; end > 0.6 * candles.length; end -= 53) {
    const since = candles[end].time + stepMs - lookbackMs(stepMs);
    const fetched = candles.slice(0, end + 1).filter(({ time }) => time >= since);
    expect(stored(contextsOf(fetched, stepMs).at(-1))).toEqual(stored(whole[end]));
    expect([whole[end].ranges['30d'], ...Object.values(whole[end].trends)].filter(Boolean)).toHaveLength(3);
  }
});

it('lets a rule test the context, and never holds on a snapshot stored without one', () => {
  const context = { weekday: 'fri', ranges: { '7d': { from: 80, high: 101, low: 79 } }, trends: { '1d': 'up' } };
  const condition = parseCondition('long', 'change_7d_pct > 24 and trend_1d = up and weekday != sat');
  expect(holds(condition, { snapshot: { ...snapshotAt(100), context } })).toBe(true);
  expect(holds(condition, { snapshot: { ...snapshotAt(99), context } })).toBe(false);
  expect(holds(parseCondition('long', 'weekday != sat'), { snapshot: snapshotAt(100) })).toBe(false);
});
