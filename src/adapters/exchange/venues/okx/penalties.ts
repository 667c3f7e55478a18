import type { okx as Okx } from 'ccxt';
import * as z from 'zod';
import type { ExchangeClient } from '../../client/client.ts';
import { decimalOrBlank, identifier, positive } from '../../client/fields.ts';
import { remember } from '../../client/remember.ts';
import type { AccountFill } from '../../client/venue.ts';
import { rowsOf } from './envelope.ts';

const POSITIONS_KEPT = 100;

const positions = rowsOf(z.object({ posId: identifier, cTime: positive, uTime: positive, liqPenalty: decimalOrBlank }));

type Charge = { time: number; amount: number };

/**
 * OKX gives only a running total of each position's penalties. This turns it into charges that stay the same on later
 * reads.
 */
export function penaltyReader(
  client: ExchangeClient<Okx>,
  instId: string,
  forcedFills: (since: number) => Promise<AccountFill[]>,
): (since: number) => Promise<Charge[]> {
  const seen = new Map<string, { total: number; charges: Charge[] }>();

  async function chargesOf({ posId, cTime, uTime, liqPenalty = 0 }: z.output<typeof positions>[number]) {
    // A position's id is used again when it reopens.
    const key = `${posId} ${cTime}`;
    const before = seen.get(key) ?? { total: 0, charges: [] };
    const increase = -liqPenalty - before.total;
    if (increase <= 0) return before.charges;

    const chargedUntil = Math.max(cTime - 1, ...before.charges.map(({ time }) => time));
    const fills = (await forcedFills(cTime)).filter(({ time }) => time > chargedUntil && time <= uTime);
    const charges = [
      ...before.charges,
      ...(fills.length > 0 ? spread(increase, fills) : [{ time: uTime, amount: increase }]),
    ];
    remember(seen, key, { total: -liqPenalty, charges }, POSITIONS_KEPT);
    return charges;
  }

  return async (since) => {
    const query = { instType: 'SWAP', instId, mgnMode: 'isolated', before: since };
    const charges: Charge[] = [];
    for (const position of await client.read(positions, client.ccxt.privateGetAccountPositionsHistory(query))) {
      charges.push(...(await chargesOf(position)));
    }
    return charges.filter(({ time }) => time >= since);
  };
}

/** After a restart one increase can cover several fills, some of them booked long ago. Each gets its share by value. */
function spread(amount: number, fills: AccountFill[]): Charge[] {
  const value = fills.reduce((total, { quantity, price }) => total + quantity * price, 0);
  return fills.map(({ time, quantity, price }) => ({ time, amount: amount * ((quantity * price) / value) }));
}
