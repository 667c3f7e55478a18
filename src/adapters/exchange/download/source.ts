import { VenueError } from '../../../execute/broker.ts';
import { DAY_MS, floorTo, MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import { candlePage, type Page, ratePage } from '../history.ts';
import type { Link } from '../link.ts';
import { loadListing } from '../listing.ts';
import type { Row } from './file.ts';

const MAX_FAILURES = 4;
const MAX_RATE_LIMITS = 20;
const LONGEST_WAIT_MS = 15 * MINUTE_MS;

export interface Patience {
  sleep(ms: number): Promise<void>;
  onWait(ms: number, reason: string): void;
}

/** A venue's history as rows, asked for at a steady pace and again after a passing fault. */
export class HistorySource {
  private nextRequestAt = 0;
  readonly #link: Link;
  readonly #symbol: string;
  readonly #patience: Patience;

  constructor(link: Link, symbol: string, patience: Patience) {
    this.#link = link;
    this.#symbol = symbol;
    this.#patience = patience;
  }

  async open(): Promise<void> {
    await this.patiently(() => this.#link.syncClock());
    await this.patiently(() => loadListing(this.#link, this.#symbol));
  }

  async candles(stepMs: number, since: number): Promise<Page<Row>> {
    const { rows, next } = await this.paced(() => candlePage(this.#link, this.#symbol, stepMs, since));
    return {
      rows: rows.map(({ time, open, high, low, close, volume }) => [time, open, high, low, close, volume]),
      next: rows.length === 0 && next !== null ? Math.max(next, await this.firstDayFrom(next)) : next,
    };
  }

  async rates(since: number): Promise<Page<Row>> {
    const { rows, next } = await this.paced(() => ratePage(this.#link, this.#symbol, since));
    return { rows: rows.map(({ time, rate }) => [time, rate]), next };
  }

  /** Crosses the years before a listing in a few daily pages, where minutes would take thousands. */
  private async firstDayFrom(time: number): Promise<number> {
    let from: number | null = floorTo(time, DAY_MS);
    while (from !== null) {
      const since: number = from;
      const { rows, next } = await this.paced(() => candlePage(this.#link, this.#symbol, DAY_MS, since));
      if (rows[0]) return rows[0].time;
      from = next;
    }
    // Yesterday's daily candle may not have settled yet.
    return floorTo(this.#link.venueTime(), DAY_MS) - DAY_MS;
  }

  private async paced<T>(request: () => Promise<T>): Promise<T> {
    const { clock, venue } = this.#link;
    const earlyMs = Math.min(venue.history.paceMs, this.nextRequestAt - clock.now());
    if (earlyMs > 0) await this.#patience.sleep(earlyMs);
    this.nextRequestAt = clock.now() + venue.history.paceMs;
    return this.patiently(request);
  }

  private async patiently<T>(request: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await request();
      } catch (error) {
        if (!(error instanceof VenueError) || error.kind !== 'retry') throw error;
        const limitedMs = this.#link.backOff.remainingMs();
        if (tries >= (limitedMs > 0 ? MAX_RATE_LIMITS : MAX_FAILURES) || limitedMs > LONGEST_WAIT_MS) throw error;
        const waitMs = limitedMs || SECOND_MS * 2 ** (tries - 1);
        this.#patience.onWait(waitMs, error.message);
        await this.#patience.sleep(waitMs);
      }
    }
  }
}
