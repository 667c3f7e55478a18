// Reads an OKX account's key rights, modes, fee and balance, and sets its leverage.
import type { okx as Okx } from 'ccxt';
import * as z from 'zod';
import type { ExchangeClient } from '../../client/client.ts';
import { decimal, decimalOrBlank, positive } from '../../client/fields.ts';
import type { MarketListing } from '../../client/listing.ts';
import type { VenueAccount } from '../../client/venue.ts';
import { firstOf } from './envelope.ts';

export const FUTURES_MODE = 'In the trading settings, set Account mode to Futures.';

const replies = {
  config: firstOf(
    z.object({ acctLv: z.string(), posMode: z.string(), perm: z.string(), ctIsoMode: z.string().optional() }),
  ),
  leverage: firstOf(z.object({ lever: positive })),
  fees: firstOf(
    z.object({
      taker: decimalOrBlank,
      takerU: decimalOrBlank,
      feeGroup: z.array(z.object({ groupId: z.string(), taker: decimal })).optional(),
    }),
  ),
  balance: firstOf(
    z.object({
      details: z.array(z.object({ ccy: z.string(), eq: decimal, availBal: decimalOrBlank, availEq: decimalOrBlank })),
    }),
  ),
};

export function settings(client: ExchangeClient<Okx>, { id: instId, info, taker }: MarketListing) {
  const { ccxt } = client;
  const isolated = { instId, mgnMode: 'isolated' };
  const config = () => client.read(replies.config, ccxt.privateGetAccountConfig());
  return {
    async keyRights() {
      const { perm } = await config();
      return { trade: perm.includes('trade'), withdraw: perm.includes('withdraw') };
    },
    async modes() {
      const { acctLv, posMode, ctIsoMode } = await config();
      const hedged = posMode !== 'net_mode';
      // Multi-currency mode would fill an isolated entry, and then refuse its stop.
      if (acctLv !== '2') {
        return { hedged, unusable: `The OKX account's mode allows no stop on an isolated position. ${FUTURES_MODE}` };
      }
      const byHand = 'OKX is set to move isolated margin by hand. In the trading settings, choose auto transfers.';
      return { hedged, unusable: ctIsoMode === 'autonomy' ? byHand : null };
    },
    isolatedLeverage: async () =>
      (await client.read(replies.leverage, ccxt.privateGetAccountLeverageInfo(isolated))).lever,
    async setIsolatedLeverage(leverage) {
      await client.write(replies.leverage, ccxt.privatePostAccountSetLeverage({ ...isolated, lever: `${leverage}` }));
    },
    async takerFeeRate() {
      const family = { instType: 'SWAP', instFamily: info.instFamily };
      const fees = await client.read(replies.fees, ccxt.privateGetAccountTradeFee(family));
      const group = fees.feeGroup?.find(({ groupId }) => groupId === info.groupId);
      return Math.abs(group?.taker ?? fees.takerU ?? fees.taker ?? taker);
    },
    async balance() {
      const { details } = await client.read(replies.balance, ccxt.privateGetAccountBalance({ ccy: 'USDT' }));
      const usdt = details.find(({ ccy }) => ccy === 'USDT');
      return { total: usdt?.eq ?? 0, free: usdt?.availBal ?? usdt?.availEq ?? 0 };
    },
  } satisfies Partial<VenueAccount>;
}
