// A venue's candles and funding rates, a page at a time. Their times are the venue's, which puts them on the UTC grid.
import * as z from 'zod';
import type { FundingRate } from '../../domain/broker.ts';
import type { Candle } from '../../domain/candles.ts';
import { durationText, floorTo, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { ExchangeClient } from './client/client.ts';

/** How long after its end a venue may still be adding a candle's last trades, unless the next one has begun. */
const SETTLE_MS = 2 * SECOND_MS;

/** A candle still unconfirmed this long after its end is taken as it is, or it would hold back all later ones. */
const CONFIRM_WITHIN_MS = 10 * MINUTE_MS;

const price = z.number();
const candleRows = z.array(z.tuple([z.int(), price, price, price, price, z.number().nullish(), z.boolean()]));
const rateRows = z.array(z.object({ timestamp: z.int(), fundingRate: z.number() }));

export interface HistoryPage<Row> {
  /** The rows come oldest first. An empty page is a gap in the history, and later pages may still have rows. */
  rows: Row[];
  /** The time at which the next page starts, or null once the present is reached. */
  next: number | null;
}

export async function candlePage(
  client: ExchangeClient,
  symbol: string,
  stepMs: number,
  since: number,
): Promise<HistoryPage<Candle>> {
  const size = client.venue.history.candlesPerPage;
  const from = Math.ceil(since / stepMs) * stepMs;
  // The time is read before the request, because a candle that closes during the round trip is incomplete in the reply.
  const askedAt = client.venueTime();
  if (from + stepMs > askedAt) return { rows: [], next: null };

  const wanted = Math.min(size, Math.floor((askedAt - from) / stepMs) + 1);
  const all = await client.read(candleRows, client.ccxt.fetchOHLCV(symbol, durationText(stepMs), from, wanted));
  const newest = all.at(-1)?.[0] ?? from;
  // The page's last candle is dropped. Either it is still forming, or it opens the next page, where the candle after it
  // proves it complete.
  const last = Math.max(from + (wanted - 1) * stepMs, newest);
  const pending = all.find(
    ([time, , , , , , unconfirmed]) => unconfirmed && time + stepMs + CONFIRM_WITHIN_MS > askedAt,
  );
  const rows = all
    .filter(([time]) => !pending || time < pending[0])
    .filter(([time]) => time >= from && time < last && time + stepMs + (time === newest ? SETTLE_MS : 0) <= askedAt)
    .map(([time, open, high, low, close, volume]) => ({ time, open, high, low, close, volume: volume ?? 0 }));
  return { rows, next: !pending && last + stepMs <= askedAt ? last : null };
}

export async function ratePage(
  client: ExchangeClient,
  symbol: string,
  since: number,
): Promise<HistoryPage<FundingRate>> {
  const { ratesPerPage, ratesKeptMs, ratesBefore } = client.venue.history;
  const askedAt = client.venueTime();
  const from = Math.ceil(Math.max(since, askedAt - ratesKeptMs, 1));
  if (from > askedAt) return { rows: [], next: null };

  // No venue settles more often than hourly, so this stretch always fits one page.
  const before = floorTo(from, HOUR_MS) + ratesPerPage * HOUR_MS;
  const reply = client.ccxt.fetchFundingRateHistory(symbol, from, ratesPerPage, ratesBefore(before));
  const rows = (await client.read(rateRows, reply))
    // Binance stamps a settlement some milliseconds after the hour.
    .map(({ timestamp, fundingRate }) => ({ time: floorTo(timestamp, MINUTE_MS), rate: fundingRate }))
    .filter(({ time }) => time >= since);
  return { rows, next: before > askedAt ? null : before };
}
