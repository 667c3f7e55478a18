import * as z from 'zod';
import { type FundingRate, VenueError } from '../../execute/broker.ts';
import type { Tick } from '../../execute/simulate.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { Market } from '../../loop/ports.ts';
import type { Candle } from '../../perceive/series.ts';
import { positive } from './fields.ts';
import { candlePage, type Page, ratePage } from './history.ts';
import type { Link } from './link.ts';
import type { Listing } from './listing.ts';

const MAX_CANDLES = 100_000;
const MAX_FUNDING_SPAN_MS = 90 * DAY_MS;
const MAX_QUOTE_AGE_MS = MINUTE_MS;
/** A quote dated this far from now may mean that a clock has jumped. */
const SUSPECT_SKEW_MS = 5 * SECOND_MS;
/** An old last trade still stands for the market while the mark price is within this fraction of it. */
const MAX_MARK_GAP = 0.01;

const ticker = z.object({ timestamp: positive, info: z.record(z.string(), z.unknown()) });
const upcomingRate = z.object({ fundingRate: z.number(), fundingTimestamp: positive });

export class VenueMarket implements Market {
  private newestRate: number | null = null;
  /** Weeks of minutes take more pages than a rate limit allows at once, so the same call, made again, carries on. */
  private unfinished: { stepMs: number; since: number; from: number; candles: Candle[] } | null = null;
  readonly #link: Link;
  readonly #listing: () => Promise<Listing>;

  constructor(link: Link, listing: () => Promise<Listing>) {
    this.#link = link;
    this.#listing = listing;
  }

  async candles(stepMs: number, since: number): Promise<Candle[]> {
    const symbol = await this.ready();
    const resumed = this.unfinished?.stepMs === stepMs && this.unfinished.since === since ? this.unfinished : null;
    const candles = [...(resumed?.candles ?? [])];
    let from: number | null = resumed?.from ?? Math.max(since, this.#link.venueTime() - MAX_CANDLES * stepMs, stepMs);
    if (resumed) this.unfinished = null;
    try {
      while (from !== null) {
        const page: Page<Candle> = await candlePage(this.#link, symbol, stepMs, from);
        candles.push(...page.rows);
        from = page.next;
      }
    } catch (error) {
      if (from !== null && candles.length > 0) this.unfinished = { stepMs, since, from, candles };
      throw error;
    }
    return candles;
  }

  async price(): Promise<Tick> {
    const link = this.#link;
    const quote = await link.read(ticker, link.client.fetchTicker(await this.ready()));
    const last = await link.read(positive, quote.info[link.venue.lastPriceField]);
    const timestamp = await this.#validAt(last, quote.timestamp);
    if (Math.abs(link.venueTime() - timestamp) > SUSPECT_SKEW_MS) await link.syncClock(SUSPECT_SKEW_MS);
    const ageMs = link.venueTime() - timestamp;
    if (ageMs > MAX_QUOTE_AGE_MS) {
      throw new VenueError('retry', `${link.venue.name}'s last price is ${Math.round(ageMs / SECOND_MS)} s old`);
    }
    return { time: link.venueTime(), price: last, swept: false };
  }

  async funding(since: number): Promise<FundingRate[]> {
    const link = this.#link;
    const symbol = await this.ready();
    const rates: FundingRate[] = [];
    let from: number | null = Math.max(since + 1, link.venueTime() - MAX_FUNDING_SPAN_MS);
    while (from !== null) {
      const page: Page<FundingRate> = await ratePage(link, symbol, from);
      rates.push(...page.rows);
      from = page.next;
    }

    const { fundingRate, fundingTimestamp } = await link.read(upcomingRate, link.client.fetchFundingRate(symbol));
    this.newestRate = fundingRate;
    // Just after a settlement, the venue may still call it the next one.
    if (fundingTimestamp > (rates.at(-1)?.time ?? since)) rates.push({ time: fundingTimestamp, rate: fundingRate });
    return rates;
  }

  fundingRate(): number | null {
    return this.newestRate;
  }

  /** The latest time at which the price is known to have held. A quiet market is not a stale feed. */
  async #validAt(last: number, tradedAt: number): Promise<number> {
    const link = this.#link;
    const ageMs = link.venueTime() - tradedAt;
    if (!link.venue.markPrice || ageMs <= SUSPECT_SKEW_MS) return tradedAt;
    const mark = await link.venue.markPrice(link, await this.#listing()).catch(() => null);
    return mark && Math.abs(mark.price / last - 1) <= MAX_MARK_GAP ? Math.max(tradedAt, mark.time) : tradedAt;
  }

  private async ready(): Promise<string> {
    await this.#link.syncClock();
    return (await this.#listing()).symbol;
  }
}
