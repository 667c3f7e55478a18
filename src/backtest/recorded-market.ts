import { type FundingRate, VenueError } from '../domain/broker.ts';
import { type Candle, candleAt, type Series } from '../domain/candles.ts';
import { isHole, openTick } from '../domain/fills.ts';
import type { Clock, Market } from '../domain/ports.ts';

/** Time in a replay: the replay sets it, and everything else reads it. */
export class ReplayClock implements Clock {
  time = 0;

  now(): number {
    return this.time;
  }
}

/** History, shown only as far as the replay has got. */
export class RecordedMarket implements Market {
  /** How many candles of the timeframe have closed, and how many of the finest have been lived through. */
  closed = 0;
  walked = 0;
  #delivered = 0;
  #settled = 0;
  readonly #coarse: Series;
  readonly #fine: Series;
  readonly #rates: readonly FundingRate[];
  readonly #clock: ReplayClock;

  constructor(coarse: Series, fine: Series, rates: readonly FundingRate[], clock: ReplayClock) {
    this.#coarse = coarse;
    this.#fine = fine;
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

  /** True if a hole lies between the last candle lived through and the next. */
  atHole(): boolean {
    const { time, stepMs } = this.#fine;
    if (this.walked === 0 || this.walked === time.length) return false;
    return isHole((time[this.walked - 1] as number) + stepMs, time[this.walked] as number);
  }

  /** The next open, which after a weekend is a long wait. */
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
