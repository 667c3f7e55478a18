import technical from 'technicalindicators';
import type { Candle } from '../domain/candles.ts';
import type { MarketContext, Snapshot } from '../domain/snapshot.ts';

const BAND_CANDLES = 20;
const KDJ_CANDLES = 9;

type Average = { nextValue(value: number): number | undefined };

const exponential = (period: number): Average => new technical.EMA({ period, values: [] });
const wilder = (period: number): Average => new technical.WEMA({ period, values: [] });

/**
 * Computes the technical indicators from a stream of closed candles, at a constant cost for each. The moving averages
 * come from the library. RSI and KDJ are computed here, because the library has no KDJ, and its RSI is rounded to two
 * decimals and reads 100 on a flat market.
 */
export class Indicators {
  candleCount = 0;
  last: Candle | null = null;

  readonly #fast = exponential(12);
  readonly #slow = exponential(26);
  readonly #macdSignal = exponential(9);
  readonly #gain = wilder(14);
  readonly #loss = wilder(14);
  readonly #trueRange = wilder(14);
  readonly #closes = new Float64Array(BAND_CANDLES);
  readonly #volumes = new Float64Array(BAND_CANDLES);
  readonly #highs = new Float64Array(KDJ_CANDLES);
  readonly #lows = new Float64Array(KDJ_CANDLES);
  #hist = 0;
  #k = 50;
  #d = 50;

  /** Returns the snapshot at this candle's close. Its values are unreliable until the warm-up is over. */
  add(candle: Candle, context?: MarketContext): Snapshot {
    const { close, high, low } = candle;
    this.#closes[this.candleCount % BAND_CANDLES] = close;
    this.#volumes[this.candleCount % BAND_CANDLES] = candle.volume;
    this.#highs[this.candleCount % KDJ_CANDLES] = high;
    this.#lows[this.candleCount % KDJ_CANDLES] = low;
    const previous = this.last?.close;
    this.candleCount++;
    this.last = candle;

    const range = previous === undefined ? undefined : Math.max(high, previous) - Math.min(low, previous);
    const atr = range === undefined ? 0 : (this.#trueRange.nextValue(range) ?? 0);
    return {
      time: candle.time,
      price: close,
      trend: this.#trend(close),
      momentum: this.#momentum(close, previous),
      volatility: this.#volatility(close, atr),
      volume: { vol_ratio_to_ma20: this.#volumeRatio(candle.volume) },
      context,
    };
  }

  #trend(close: number): Snapshot['trend'] {
    const fast = this.#fast.nextValue(close) ?? close;
    const slow = this.#slow.nextValue(close);
    const before = this.#hist;
    if (slow !== undefined) this.#hist = fast - slow - (this.#macdSignal.nextValue(fast - slow) ?? fast - slow);
    return { ema_fast: fast, ema_slow: slow ?? close, macd_hist: this.#hist, macd_hist_rising: this.#hist > before };
  }

  #momentum(close: number, previous: number | undefined): Snapshot['momentum'] {
    let rsi = 50;
    if (previous !== undefined) {
      const gain = this.#gain.nextValue(Math.max(close - previous, 0)) ?? 0;
      const loss = this.#loss.nextValue(Math.max(previous - close, 0)) ?? 0;
      if (gain + loss > 0) rsi = (100 * gain) / (gain + loss);
    }

    if (this.candleCount >= KDJ_CANDLES) {
      let highest = close;
      let lowest = close;
      for (let index = 0; index < KDJ_CANDLES; index++) {
        highest = Math.max(highest, this.#highs[index] as number);
        lowest = Math.min(lowest, this.#lows[index] as number);
      }
      const rsv = highest > lowest ? (100 * (close - lowest)) / (highest - lowest) : 50;
      this.#k += (rsv - this.#k) / 3;
      this.#d += (this.#k - this.#d) / 3;
    }
    return { rsi14: rsi, kdj_k: this.#k, kdj_d: this.#d };
  }

  /** The variance uses distances from the close, since squared prices would cancel to noise in a quiet market. */
  #volatility(close: number, atr: number): Snapshot['volatility'] {
    let sum = 0;
    let squares = 0;
    for (let index = 0; index < BAND_CANDLES; index++) {
      const distance = (this.#closes[index] as number) - close;
      sum += distance;
      squares += distance * distance;
    }
    const offset = sum / BAND_CANDLES;
    const width = 2 * Math.sqrt(Math.max(0, squares / BAND_CANDLES - offset * offset));
    return { boll_upper: close + offset + width, boll_lower: close + offset - width, atr_pct: (atr / close) * 100 };
  }

  #volumeRatio(volume: number): number | null {
    let total = 0;
    for (let index = 0; index < BAND_CANDLES; index++) total += this.#volumes[index] as number;
    return total > 0 ? (volume * BAND_CANDLES) / total : null;
  }
}
