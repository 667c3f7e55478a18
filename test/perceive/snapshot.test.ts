import { describe, expect, it } from 'vitest';
import { readCandles } from '../../src/adapters/files/candles.ts';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { candleAt, seriesOf } from '../../src/domain/candles.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { Indicators } from '../../src/perceive/indicators.ts';
import { resample } from '../../src/perceive/merge.ts';
import { Perception } from '../../src/perceive/perception.ts';
import { START, warmedUp } from '../support/replay.ts';
import { hasShared, shared } from '../support/shared.ts';

const candlesOf = (series) => Array.from(series.time, (_, index) => candleAt(series, index));

function lastSnapshot(candles) {
  const indicators = new Indicators();
  const { trend, momentum, volatility, volume } = candles.map((candle) => indicators.add(candle)).at(-1);
  return { ...trend, ...momentum, ...volatility, ...volume };
}

const FIELDS = [
  'ema_fast',
  'ema_slow',
  'macd_hist',
  'rsi14',
  'boll_upper',
  'boll_lower',
  'atr_pct',
  'vol_ratio_to_ma20',
];

describe('the snapshot', () => {
  // TA-Lib 0.4.0's values at each file's last candle. It was given PEPE's prices times 1e9, since its bands fail below.
  it.skipIf(!hasShared).each([
    [
      'btc-1h',
      [
        93943.4840355, 93852.0979975, -123.927448231, 46.8513526249, 95772.2534875, 92157.9765125, 0.814969270808,
        0.375612639344,
      ],
    ],
    [
      'btc-5m',
      [
        109568.701465, 109571.107944, 1.38813091566, 49.0126564915, 109660.499118, 109487.010882, 0.0749030312768,
        0.544400286995,
      ],
    ],
    [
      'pepe-1h',
      [
        8.85809989102e-6, 8.86969788837e-6, 1.64022884405e-8, 51.0159429112, 9.12250698315e-6, 8.58549301685e-6,
        1.65833235405, 0.403368567397,
      ],
    ],
    [
      'wti-1h',
      [
        65.817708954, 65.937855508, -0.0137413920692, 41.9760760602, 66.3480953505, 65.5238046495, 0.459286392958,
        0.153902528399,
      ],
    ],
    [
      'xau-perp-1h',
      [
        4996.68092562, 4989.39145838, -2.46541247183, 54.3229199001, 5022.54007433, 4972.76792567, 0.367284505724,
        0.414037104948,
      ],
    ],
  ])('agrees with TA-Lib on %s', (name, expected) => {
    const snapshot = lastSnapshot(candlesOf(readCandles(shared(`market/${name}.csv`))));
    for (const [index, field] of FIELDS.entries()) expect(snapshot[field] / expected[index]).toBeCloseTo(1, 9);
  });

  it('keeps its relative accuracy at a price of 0.00001', () => {
    const candles = candlesOf(syntheticMarket({ seed: 3, days: 20, stepMs: HOUR_MS }).series);
    const scale = 0.00001 / 60_000;
    const shrunk = candles.map((c) => ({
      ...c,
      open: c.open * scale,
      high: c.high * scale,
      low: c.low * scale,
      close: c.close * scale,
    }));
    const [large, small] = [lastSnapshot(candles), lastSnapshot(shrunk)];
    for (const field of [...FIELDS, 'kdj_k', 'kdj_d']) {
      expect(small[field] / large[field] / (/ema|macd|boll/.test(field) ? scale : 1)).toBeCloseTo(1, 9);
    }
  });

  it('is neutral on a flat market, with no volume ratio where there is no volume', () => {
    const candles = candlesOf(warmedUp([])).map((candle) => ({ ...candle, volume: 0 }));
    expect(lastSnapshot(candles)).toEqual({
      ...{ ema_fast: 100, ema_slow: 100, macd_hist: 0, macd_hist_rising: false, rsi14: 50, kdj_k: 50, kdj_d: 50 },
      ...{ boll_upper: 100, boll_lower: 100, atr_pct: 0, vol_ratio_to_ma20: null },
    });
  });

  it('smooths KDJ by thirds from 50', () => {
    // RSV is 100, then 25.
    const snapshot = lastSnapshot(
      candlesOf(
        warmedUp([
          [100, 104, 100, 104],
          [104, 104, 101, 101],
        ]),
      ),
    );
    expect(snapshot.kdj_k).toBeCloseTo(475 / 9, 9);
    expect(snapshot.kdj_d).toBeCloseTo((2 / 3) * (500 / 9) + 475 / 27, 9);
  });
});

describe('perception doubts', () => {
  const closesAt = START + 101 * HOUR_MS;
  const next = { time: START + 100 * HOUR_MS, open: 100, high: 101, low: 99, close: 100, volume: 1 };
  function doubtAfter(candles, now = closesAt) {
    const perception = new Perception(HOUR_MS);
    for (const candle of [...candlesOf(warmedUp([])), ...candles]) perception.add(candle);
    return perception.staleReason(now);
  }

  it('nothing in sound candles', () => expect(doubtAfter([next])).toBeNull());
  it('a missing newest candle', () => expect(doubtAfter([])).toMatch(/missing/));
  it('a high below the low', () => expect(doubtAfter([{ ...next, high: 98 }])).toMatch(/high is below the low/));
  it('a price of zero', () => expect(doubtAfter([{ ...next, low: 0 }])).toMatch(/at or below zero/));
  it('candles that repeat one price', () => {
    const dead = [0, 1, 2].map((hours) => ({
      ...next,
      time: next.time + hours * HOUR_MS,
      high: 100,
      low: 100,
      volume: 0,
    }));
    expect(doubtAfter(dead, closesAt + 2 * HOUR_MS)).toMatch(/repeat one price/);
  });
});

describe('merging finer candles', () => {
  const halfHours = (prices) =>
    seriesOf(
      prices.map((price, index) => ({
        time: ((index + 1) * HOUR_MS) / 2,
        open: price,
        high: price + 1,
        low: price - 1,
        close: price,
        volume: 2,
      })),
      HOUR_MS / 2,
    );

  it('leaves out the partial candles at both ends', () => {
    expect(candlesOf(resample(halfHours([50, 10, 20, 70]), HOUR_MS))).toEqual([
      { time: HOUR_MS, open: 10, high: 21, low: 9, close: 20, volume: 4 },
    ]);
  });

  it('makes weeks from Monday, out of days that open at a local midnight', () => {
    const days = Array.from({ length: 14 }, (_, day) => {
      const time = Date.UTC(2025, 2, 3 + day, day < 7 ? 5 : 4);
      return { time, open: day, high: day, low: day, close: day, volume: 1 };
    });
    expect(candlesOf(resample(seriesOf(days, 24 * HOUR_MS), 7 * 24 * HOUR_MS))).toMatchObject([
      { time: Date.UTC(2025, 2, 3, 5), open: 0, close: 6 },
      { time: Date.UTC(2025, 2, 10, 4), open: 7, close: 13 },
    ]);
  });

  it('refuses a timeframe that they cannot make', () => {
    expect(() => resample(halfHours([10, 20]), HOUR_MS / 4)).toThrow(/30m candles cannot make a 15m timeframe/);
  });
});
