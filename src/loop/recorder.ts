import { noteBalance } from '../domain/account.ts';
import { candleError } from '../domain/candles.ts';
import { DAY_MS, MINUTE_MS } from '../lib/time.ts';
import type { Loop } from './loop.ts';

// What the daemon notes down beside its trading. Each throws `VenueError` if the venue fails, and is simply tried again.

/** Minutes older than this are not fetched after a long stop; the gate does without them. */
const BACKFILL_MS = 7 * DAY_MS;

/** One-minute candles, on which the gate can judge a trailing stop. */
export async function recordMinutes({ parts: { journal, market, clock } }: Loop): Promise<void> {
  const last = journal.candles.span(MINUTE_MS)?.last;
  const since = last === undefined ? clock.now() - 2 * MINUTE_MS : Math.max(last + 1, clock.now() - BACKFILL_MS);
  const candles = await market.candles(MINUTE_MS, since);
  journal.transaction(() => {
    for (const candle of candles) if (!candleError(candle)) journal.candles.add(MINUTE_MS, candle);
  });
}

export async function recordFunding({ parts: { journal, market, broker, clock }, store: books }: Loop): Promise<void> {
  const askedAt = clock.now();
  const rates = await market.funding(Math.max(journal.candles.lastFundingTime() ?? 0, askedAt - BACKFILL_MS));
  broker.simulation?.expectFunding(rates.filter(({ time }) => time > books.account.priceAt));
  // The last rate is the expected one, and can still change.
  for (const rate of rates.slice(0, -1)) if (rate.time <= askedAt) journal.candles.addFunding(rate);
}

export async function recordBalance({ parts: { broker }, store: { account }, engine: desk }: Loop): Promise<void> {
  const { total } = await broker.balance();
  if (desk.reconciler.agreed) noteBalance(account, total);
}
