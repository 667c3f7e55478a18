import * as z from 'zod';
import { type FundingRate, VenueError } from '../../domain/broker.ts';
import type { Candle } from '../../domain/candles.ts';
import type { Tick } from '../../domain/fills.ts';
import type { Market } from '../../domain/ports.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { ExchangeClient } from './client/client.ts';
import { positive } from './client/fields.ts';
import type { MarketListing } from './client/listing.ts';
import { candlePage, type HistoryPage, ratePage } from './history.ts';

const MAX_CANDLES = 100_000;
const MAX_FUNDING_SPAN_MS = 90 * DAY_MS;
const MAX_QUOTE_AGE_MS = MINUTE_MS;
/** A quote dated this far from now may mean that a clock has jumped. */
const SUSPECT_SKEW_MS = 5 * SECOND_MS;
/** An old last price is still accepted while the mark price is within this fraction of it. */
const MAX_MARK_GAP = 0.01;

const ticker = z.object({ timestamp: positive, info: z.record(z.string(), z.unknown()) });
const upcomingRate = z.object({ fundingRate: z.number(), fundingTimestamp: positive });

/** The `Market` of a real exchange: closed candles, the last price and funding rates. It needs no key. */
export class VenueMarket implements Market {
  private newestRate: number | null = null;
  /**
   * The candles fetched before an error. A rate limit can interrupt a long catch-up, and a repeated call resumes it.
   */
  private unfinished: { stepMs: number; since: number; from: number; candles: Candle[] } | null = null;
  readonly #client: ExchangeClient;
  readonly #listing: () => Promise<MarketListing>;

  constructor(client: ExchangeClient, listing: () => Promise<MarketListing>) {
    this.#client = client;
    this.#listing = listing;
  }

  async candles(stepMs: number, since: number): Promise<Candle[]> {
    const symbol = await this.ready();
    const resumed = this.unfinished?.stepMs === stepMs && this.unfinished.since === since ? this.unfinished : null;
    const candles = [...(resumed?.candles ?? [])];
    let from: number | null = resumed?.from ?? Math.max(since, this.#client.venueTime() - MAX_CANDLES * stepMs, stepMs);
    if (resumed) this.unfinished = null;
    try {
      while (from !== null) {
        const page: HistoryPage<Candle> = await candlePage(this.#client, symbol, stepMs, from);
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
    const client = this.#client;
    const quote = await client.read(ticker, client.ccxt.fetchTicker(await this.ready()));
    const last = await client.read(positive, quote.info[client.venue.lastPriceField]);
    const timestamp = await this.#validAt(last, quote.timestamp);
    if (Math.abs(client.venueTime() - timestamp) > SUSPECT_SKEW_MS) await client.syncClock(SUSPECT_SKEW_MS);
    const ageMs = client.venueTime() - timestamp;
    if (ageMs > MAX_QUOTE_AGE_MS) {
      throw new VenueError('retry', `${client.venue.name}'s last price is ${Math.round(ageMs / SECOND_MS)} s old`);
    }
    return { time: client.venueTime(), price: last, swept: false };
  }

  async funding(since: number): Promise<FundingRate[]> {
    const client = this.#client;
    const symbol = await this.ready();
    const rates: FundingRate[] = [];
    let from: number | null = Math.max(since + 1, client.venueTime() - MAX_FUNDING_SPAN_MS);
    while (from !== null) {
      const page: HistoryPage<FundingRate> = await ratePage(client, symbol, from);
      rates.push(...page.rows);
      from = page.next;
    }

    const { fundingRate, fundingTimestamp } = await client.read(upcomingRate, client.ccxt.fetchFundingRate(symbol));
    this.newestRate = fundingRate;
    // Just after a settlement, the venue may still call it the next one.
    if (fundingTimestamp > (rates.at(-1)?.time ?? since)) rates.push({ time: fundingTimestamp, rate: fundingRate });
    return rates;
  }

  fundingRate(): number | null {
    return this.newestRate;
  }

  /**
   * Returns the latest time at which the last price was valid. The mark price tells a quiet market from a stale feed.
   */
  async #validAt(last: number, tradedAt: number): Promise<number> {
    const client = this.#client;
    const ageMs = client.venueTime() - tradedAt;
    if (!client.venue.markPrice || ageMs <= SUSPECT_SKEW_MS) return tradedAt;
    const mark = await client.venue.markPrice(client, await this.#listing()).catch(() => null);
    return mark && Math.abs(mark.price / last - 1) <= MAX_MARK_GAP ? Math.max(tradedAt, mark.time) : tradedAt;
  }

  private async ready(): Promise<string> {
    await this.#client.syncClock();
    return (await this.#listing()).symbol;
  }
}
