// Records market data and the balance while the daemon runs. Each function throws `VenueError` if the venue fails.
import { noteBalance } from '../domain/account.ts';
import { candleError } from '../domain/candles.ts';
import { DAY_MS, MINUTE_MS } from '../lib/time.ts';
import type { Loop } from './loop.ts';

/** Minutes older than this are not fetched after a long stop; the gate does without them. */
const BACKFILL_MS = 7 * DAY_MS;

/** Stores one-minute candles, which the gate needs to test a trailing stop. */
export async function recordMinutes({ parts: { journal, market, clock } }: Loop): Promise<void> {
  const last = journal.candles.span(MINUTE_MS)?.last;
  const since = last === undefined ? clock.now() - 2 * MINUTE_MS : Math.max(last + 1, clock.now() - BACKFILL_MS);
  const candles = await market.candles(MINUTE_MS, since);
  journal.transaction(() => {
    for (const candle of candles) if (!candleError(candle)) journal.candles.add(MINUTE_MS, candle);
  });
}

export async function recordFunding({ parts: { journal, market, clock }, store, venue }: Loop): Promise<void> {
  const askedAt = clock.now();
  const rates = await market.funding(Math.max(journal.candles.lastFundingTime() ?? 0, askedAt - BACKFILL_MS));
  venue.expectFunding(rates.filter(({ time }) => time > store.account.priceAt));
  // The last rate is the expected one, and can still change.
  for (const rate of rates.slice(0, -1)) if (rate.time <= askedAt) journal.candles.addFunding(rate);
}

export async function recordBalance({ parts: { broker }, store: { account }, engine }: Loop): Promise<void> {
  const { total } = await broker.balance();
  if (engine.reconciler.agreed) noteBalance(account, total);
}
