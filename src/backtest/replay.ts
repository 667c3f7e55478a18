import type { Blocker } from '../decide/decision.ts';
import { ACCOUNT, ownEquity } from '../execute/account.ts';
import type { FundingRate } from '../execute/broker.ts';
import { openTick, type Tick, ticksWithin } from '../execute/simulate.ts';
import { Loop } from '../loop/loop.ts';
import type { Parts } from '../loop/parts.ts';
import { candlesToDecide } from '../perceive/merge.ts';
import { candleAt, type Series } from '../perceive/series.ts';
import { WARM_UP_CANDLES } from '../perceive/snapshot.ts';
import { RecordedMarket, type ReplayClock } from './recorded-market.ts';

export interface ReplayParts extends Omit<Parts, 'market' | 'clock'> {
  clock: ReplayClock;
  /** The finest candles at hand. They are merged to the timeframe for decisions, and used as they are for stops. */
  series: Series;
  funding: readonly FundingRate[];
  /** Leave out reviews and playbook updates. */
  frozen?: boolean;
  onProgress?(fraction: number): void;
}

/** What a replay counted on its way, since a lean journal does not hold it. */
export interface Tally {
  candles: number;
  decisions: number;
  gaps: number;
  blocked: Partial<Record<Blocker, number>>;
}

/** Drives the daemon's own loop over history. */
export function replay(parts: ReplayParts): Promise<Tally> {
  return parts.journal.inBulk(() => new Replay(parts).run());
}

class Replay {
  readonly #coarse: Series;
  readonly #market: RecordedMarket;
  readonly #loop: Loop;
  readonly #parts: ReplayParts;

  constructor(parts: ReplayParts) {
    this.#parts = parts;
    const { series, funding, clock, setup } = parts;
    this.#coarse = candlesToDecide(series, setup.timeframeMs);
    this.#market = new RecordedMarket(this.#coarse, series, funding, clock);
    this.#loop = new Loop({ ...parts, market: this.#market });
  }

  async run(): Promise<Tally> {
    const { clock, frozen, onProgress } = this.#parts;
    const { time, stepMs } = this.#coarse;
    const loop = this.#loop;
    const tally: Tally = { candles: time.length, decisions: 0, gaps: gapsIn(this.#coarse), blocked: {} };
    this.#begin();

    for (let index = WARM_UP_CANDLES - 1; index < time.length; index++) {
      const closesAt = endOf(time, index, stepMs);
      while (this.#walkUntil(closesAt)) await loop.guard.settle();
      clock.time = closesAt;
      this.#market.closed = index + 1;
      if (!frozen && loop.learningDue()) await loop.learn();

      const decision = await loop.cycle.run();
      if (decision) tally.decisions++;
      if (decision?.block) tally.blocked[decision.block.rule] = (tally.blocked[decision.block.rule] ?? 0) + 1;
      if (index % 64 === 0 || decision?.costUsd) onProgress?.(index / time.length);
    }
    await this.#end();
    return tally;
  }

  #begin(): void {
    const { journal, setup, series, funding, broker, lean } = this.#parts;
    journal.claim(setup);
    broker.simulation?.expectFunding(funding);
    if (lean) return;
    for (const rate of funding) journal.candles.addFunding(rate);
    if (series === this.#coarse) return;
    for (let index = 0; index < series.time.length; index++)
      journal.candles.add(series.stepMs, candleAt(series, index));
  }

  /** The prices of the candle being walked that the guard has yet to see, and whether it has seen the open. */
  #ticks: Tick[] = [];
  #nextTick = 0;
  #opened = false;

  /**
   * Shows the guard every price before `time`. It stops and returns true whenever the guard has something to settle,
   * and goes on from there when called again: most candles then need no promise at all.
   */
  #walkUntil(time: number): boolean {
    const { series } = this.#parts;
    const market = this.#market;
    for (;;) {
      while (this.#nextTick < this.#ticks.length) if (this.#show(this.#ticks[this.#nextTick++] as Tick)) return true;
      if (!((series.time[market.walked] as number) < time)) return false;

      const candle = candleAt(series, market.walked);
      if (!this.#opened) {
        this.#opened = true;
        if (this.#show(openTick(candle))) return true;
      }
      const spanMs = endOf(series.time, market.walked, series.stepMs) - candle.time;
      this.#ticks = ticksWithin(candle, spanMs, this.#loop.books.account.position);
      this.#nextTick = 0;
      this.#opened = false;
      market.walked++;
    }
  }

  #show(tick: Tick): boolean {
    this.#parts.clock.time = tick.time;
    return this.#loop.guard.see(tick);
  }

  /** Closes what is open at the last price, and reviews it. */
  async #end(): Promise<void> {
    const { journal, setup, series, clock, frozen } = this.#parts;
    const { guard, desk, books } = this.#loop;
    while (this.#walkUntil(Number.POSITIVE_INFINITY)) await guard.settle();
    const time = endOf(series.time, series.time.length - 1, series.stepMs);
    const { price } = books.account;
    this.#show({ time, price, swept: false });
    desk.wantExit('end_of_data');
    await guard.settle();
    journal.state.set(ACCOUNT, books.account);
    journal.equity.add({ time: clock.time, equity: ownEquity(books.account, setup.capital), price });
    if (!frozen) await this.#loop.learn(true);
  }
}

/** When a candle closes. A daily candle is an hour short on the day that summer time begins. */
function endOf(times: Float64Array, index: number, stepMs: number): number {
  const end = (times[index] as number) + stepMs;
  return index + 1 < times.length ? Math.min(end, times[index + 1] as number) : end;
}

function gapsIn({ time, stepMs }: Series): number {
  let gaps = 0;
  for (let index = 1; index < time.length; index++) {
    if ((time[index] as number) - (time[index - 1] as number) > 1.5 * stepMs) gaps++;
  }
  return gaps;
}
