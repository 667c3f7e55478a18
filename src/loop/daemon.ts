import { ownEquity } from '../execute/account.ts';
import { VenueError } from '../execute/broker.ts';
import { durationText, floorTo, MINUTE_MS, minuteText } from '../lib/time.ts';
import { recordBalance, recordFunding, recordMinutes } from './chronicle.ts';
import { Loop } from './loop.ts';
import type { Parts } from './parts.ts';
import type { News } from './ports.ts';
import { type JobTimes, PULSE } from './pulse.ts';

const PATIENCE_MS = 5 * MINUTE_MS;

export interface DaemonParts extends Parts {
  news: News & { refresh(): Promise<void> };
}

/** The loop's jobs as the daemon runs them. Whoever holds the clock calls them: node-cron, or a test. */
export class Daemon {
  readonly loop: Loop;
  readonly pulse: JobTimes;
  #firstTryAt: number | null = null;
  readonly #parts: DaemonParts;

  constructor(parts: DaemonParts) {
    this.#parts = parts;
    this.loop = new Loop(parts);
    this.pulse = { startedAt: parts.clock.now(), guardAt: null, cycleAt: null };
  }

  announce(): void {
    const { mode, venue, symbol, analyst, timeframeMs, capital } = this.#parts.setup;
    const equity = ownEquity(this.loop.books.account, capital);
    this.#parts.emit({ type: 'started', mode, venue, symbol, timeframe: durationText(timeframeMs), analyst, equity });
  }

  /** Every few seconds. */
  guard(): Promise<void> {
    const { journal, learner, troubles, clock } = this.#parts;
    const { guard, cycle, books } = this.loop;
    return guard.exclusive(async () => {
      learner.refresh();
      await guard.round();
      const doubt = guard.feed.outage() ?? cycle.doubt ?? this.#clockDoubt();
      if (doubt) troubles.raise('market_data', doubt);
      else troubles.clear('market_data');

      const guardAt = clock.now();
      this.pulse.guardAt = guardAt;
      if (books.failing) return;
      books.write(() => journal.state.set(PULSE, { guardAt, troubles: troubles.active() }));
      books.save();
    });
  }

  undecided(): boolean {
    return this.loop.cycle.decidedAt < floorTo(this.#parts.clock.now(), this.#parts.setup.timeframeMs);
  }

  /**
   * Just after each candle closes. Calling it more often costs nothing, and retries a candle that the venue has not
   * given yet, until `patienceMs` after the first try.
   */
  async cycle(patienceMs = Math.min(this.#parts.setup.timeframeMs / 2, PATIENCE_MS)): Promise<void> {
    const { clock, news } = this.#parts;
    const { cycle, guard } = this.loop;
    if (this.undecided()) {
      this.#firstTryAt ??= clock.now();
      await news.refresh();
      await cycle.run(clock.now() - this.#firstTryAt < patienceMs, guard.feed.outage());
    }
    if (this.undecided()) return;
    this.#firstTryAt = null;
    this.pulse.cycleAt = clock.now();
  }

  /** Whenever it is idle: queued reviews, then the playbook. */
  async learn(): Promise<void> {
    // An answer that cannot be stored would be paid for again and again.
    if (!this.loop.books.failing && this.loop.learningDue()) await this.loop.learn();
  }

  /** Every minute. */
  async chronicle(): Promise<void> {
    for (const record of [recordFunding, recordMinutes, recordBalance]) {
      await record(this.loop).catch((error) => {
        if (!(error instanceof VenueError)) throw error;
      });
    }
  }

  /** Every minute, so that a headline's first sight is close to when it appeared. */
  refreshNews(): Promise<void> {
    return this.#parts.news.refresh();
  }

  /** Waits for an order in progress, then lets no other start. The resting stop stays. */
  stop(): Promise<void> {
    const { guard, books } = this.loop;
    return new Promise((stopped) => {
      void guard.exclusive(() => {
        books.tell({ type: 'stopped', position: books.account.position });
        books.save();
        stopped();
        return new Promise(() => {});
      });
    });
  }

  /** After a clock that ran ahead is put right, no candle is new until it has caught up. */
  #clockDoubt(): string | null {
    const { decidedAt } = this.loop.cycle;
    if (decidedAt <= this.#parts.clock.now() + MINUTE_MS) return null;
    return `This machine's clock is behind the last decision, and nothing is decided until ${minuteText(decidedAt)} UTC.`;
  }
}
