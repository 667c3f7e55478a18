import { type Candle, candleError } from '../domain/candles.ts';
import type { Market } from '../domain/ports.ts';
import { type Snapshot, WARM_UP_CANDLES } from '../domain/snapshot.ts';
import { HOUR_MS, minuteText } from '../lib/time.ts';
import { ContextTracker, lookbackMs } from './context.ts';
import { Indicators } from './indicators.ts';

/** After this many candles an average's seed weighs under one part in a billion, so a restart changes nothing. */
const HISTORY_CANDLES = 300;

/** This many candles in a row with one price and no volume is a dead feed, not a quiet market. */
const FROZEN_CANDLES = 3;

/** Keeps the latest indicator snapshot from closed candles, and says when it is too stale or unsound to trade on. */
export class Perception {
  snapshot: Snapshot | null = null;
  readonly #indicators = new Indicators();
  #frozenCandles = 0;
  #rejected: string | null = null;
  readonly #timeframeMs: number;
  readonly #context: ContextTracker;
  /** How far back candles of the timeframe are fetched. Under an hour, hourly candles supply the context instead. */
  readonly #historyMs: number;

  constructor(timeframeMs: number) {
    this.#timeframeMs = timeframeMs;
    this.#context = new ContextTracker(timeframeMs);
    this.#historyMs = Math.max(HISTORY_CANDLES * timeframeMs, timeframeMs < HOUR_MS ? 0 : lookbackMs(timeframeMs));
  }

  /** Returns the open time of the earliest candle that still has to be fetched. */
  #since(now: number): number {
    return Math.max((this.snapshot?.time ?? 0) + 1, now - this.#historyMs);
  }

  /** Returns the candles to add next. At the start and after a long outage, it first fetches the context's hours. */
  fetch(market: Market, now: number): Promise<Candle[]> {
    const lacksHours = this.#timeframeMs < HOUR_MS && (this.snapshot?.time ?? 0) < now - this.#historyMs;
    return lacksHours ? this.#fetchAfterHours(market, now) : market.candles(this.#timeframeMs, this.#since(now));
  }

  async #fetchAfterHours(market: Market, now: number): Promise<Candle[]> {
    // The finer candles come first, so that no hourly candle is missing between the two.
    const candles = await market.candles(this.#timeframeMs, this.#since(now));
    const end = (candles.at(-1)?.time ?? -Infinity) + this.#timeframeMs;
    for (const hour of await market.candles(HOUR_MS, now - lookbackMs(this.#timeframeMs))) {
      if (hour.time + HOUR_MS <= end && !candleError(hour)) this.#context.add(hour, HOUR_MS);
    }
    return candles;
  }

  /** Adds a closed candle. Returns false, and ignores the candle, if it is invalid or not new. */
  add(candle: Candle): boolean {
    const last = this.#indicators.last;
    if (last && candle.time <= last.time) return false;
    const fault = candleError(candle);
    this.#rejected = fault && `In the candle of ${minuteText(candle.time)}, ${fault}.`;
    if (fault) return false;

    const frozen = candle.volume === 0 && candle.high === candle.low && candle.close === last?.close;
    this.#frozenCandles = frozen ? this.#frozenCandles + 1 : 0;
    this.snapshot = this.#indicators.add(candle, this.#context.add(candle));
    return true;
  }

  /** Returns the reason why the snapshot must not be traded on at `now`, or null if there is none. */
  staleReason(now: number): string | null {
    if (!this.snapshot || now >= this.snapshot.time + 2 * this.#timeframeMs) {
      return this.#rejected ?? 'The newest closed candle is missing.';
    }
    const { candleCount: count } = this.#indicators;
    if (count < WARM_UP_CANDLES) return `There are only ${count} closed candles, and ${WARM_UP_CANDLES} are needed.`;
    return this.#frozenCandles >= FROZEN_CANDLES ? 'The candles repeat one price, with no volume.' : null;
  }
}
