// Seeded price histories, and analysts with a known amount of skill on them.
import { randomCandle } from '../../src/backtest/synthetic.ts';
import { type Candle, candleAt, type Series, seriesOf } from '../../src/domain/candles.ts';
import { type RecordedSignal, recordSignal } from '../../src/domain/recorded-signal.ts';
import { clamp } from '../../src/lib/numbers.ts';
import type { Random } from '../../src/lib/random.ts';
import { deviation } from '../../src/lib/statistics.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { START } from './worlds.ts';

const TYPICAL_VOLATILITY = 0.0045;
/** How long an analyst's mistaken opinion lasts, and how long a calm or a wild market does. */
const OPINION_HOURS = 12;
const VOLATILITY_HOURS = 72;
/** A score nearer to zero than this gives no direction. A score of 1 gives the default floor's confidence of 65. */
const NO_LEAN = 0.6;

const LONG = { action: 'open_long', direction: 'long', technical_view: 'bullish' } as const;
const SHORT = { action: 'open_short', direction: 'short', technical_view: 'bearish' } as const;
const NEUTRAL = { action: 'hold', direction: 'none', technical_view: 'neutral' } as const;

/** Returns a series of standard normal values, each of which remembers about `memory` of those before it. */
function persistentNoise(length: number, memory: number, random: Random): Float64Array {
  const kept = Math.exp(-1 / memory);
  let value = random.normal();
  return Float64Array.from({ length }, () => {
    value = kept * value + Math.sqrt(1 - kept ** 2) * random.normal();
    return value;
  });
}

/** Hourly candles of a random walk with no drift, and with calm and wild spells. */
export function syntheticPrices(days: number, random: Random): Series {
  let price = 100;
  const candles = Array.from(persistentNoise(days * 24, VOLATILITY_HOURS, random), (heat, hour) => {
    const candle = randomCandle(START + hour * HOUR_MS, price, 0, TYPICAL_VOLATILITY * Math.exp(0.35 * heat), random);
    price = candle.close;
    return candle;
  });
  return seriesOf(candles, HOUR_MS);
}

/** Real hourly moves in their real order, from a random day on and wrapping around. Half the time they are inverted. */
export function rearrangedPrices(real: Series, days: number, random: Random): Series {
  const { length } = real.time;
  const offset = 24 * Math.floor((random.next() * length) / 24);
  const power = random.next() < 0.5 ? 1 : -1;
  let open = 100;
  const candles = Array.from({ length: days * 24 }, (_, hour): Candle => {
    const source = candleAt(real, (offset + hour) % length);
    const moved = (price: number) => open * (price / source.open) ** power;
    const ends = [moved(source.high), moved(source.low)];
    const candle = { ...source, time: START + hour * HOUR_MS, open, close: moved(source.close) };
    open = candle.close;
    return { ...candle, high: Math.max(...ends), low: Math.min(...ends) };
  });
  return seriesOf(candles, HOUR_MS);
}

/**
 * One signal an hour, from a score that mixes a persistent mistaken opinion with the next day's move. An analyst's
 * skill is the correlation of the two, and is given for the first half of the history and for the second.
 */
export function plantedSignals({ time, open, close }: Series, skills: readonly number[], random: Random) {
  const moves = open.map((price, hour) => Math.log((close[Math.min(hour + 23, close.length - 1)] as number) / price));
  const usualMove = deviation(moves);
  const signals = Array.from(persistentNoise(time.length, OPINION_HOURS, random), (opinion, hour): RecordedSignal => {
    const skill = skills[Math.floor((hour * skills.length) / time.length)] as number;
    const score = (skill * (moves[hour] as number)) / usualMove + Math.sqrt(1 - skill ** 2) * opinion;
    const leaning = Math.abs(score) < NO_LEAN ? NEUTRAL : score > 0 ? LONG : SHORT;
    const confidence = Math.round(clamp(50 + 15 * Math.abs(score), 50, 95));
    const context = { time: time[hour] as number, price: open[hour] as number, held: null, newsDown: false };
    return recordSignal({ ...leaning, confidence, news_view: 'no_data' }, { ...context, minConfidence: 0 });
  });
  // The first candle has no close before it to decide on.
  return signals.slice(1);
}
