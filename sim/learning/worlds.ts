// Seeded markets and signals whose truth is known, so that a change to the playbook can be called helpful or harmful.
import { randomCandle } from '../../src/backtest/synthetic.ts';
import { type Series, seriesOf } from '../../src/domain/candles.ts';
import type { Params } from '../../src/domain/parameters.ts';
import type { RecordedSignal } from '../../src/domain/signal-backtest.ts';
import { type Random, seededRandom } from '../../src/lib/random.ts';
import { HOUR_MS } from '../../src/lib/time.ts';

export const START = Date.UTC(2025, 0, 1);
export const HOURLY_VOLATILITY = 0.003;
const SIGNALS_AN_HOUR = 0.15;

/** How price moves, and how much the signals know of it. */
export interface Nature {
  /** Price drifts up or down by this much an hour, and picks a way again every `trendHours` on average. */
  drift: number;
  trendHours: number;
  /** The chance that a signal of this confidence knows the drift; otherwise it is a coin toss. */
  insight(confidence: number): number;
}

const NO_EDGE: Nature = { drift: 0, trendHours: 48, insight: () => 0 };
const LONG_TRENDS: Nature = { drift: 0.00025, trendHours: 48, insight: (confidence) => (confidence >= 70 ? 0.8 : 0) };
/** The confident signals have gone blind, and what is left pays only if taken quickly. */
const SHORT_BURSTS: Nature = { drift: 0.0006, trendHours: 10, insight: (confidence) => (confidence < 70 ? 0.9 : 0) };

export interface Kind {
  name: string;
  /** The first half of the history, and the second. */
  natures: [Nature, Nature];
  start: Partial<Params>;
}

const NEAR_BEST = { min_confidence: 70, hard_stop_pct: 1.6, trail_activate_pct: 2, trail_giveback_pct: 1.7 };
const WRONG = { min_confidence: 55, hard_stop_pct: 4, trail_activate_pct: 0.5, trail_giveback_pct: 0.8 };

export const KINDS: Kind[] = [
  { name: 'no edge', natures: [NO_EDGE, NO_EDGE], start: {} },
  { name: 'well tuned', natures: [LONG_TRENDS, LONG_TRENDS], start: NEAR_BEST },
  { name: 'mistuned', natures: [LONG_TRENDS, LONG_TRENDS], start: WRONG },
  { name: 'edge changes', natures: [LONG_TRENDS, SHORT_BURSTS], start: NEAR_BEST },
];

export interface World {
  series: Series;
  signals: RecordedSignal[];
}

export function makeWorld(natures: Kind['natures'], days: number, seed: number): World {
  const random = seededRandom(seed);
  const drifts = new Float64Array(days * 24);
  const signals: RecordedSignal[] = [];
  let way = 1;
  for (let hour = 0; hour < drifts.length; hour++) {
    const nature = natures[hour < drifts.length / 2 ? 0 : 1];
    if (random.next() < SIGNALS_AN_HOUR && hour > 0) signals.push(signal(hour, way, nature, random));
    if (random.next() < 1 / nature.trendHours) way = random.next() < 0.5 ? 1 : -1;
    drifts[hour] = way * nature.drift;
  }

  const series = walk(drifts, random);
  for (const recorded of signals) recorded.price = series.open[(recorded.time - START) / HOUR_MS] as number;
  return { series, signals };
}

function signal(hour: number, way: number, nature: Nature, random: Random): RecordedSignal {
  const confidence = 55 + Math.floor(random.next() * 36);
  const long = random.next() < nature.insight(confidence) ? way > 0 : random.next() < 0.5;
  return {
    time: START + hour * HOUR_MS,
    price: 0,
    action: long ? 'open_long' : 'open_short',
    direction: long ? 'long' : 'short',
    confidence,
    technical_view: long ? 'bullish' : 'bearish',
    news_view: 'no_data',
    reason: '',
    closes: long ? 'short' : 'long',
  };
}

/** Hourly candles of a random walk with the given drift in each hour. */
export function walk(drifts: Float64Array, random: Random): Series {
  let price = 100;
  const candles = Array.from(drifts, (drift, hour) => {
    const candle = randomCandle(START + hour * HOUR_MS, price, drift, HOURLY_VOLATILITY, random);
    price = candle.close;
    return candle;
  });
  return seriesOf(candles, HOUR_MS);
}
