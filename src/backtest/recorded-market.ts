import { type FundingRate, VenueError } from '../domain/broker.ts';
import { openTick } from '../domain/candle-path.ts';
import { type Candle, candleAt, type Series } from '../domain/candles.ts';
import { isHole } from '../domain/fills.ts';
import type { Clock, Market } from '../domain/ports.ts';

/** Time in a replay: the replay sets it, and everything else reads it. */
export class ReplayClock implements Clock {
  time = 0;

  now(): number {
    return this.time;
  }
}

/** A market made of recorded candles and funding rates. It reveals them only as far as the replay has got. */
export class RecordedMarket implements Market {
  /** How many candles of the timeframe have closed, and how many of the finest have been walked. */
  closed = 0;
  walked = 0;
  readonly priceIntervalMs: number;
  #delivered = 0;
  #settled = 0;
  readonly #coarse: Series;
  readonly #fine: Series;
  readonly #rates: readonly FundingRate[];
  readonly #clock: ReplayClock;

  constructor(coarse: Series, fine: Series, rates: readonly FundingRate[], clock: ReplayClock) {
    this.#coarse = coarse;
    this.#fine = fine;
    this.priceIntervalMs = fine.stepMs;
    this.#rates = rates;
    this.#clock = clock;
  }

  /** Each candle is given once, and only at the timeframe: a replay misses none, so it has nothing to catch up on. */
  async candles(stepMs: number): Promise<Candle[]> {
    const candles: Candle[] = [];
    while (stepMs === this.#coarse.stepMs && this.#delivered < this.closed)
      candles.push(candleAt(this.#coarse, this.#delivered++));
    return candles;
  }

  /** True if a hole lies between the last candle walked and the next. */
  atHole(): boolean {
    const { time, stepMs } = this.#fine;
    if (this.walked === 0 || this.walked === time.length) return false;
    return isHole((time[this.walked - 1] as number) + stepMs, time[this.walked] as number);
  }

  /** Returns the next candle's open, and moves the clock to it, across a weekend if there is one. */
  async price() {
    if (this.walked === this.#fine.time.length) throw new VenueError('retry', 'The history ends here.');
    if (this.atHole()) throw new VenueError('retry', 'The history has a hole here.');
    const tick = openTick(candleAt(this.#fine, this.walked));
    this.#clock.time = tick.time;
    return tick;
  }

  async funding(since: number): Promise<FundingRate[]> {
    return this.#rates.filter(({ time }) => time > since);
  }

  fundingRate(): number | null {
    while ((this.#rates[this.#settled]?.time ?? Number.POSITIVE_INFINITY) <= this.#clock.time) this.#settled++;
    return this.#settled === 0 ? null : (this.#rates[this.#settled - 1]?.rate ?? null);
  }
}
