import { ACCOUNT, ownEquity } from '../domain/account.ts';
import type { FundingRate } from '../domain/broker.ts';
import { openTick, ticksWithin } from '../domain/candle-path.ts';
import { candleAt, candleEnd, firstAtOrAfter, type Series } from '../domain/candles.ts';
import type { Decision } from '../domain/decision.ts';
import type { Tick } from '../domain/fills.ts';
import { WARM_UP_CANDLES } from '../domain/snapshot.ts';
import { Loop } from '../loop/loop.ts';
import type { LoopParts } from '../loop/parts.ts';
import { resampleForDecisions } from '../perceive/merge.ts';
import { RecordedMarket, type ReplayClock } from './recorded-market.ts';
import { FrozenSummaryStore, ReplayStore, SummaryStore } from './replay-store.ts';
import { gapsIn, REPLAY_RECORD, type Tally } from './tally.ts';

export interface ReplayParts extends Omit<LoopParts, 'market' | 'clock'> {
  clock: ReplayClock;
  /** The finest candles at hand. They are merged to the timeframe for decisions, and used as they are for stops. */
  series: Series;
  funding: readonly FundingRate[];
  /** The first decision is at or after this time. Earlier candles only warm up the indicators. */
  from?: number;
  /** What the readers had to say about the files. */
  notes?: readonly string[];
  /** Leave out reviews and playbook updates. */
  frozen?: boolean;
  /** Record only what the summary and the reviews need. */
  lean?: boolean;
  onProgress?(fraction: number): void;
}

/** Drives the daemon's own loop over history, to its end or until the model's budget is spent. */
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
    this.#coarse = resampleForDecisions(series, setup.timeframeMs);
    this.#market = new RecordedMarket(this.#coarse, series, funding, clock);
    // A model's prompts are built from the journal, so it needs the full record.
    const lean = parts.lean && !parts.analyst.readsJournal;
    const LeanStore = parts.frozen && !parts.challengers ? FrozenSummaryStore : SummaryStore;
    this.#loop = new Loop({ ...parts, market: this.#market }, lean ? LeanStore : ReplayStore);
  }

  async run(): Promise<Tally> {
    const { journal, setup, series, funding, clock, frozen, challengers, notes = [], onProgress } = this.#parts;
    const { time, stepMs } = this.#coarse;
    const loop = this.#loop;
    const tally: Tally = {
      candles: time.length,
      decisions: 0,
      gaps: 0,
      holes: [],
      blocked: {},
      without_news: 0,
      left_by_budget: null,
    };
    journal.claim(setup);
    loop.venue.expectFunding(funding);
    await loop.guard.settle();

    const first = Math.max(WARM_UP_CANDLES - 1, firstAtOrAfter(time, (this.#parts.from ?? -Infinity) - stepMs));
    for (let index = first; index < time.length; index++) {
      const closesAt = candleEnd(this.#coarse, index);
      while (this.#walkUntil(closesAt)) await loop.guard.settle();
      clock.time = closesAt;
      this.#market.closed = index + 1;

      const spentOnLearning = !frozen && loop.learningDue() && (await this.#learn());
      const decision = spentOnLearning ? null : await loop.cycle.run();
      if (decision) count(tally, decision);
      if (challengers) await challengers.settled();
      if (spentOnLearning || decision?.block?.rule === 'budget') {
        tally.candles = index + 1;
        tally.left_by_budget = time.length - index;
        break;
      }
      if (index % 64 === 0 || decision?.costUsd || challengers) onProgress?.(index / time.length);
    }
    await this.#end(tally.left_by_budget === null);
    Object.assign(tally, gapsIn(series, this.#market.walked, stepMs));
    journal.state.set(REPLAY_RECORD, { ...tally, fileNotes: notes });
    return tally;
  }

  /** True if the budget could not pay for a review or an update. To go on without it would test a different bot. */
  async #learn(): Promise<boolean> {
    await this.#loop.learn();
    return 'budget' in this.#parts.alerts.active();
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
    const { series, learner } = this.#parts;
    const market = this.#market;
    for (;;) {
      while (this.#nextTick < this.#ticks.length) if (this.#show(this.#ticks[this.#nextTick++] as Tick)) return true;
      if (market.atHole() && this.#exitBeforeHole()) return true;
      if (!((series.time[market.walked] as number) < time)) return false;

      const candle = candleAt(series, market.walked);
      if (!this.#opened) {
        this.#opened = true;
        if (this.#show(openTick(candle))) return true;
      }
      const spanMs = candleEnd(series, market.walked) - candle.time;
      this.#ticks = ticksWithin(candle, spanMs, this.#loop.store.account.position, learner.playbook().params);
      this.#nextTick = 0;
      this.#opened = false;
      market.walked++;
    }
  }

  #show(tick: Tick): boolean {
    this.#parts.clock.time = tick.time;
    return this.#loop.guard.see(tick);
  }

  /** True if there is a position to close. No stop could guard it in the hole, and nobody knows what it would earn. */
  #exitBeforeHole(): boolean {
    const { engine, store } = this.#loop;
    if (!store.account.position || store.account.exitWanted) return false;
    engine.wantExit('end_of_data');
    return true;
  }

  /** Closes what is open at the last price. A run that is not `whole` ends where it stands, and asks nothing more. */
  async #end(whole: boolean): Promise<void> {
    const { journal, setup, series, clock, frozen } = this.#parts;
    const { guard, engine, store } = this.#loop;
    while (whole && this.#walkUntil(Number.POSITIVE_INFINITY)) await guard.settle();
    const time = whole ? candleEnd(series, series.time.length - 1) : clock.time;
    const { price } = store.account;
    this.#show({ time, price, swept: false });
    engine.wantExit('end_of_data');
    await guard.settle();
    journal.state.set(ACCOUNT, store.account);
    journal.equity.add({ time: clock.time, equity: ownEquity(store.account, setup.capital), price });
    this.#storeMarket();
    if (whole && !frozen) await this.#loop.learn(true);
  }

  /** The cycle has stored the candles of the timeframe. Finer ones are stored only as far as the run went. */
  #storeMarket(): void {
    const { journal, series, funding, lean } = this.#parts;
    for (const rate of funding) journal.candles.addFunding(rate);
    if (lean || series === this.#coarse) return;
    for (let index = 0; index < this.#market.walked; index++)
      journal.candles.add(series.stepMs, candleAt(series, index));
  }
}

function count(tally: Tally, { block, input }: Decision): void {
  tally.decisions++;
  if (block) tally.blocked[block.rule] = (tally.blocked[block.rule] ?? 0) + 1;
  if (input?.news.headlines.length === 0) tally.without_news++;
}
