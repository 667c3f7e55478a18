// Reads a Binance account's key rights, modes, fee and balance, and sets its leverage.
import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import type { ExchangeClient } from '../../client/client.ts';
import { decimal, positive } from '../../client/fields.ts';
import type { MarketListing } from '../../client/listing.ts';
import type { VenueAccount } from '../../client/venue.ts';

export const SINGLE_ASSET = 'In the futures preferences, set Asset mode to Single-Asset.';

const replies = {
  rights: z.object({ enableFutures: z.boolean(), enableWithdrawals: z.boolean() }),
  config: z.object({ dualSidePosition: z.boolean(), multiAssetsMargin: z.boolean() }),
  symbolConfig: z.array(z.object({ symbol: z.string(), marginType: z.string(), leverage: positive })).min(1),
  fees: z.object({ takerCommissionRate: decimal }),
  balance: z.object({
    assets: z.array(z.object({ asset: z.string(), marginBalance: decimal, availableBalance: decimal })),
  }),
};

export function settings(client: ExchangeClient<Binance>, { id: symbol }: MarketListing) {
  const { ccxt } = client;
  async function isolatedLeverage() {
    const rows = await client.read(replies.symbolConfig, ccxt.fapiPrivateGetSymbolConfig({ symbol }));
    return rows.find((row) => row.symbol === symbol && row.marginType === 'ISOLATED')?.leverage ?? null;
  }
  return {
    async keyRights() {
      if (ccxt.options.enableDemoTrading) return null;
      const rights = await client.read(replies.rights, ccxt.sapiGetAccountApiRestrictions());
      return { trade: rights.enableFutures, withdraw: rights.enableWithdrawals };
    },
    async modes() {
      const { dualSidePosition, multiAssetsMargin } = await client.read(
        replies.config,
        ccxt.fapiPrivateGetAccountConfig(),
      );
      const pooled = `The Binance account is in Multi-Assets mode, which has no isolated margin. ${SINGLE_ASSET}`;
      return { hedged: dualSidePosition, unusable: multiAssetsMargin ? pooled : null };
    },
    isolatedLeverage,
    async setIsolatedLeverage(leverage) {
      if ((await isolatedLeverage()) === null) {
        await client.write(z.unknown(), ccxt.fapiPrivatePostMarginType({ symbol, marginType: 'ISOLATED' }));
      }
      await client.write(z.unknown(), ccxt.fapiPrivatePostLeverage({ symbol, leverage }));
    },
    takerFeeRate: async () =>
      (await client.read(replies.fees, ccxt.fapiPrivateGetCommissionRate({ symbol }))).takerCommissionRate,
    async balance() {
      const { assets } = await client.read(replies.balance, ccxt.fapiPrivateV3GetAccount());
      const usdt = assets.find(({ asset }) => asset === 'USDT');
      return { total: usdt?.marginBalance ?? 0, free: usdt?.availableBalance ?? 0 };
    },
  } satisfies Partial<VenueAccount>;
}
