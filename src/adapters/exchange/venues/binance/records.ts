// Reads a Binance account's fills, funding payments and liquidation penalties.
import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { floorTo, MINUTE_MS } from '../../../../lib/time.ts';
import type { ExchangeClient } from '../../client/client.ts';
import { decimal, decimalOrBlank, identifier, positive } from '../../client/fields.ts';
import type { MarketListing } from '../../client/listing.ts';
import { readForward } from '../../client/paging.ts';
import { unless } from '../../client/refusal.ts';
import type { AccountFill, VenueAccount } from '../../client/venue.ts';
import type { ForcedOrders } from './forced.ts';

const replies = {
  trades: z.array(
    z.object({
      id: identifier,
      orderId: identifier,
      time: positive,
      side: z.enum(['BUY', 'SELL']),
      positionSide: z.string(),
      qty: positive,
      price: positive,
      commission: decimalOrBlank.nullable(),
      commissionAsset: z.string().catch(''),
    }),
  ),
  income: z.array(z.object({ tranId: identifier, time: positive, income: decimal })),
  minuteOpen: z.array(z.tuple([decimal, positive], z.unknown())).transform((rows) => rows[0]?.[1]),
};

export function records(client: ExchangeClient<Binance>, { id: symbol }: MarketListing, forcedOrders: ForcedOrders) {
  const { ccxt } = client;
  const span = (since: number, pageSize: number) => ({ since, now: client.venueTime(), pageSize });

  const trades = (since: number) =>
    readForward(span(since, 1000), (window) =>
      client.read(replies.trades, ccxt.fapiPrivateGetUserTrades({ symbol, limit: 1000, ...window })),
    );
  const paid = (incomeType: string, since: number) =>
    readForward(span(since, 1000), async (window) => {
      const rows = await client.read(
        replies.income,
        ccxt.fapiPrivateGetIncome({ symbol, incomeType, limit: 1000, ...window }),
      );
      return rows.map(({ tranId, time, income }) => ({ id: tranId, time, amount: 0 - income }));
    });

  /** A fee paid in BNB is valued at the open of its minute, which every later read will agree with. */
  async function valueFees(fills: AccountFill[]): Promise<void> {
    const prices = new Map<string, number | null | undefined>();
    for (const fill of fills.filter(({ feeAsset }) => feeAsset !== 'USDT' && feeAsset !== '')) {
      const query = {
        symbol: `${fill.feeAsset}USDT`,
        interval: '1m',
        startTime: floorTo(fill.time, MINUTE_MS),
        limit: 1,
      };
      const key = `${query.symbol} ${query.startTime}`;
      if (!prices.has(key))
        prices.set(key, await unless('rejected', client.read(replies.minuteOpen, ccxt.fapiPublicGetKlines(query))));
      const price = prices.get(key);
      if (price) Object.assign(fill, { fee: fill.fee * price, feeAsset: 'USDT' });
    }
  }

  return {
    async activity(since) {
      const rows = (await trades(since)).filter(({ positionSide }) => positionSide === 'BOTH');
      const forced = await forcedOrders.forcedAmong(rows);
      const fills = rows.map(
        (row): AccountFill => ({
          kind: 'fill',
          id: row.id,
          venueId: row.orderId,
          time: row.time,
          side: row.side === 'BUY' ? 'buy' : 'sell',
          quantity: row.qty,
          price: row.price,
          fee: row.commission ?? 0,
          feeAsset: typeof row.commission === 'number' ? row.commissionAsset : '',
          forced: forced.has(row.orderId),
        }),
      );
      await valueFees(fills);
      // Trades and payments are numbered apart, so their ids could clash.
      const payments = await paid('FUNDING_FEE', since);
      return { fills, payments: payments.map((payment) => ({ ...payment, kind: 'funding', id: `f${payment.id}` })) };
    },
    penalties: (since) => paid('INSURANCE_CLEAR', since),
  } satisfies Partial<VenueAccount>;
}
