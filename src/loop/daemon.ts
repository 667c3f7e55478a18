import { equityBase, ownProfit } from '../domain/account.ts';
import { VenueError } from '../domain/broker.ts';
import type { Alert } from '../domain/events.ts';
import { restingLevel } from '../domain/order.ts';
import type { News } from '../domain/ports.ts';
import { isJournalError } from '../journal/database.ts';
import { durationText, floorTo, MINUTE_MS, minuteText } from '../lib/time.ts';
import { DAEMON_HEALTH, type JobTimes } from './health.ts';
import { Loop } from './loop.ts';
import type { LoopParts } from './parts.ts';
import { recordBalance, recordFunding, recordMinutes } from './recorder.ts';

const PATIENCE_MS = 5 * MINUTE_MS;

export interface DaemonParts extends LoopParts {
  news: News & { refresh(): Promise<void> };
  /** The settings that differ from the last run's. */
  changes?: string[];
}

/** The loop's jobs as the daemon runs them. The scheduler calls them, or a test does. */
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

  get settingsChanged(): boolean {
    return Boolean(this.#parts.changes?.length);
  }

  announce(): void {
    const { mode, venue, symbol, analyst, timeframeMs, capital } = this.#parts.setup;
    const { account } = this.loop.store;
    const equity = equityBase(account, capital) + ownProfit(account);
    const { emit, changes = [] } = this.#parts;
    emit({ type: 'started', mode, venue, symbol, timeframe: durationText(timeframeMs), analyst, equity, changes });
  }

  /** Every few seconds. */
  guard(): Promise<void> {
    const { journal, learner, troubles, clock } = this.#parts;
    const { guard, cycle, store: books } = this.loop;
    return guard.exclusive(async () => {
      books.read(() => learner.refresh());
      await guard.round();
      const doubt = guard.feed.outage() ?? cycle.doubt ?? this.#clockDoubt();
      if (doubt) troubles.raise('market_data', doubt);
      else troubles.clear('market_data');

      const guardAt = clock.now();
      this.pulse.guardAt = guardAt;
      if (books.failing) return;
      books.write(() => journal.state.set(DAEMON_HEALTH, { guardAt, troubles: troubles.active() }));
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
      await news.refresh().catch(this.#journalFailed);
      await cycle.run(clock.now() - this.#firstTryAt < patienceMs, guard.feed.outage()).catch(this.#journalFailed);
    }
    if (this.undecided()) return;
    this.#firstTryAt = null;
    this.pulse.cycleAt = clock.now();
  }

  /** Whenever it is idle: queued reviews, then the playbook. */
  async learn(): Promise<void> {
    // An answer that cannot be stored would be paid for again and again.
    if (!this.loop.store.failing && this.loop.learningDue()) await this.loop.learn().catch(this.#journalFailed);
  }

  /** Every minute. */
  async chronicle(): Promise<void> {
    for (const record of [recordFunding, recordMinutes, recordBalance]) {
      await record(this.loop).catch((error) => {
        if (!(error instanceof VenueError)) this.#journalFailed(error);
      });
    }
  }

  /** Every minute, so that a headline's first sight is close to when it appeared. */
  refreshNews(): Promise<void> {
    return this.#parts.news.refresh().catch(this.#journalFailed);
  }

  /** Lets no new entry start, waits for an order in progress, and guards what is exposed for as long as `wait` allows. */
  windDown(wait: () => Promise<boolean>): Promise<void> {
    const { guard, engine: desk, execution } = this.loop;
    execution.stopping = true;
    return guard.exclusive(async () => {
      for (let more = true; more && desk.exposed(); more = desk.exposed() && (await wait())) await guard.settle();
    });
  }

  /** Tells what the process leaves behind as it ends. Returns false, after an alert, if that may not be safe. */
  signOff(): boolean {
    const { engine: desk, store: books } = this.loop;
    const { position, orders } = books.account;
    const safe = !desk.exposed();
    const stopPrice = restingLevel(orders) ?? 0;
    if (safe) books.tell({ type: 'stopped', position: position && { ...position, stopPrice } });
    else this.alert('unsafe_shutdown', '');
    books.save();
    return safe;
  }

  alert(trouble: Alert, detail: string): void {
    this.#parts.troubles.raise(trouble, detail);
  }

  /** Whichever job meets a fault in the journal, a person hears of it and no new risk is taken. */
  readonly #journalFailed = (error: unknown): void => {
    if (!isJournalError(error)) throw error;
    this.loop.store.fail(error);
  };

  /** After a clock that ran ahead is put right, no candle is new until it has caught up. */
  #clockDoubt(): string | null {
    const { decidedAt } = this.loop.cycle;
    if (decidedAt <= this.#parts.clock.now() + MINUTE_MS) return null;
    return `The clock is behind the last decision, and nothing is decided until ${minuteText(decidedAt)} UTC.`;
  }
}
