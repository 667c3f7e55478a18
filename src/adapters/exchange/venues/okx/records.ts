// Reads an OKX account's fills and funding payments.
import type { okx as Okx } from 'ccxt';
import * as z from 'zod';
import { DAY_MS, SECOND_MS } from '../../../../lib/time.ts';
import type { ExchangeClient } from '../../client/client.ts';
import { decimalOrBlank, identifier, positive } from '../../client/fields.ts';
import type { MarketListing } from '../../client/listing.ts';
import { backwardReader } from '../../client/paging.ts';
import type { VenueAccount } from '../../client/venue.ts';
import { rowsOf } from './envelope.ts';
import { penaltyReader } from './penalties.ts';

const PAGE_SIZE = 100;
const FUNDING_BILL = '8';
/** How long a fill is held back for its bill to appear. */
const BILL_LAG_MS = 15 * SECOND_MS;
/** Sub-types 100 to 107 are liquidations, and 125 to 128 auto-deleveraging. */
const FORCED_FILL = /^(10[0-7]|12[5-8])$/;

const replies = {
  fills: rowsOf(
    z.object({
      billId: identifier,
      ordId: z.string(),
      ts: positive,
      side: z.enum(['buy', 'sell']),
      fillSz: positive,
      fillPx: positive,
      fee: decimalOrBlank.nullable(),
      feeCcy: z.string().catch(''),
      subType: z.string().default(''),
    }),
  ),
  bills: rowsOf(
    z.object({
      billId: identifier,
      ts: positive,
      type: z.string(),
      mgnMode: z.string(),
      pnl: decimalOrBlank,
      balChg: decimalOrBlank,
      posBalChg: decimalOrBlank,
    }),
  ),
};

export function records(client: ExchangeClient<Okx>, { id: instId }: MarketListing) {
  const { ccxt } = client;
  const symbol = { instType: 'SWAP', instId };
  const page = (since: number, after?: string) => ({
    ...symbol,
    begin: since - 1,
    limit: PAGE_SIZE,
    ...(after && { after }),
  });
  // The archives allow far fewer requests than the lists of the last few days.
  const isRecent = (since: number) => client.venueTime() - since < 2 * DAY_MS;
  const keyed = <T extends { billId: string; ts: number }>(rows: T[]) =>
    rows.map((row) => ({ ...row, id: row.billId, time: row.ts }));

  const readFills = backwardReader(PAGE_SIZE, async (since, after) => {
    const endpoint = isRecent(since) ? 'privateGetTradeFills' : 'privateGetTradeFillsHistory';
    return keyed(await client.read(replies.fills, ccxt[endpoint](page(since, after))));
  });
  const readBills = backwardReader(PAGE_SIZE, async (since, after) => {
    const endpoint = isRecent(since) ? 'privateGetAccountBills' : 'privateGetAccountBillsArchive';
    return keyed(await client.read(replies.bills, ccxt[endpoint](page(since, after))));
  });

  const activity: VenueAccount['activity'] = async (since) => {
    const fills = await readFills(since);
    const bills = await readBills(since);
    // Only a fill's bill says which margin mode, and so which position, it belongs to.
    const cross = new Set(bills.filter(({ mgnMode }) => mgnMode === 'cross').map(({ id }) => id));
    const billed = new Set(bills.map(({ id }) => id));
    return {
      fills: fills
        .filter(({ id, time }) => (billed.has(id) ? !cross.has(id) : client.venueTime() - time > BILL_LAG_MS))
        .map((row) => ({
          kind: 'fill',
          id: row.id,
          venueId: row.ordId,
          time: row.time,
          side: row.side,
          quantity: row.fillSz,
          price: row.fillPx,
          fee: 0 - (row.fee ?? 0),
          feeAsset: typeof row.fee === 'number' ? row.feeCcy : '',
          forced: FORCED_FILL.test(row.subType),
        })),
      // A payment can fall on the cash balance, the position's own margin, or both.
      payments: bills
        .filter(({ id, type }) => type === FUNDING_BILL && !cross.has(id))
        .map(({ id, time, pnl, balChg = 0, posBalChg = 0 }) => ({
          kind: 'funding',
          id,
          time,
          amount: 0 - (pnl || balChg + posBalChg),
        })),
    };
  };

  const forcedFills = async (since: number) => (await activity(since)).fills.filter(({ forced }) => forced);
  return { activity, penalties: penaltyReader(client, instId, forcedFills) } satisfies Partial<VenueAccount>;
}
