import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { floorTo, MINUTE_MS } from '../../../../lib/time.ts';
import { decimal, decimalOrBlank, identifier, positive } from '../../fields.ts';
import type { Link } from '../../link.ts';
import type { Listing } from '../../listing.ts';
import { readForward } from '../../paging.ts';
import { unless } from '../../refusal.ts';
import type { Account, AccountFill } from '../../venue.ts';
import type { Origins } from './origins.ts';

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

export function records(link: Link<Binance>, { id: symbol }: Listing, origins: Origins) {
  const { client } = link;
  const span = (since: number, pageSize: number) => ({ since, now: link.venueTime(), pageSize });

  const trades = (since: number) =>
    readForward(span(since, 1000), (window) =>
      link.read(replies.trades, client.fapiPrivateGetUserTrades({ symbol, limit: 1000, ...window })),
    );
  const paid = (incomeType: string, since: number) =>
    readForward(span(since, 1000), async (window) => {
      const rows = await link.read(
        replies.income,
        client.fapiPrivateGetIncome({ symbol, incomeType, limit: 1000, ...window }),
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
        prices.set(key, await unless('rejected', link.read(replies.minuteOpen, client.fapiPublicGetKlines(query))));
      const price = prices.get(key);
      if (price) Object.assign(fill, { fee: fill.fee * price, feeAsset: 'USDT' });
    }
  }

  return {
    async activity(since) {
      const rows = (await trades(since)).filter(({ positionSide }) => positionSide === 'BOTH');
      const forced = await origins.forcedAmong(rows);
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
  } satisfies Partial<Account>;
}
