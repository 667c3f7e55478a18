import { equityBase, ownProfit } from '../domain/account.ts';
import { VenueError } from '../domain/broker.ts';
import type { Alert, AlertFigures } from '../domain/events.ts';
import { restingLevel } from '../domain/order.ts';
import type { News } from '../domain/ports.ts';
import { isJournalError } from '../journal/database.ts';
import { durationText, floorTo, MINUTE_MS } from '../lib/time.ts';
import { Announcer } from './announcer.ts';
import { contactAfter, DAEMON_HEALTH, type JobTimes, type VenueContact } from './health.ts';
import { Loop } from './loop.ts';
import type { LoopParts } from './parts.ts';
import { recordBalance, recordFunding, recordMinutes } from './recorder.ts';

/** The longest that a cycle waits for the venue to serve a closed candle. */
const PATIENCE_MS = 5 * MINUTE_MS;

export interface DaemonParts extends LoopParts {
  news: News & { refresh(): Promise<void> };
  /** The settings that differ from the last run's. */
  changes?: string[];
}

/** The jobs that a running bot repeats, with their alerts and health times. The scheduler or a test calls them. */
export class Daemon {
  readonly loop: Loop;
  readonly jobTimes: JobTimes;
  #contact: VenueContact;
  #firstTryAt: number | null = null;
  readonly #announcer: Announcer;
  readonly #parts: DaemonParts;

  constructor(parts: DaemonParts) {
    this.#parts = parts;
    this.loop = new Loop({ ...parts, emit: (event) => parts.emit(this.#announcer.complete(event)) });
    const { rules, store, engine } = this.loop;
    this.#announcer = new Announcer({ ...parts, rules, store, engine });
    this.jobTimes = { startedAt: parts.clock.now(), guardAt: null, cycleAt: null };
    this.#contact = parts.journal.state.get(DAEMON_HEALTH) ?? {};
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

  /** Runs one guard round and stores the health record. It is called every few seconds. */
  guard(): Promise<void> {
    const { journal, learner, alerts, clock } = this.#parts;
    const { guard, cycle, store, engine } = this.loop;
    return guard.exclusive(async () => {
      const beganAt = clock.now();
      store.read(() => learner.refresh());
      await guard.round();
      this.#contact = contactAfter(this.#contact, engine.reconciler.venue, store.account.orders, beganAt);
      this.#announcer.run();
      const staleReason = guard.feed.outage() ?? cycle.doubt ?? this.#clockBehind();
      if (staleReason) alerts.raise('market_data', staleReason);
      else alerts.clear('market_data');

      const guardAt = clock.now();
      this.jobTimes.guardAt = guardAt;
      if (store.failing) return;
      store.write(() => journal.state.set(DAEMON_HEALTH, { guardAt, troubles: alerts.active(), ...this.#contact }));
      store.save();
    });
  }

  undecided(): boolean {
    return this.loop.cycle.decidedAt < floorTo(this.#parts.clock.now(), this.#parts.setup.timeframeMs);
  }

  /**
   * Decides on the last closed candle, unless that is done. A candle that the venue has not served yet is retried on
   * each call, until `patienceMs` after the first try.
   */
  async cycle(patienceMs = Math.min(this.#parts.setup.timeframeMs / 2, PATIENCE_MS)): Promise<void> {
    const { clock, news } = this.#parts;
    const { cycle, guard } = this.loop;
    // Doubtful candles are read again, so that their alert ends with the outage and not at the next close.
    if (this.undecided() || cycle.doubt) {
      this.#firstTryAt ??= clock.now();
      if (this.undecided()) await news.refresh().catch(this.#journalFailed);
      const patient = clock.now() - this.#firstTryAt < patienceMs;
      const decision = await cycle.run(patient, guard.feed.outage()).catch(this.#journalFailed);
      if (decision && decision.signal.action !== 'hold') await guard.exclusive(async () => this.#announcer.run());
    }
    if (this.undecided()) return;
    this.#firstTryAt = null;
    this.jobTimes.cycleAt = clock.now();
  }

  /** Runs the queued reviews and then the playbook update, if any is due. */
  async learn(): Promise<void> {
    // An answer that cannot be stored would be paid for again and again.
    if (!this.loop.store.failing && this.loop.learningDue()) await this.loop.learn().catch(this.#journalFailed);
  }

  /** Records funding rates, one-minute candles and the balance. It is called every minute. */
  async recordMarket(): Promise<void> {
    for (const record of [recordFunding, recordMinutes, recordBalance]) {
      await record(this.loop).catch((error) => {
        if (!(error instanceof VenueError)) this.#journalFailed(error);
      });
    }
  }

  /** Fetches the news. It is called every minute, so that a headline is first seen soon after it appears. */
  refreshNews(): Promise<void> {
    return this.#parts.news.refresh().catch(this.#journalFailed);
  }

  /** Blocks new entries, waits for an order in progress, and retries a missing stop for as long as `wait` allows. */
  windDown(wait: () => Promise<boolean>): Promise<void> {
    const { guard, engine, execution } = this.loop;
    execution.stopping = true;
    return guard.exclusive(async () => {
      for (let more = true; more && engine.exposed(); more = engine.exposed() && (await wait())) await guard.settle();
    });
  }

  /** Announces what the process leaves on the venue as it ends. If that may be unsafe, it alerts and returns false. */
  signOff(): boolean {
    const { engine, store } = this.loop;
    const { position, orders } = store.account;
    const safe = !engine.exposed();
    this.#announcer.run();
    const stopPrice = restingLevel(orders) ?? 0;
    if (safe) store.tell({ type: 'stopped', position: position && { ...position, stopPrice } });
    else this.alert('unsafe_shutdown', '');
    store.save();
    return safe;
  }

  alert(trouble: Alert, detail: string): void {
    this.#parts.alerts.raise(trouble, detail);
  }

  /** Turns a journal error in any job into an alert and a block on new risk. */
  readonly #journalFailed = (error: unknown): void => {
    if (!isJournalError(error)) throw error;
    this.loop.store.fail(error);
  };

  /** After a fast clock is corrected, no candle counts as new until the time has caught up with the last decision. */
  #clockBehind(): AlertFigures | null {
    const { decidedAt } = this.loop.cycle;
    return decidedAt > this.#parts.clock.now() + MINUTE_MS ? { kind: 'clock_behind', decidedAt } : null;
  }
}
