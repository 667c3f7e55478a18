import { VenueError } from '../../../domain/broker.ts';
import { backoffMs } from '../../../lib/retry.ts';
import { DAY_MS, floorTo, MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import type { ExchangeClient } from '../client/client.ts';
import { loadListing } from '../client/listing.ts';
import { candlePage, type HistoryPage, ratePage } from '../history.ts';
import type { CsvRow } from './file.ts';

const MAX_FAILURES = 4;
const MAX_RATE_LIMITS = 20;
const LONGEST_WAIT_MS = 15 * MINUTE_MS;

export interface WaitHooks {
  sleep(ms: number): Promise<void>;
  onWait(ms: number, reason: string): void;
}

/** Fetches a venue's history as CSV rows. It paces its requests, and retries after a temporary error. */
export class HistorySource {
  private nextRequestAt = 0;
  readonly #client: ExchangeClient;
  readonly #symbol: string;
  readonly #hooks: WaitHooks;

  constructor(client: ExchangeClient, symbol: string, hooks: WaitHooks) {
    this.#client = client;
    this.#symbol = symbol;
    this.#hooks = hooks;
  }

  async open(): Promise<void> {
    await this.withRetries(() => this.#client.syncClock());
    await this.withRetries(() => loadListing(this.#client, this.#symbol));
  }

  async candles(stepMs: number, since: number): Promise<HistoryPage<CsvRow>> {
    const { rows, next } = await this.paced(() => candlePage(this.#client, this.#symbol, stepMs, since));
    return {
      rows: rows.map(({ time, open, high, low, close, volume }) => [time, open, high, low, close, volume]),
      next: rows.length === 0 && next !== null ? Math.max(next, await this.firstDayFrom(next)) : next,
    };
  }

  async rates(since: number): Promise<HistoryPage<CsvRow>> {
    const { rows, next } = await this.paced(() => ratePage(this.#client, this.#symbol, since));
    return { rows: rows.map(({ time, rate }) => [time, rate]), next };
  }

  /** Finds the first day with data. Daily pages cross the years before a listing in a few requests, not thousands. */
  private async firstDayFrom(time: number): Promise<number> {
    let from: number | null = floorTo(time, DAY_MS);
    while (from !== null) {
      const since: number = from;
      const { rows, next } = await this.paced(() => candlePage(this.#client, this.#symbol, DAY_MS, since));
      if (rows[0]) return rows[0].time;
      from = next;
    }
    // Yesterday's daily candle may not have settled yet.
    return floorTo(this.#client.venueTime(), DAY_MS) - DAY_MS;
  }

  private async paced<T>(request: () => Promise<T>): Promise<T> {
    const { clock, venue } = this.#client;
    const earlyMs = Math.min(venue.history.paceMs, this.nextRequestAt - clock.now());
    if (earlyMs > 0) await this.#hooks.sleep(earlyMs);
    this.nextRequestAt = clock.now() + venue.history.paceMs;
    return this.withRetries(request);
  }

  private async withRetries<T>(request: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await request();
      } catch (error) {
        if (!(error instanceof VenueError) || error.kind !== 'retry') throw error;
        const limitedMs = this.#client.holds.remainingMs();
        if (tries >= (limitedMs > 0 ? MAX_RATE_LIMITS : MAX_FAILURES) || limitedMs > LONGEST_WAIT_MS) throw error;
        const waitMs = limitedMs || backoffMs(tries - 1, SECOND_MS);
        this.#hooks.onWait(waitMs, error.message);
        await this.#hooks.sleep(waitMs);
      }
    }
  }
}
