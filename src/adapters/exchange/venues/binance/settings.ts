import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { decimal, positive } from '../../fields.ts';
import type { Link } from '../../link.ts';
import type { Listing } from '../../listing.ts';
import type { Account } from '../../venue.ts';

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

export function settings(link: Link<Binance>, { id: symbol }: Listing) {
  const { client } = link;
  async function isolatedLeverage() {
    const rows = await link.read(replies.symbolConfig, client.fapiPrivateGetSymbolConfig({ symbol }));
    return rows.find((row) => row.symbol === symbol && row.marginType === 'ISOLATED')?.leverage ?? null;
  }
  return {
    async keyRights() {
      if (client.options.enableDemoTrading) return null;
      const rights = await link.read(replies.rights, client.sapiGetAccountApiRestrictions());
      return { trade: rights.enableFutures, withdraw: rights.enableWithdrawals };
    },
    async modes() {
      const { dualSidePosition, multiAssetsMargin } = await link.read(
        replies.config,
        client.fapiPrivateGetAccountConfig(),
      );
      const pooled = `The Binance account is in Multi-Assets mode, which has no isolated margin. ${SINGLE_ASSET}`;
      return { hedged: dualSidePosition, unusable: multiAssetsMargin ? pooled : null };
    },
    isolatedLeverage,
    async setIsolatedLeverage(leverage) {
      if ((await isolatedLeverage()) === null) {
        await link.write(z.unknown(), client.fapiPrivatePostMarginType({ symbol, marginType: 'ISOLATED' }));
      }
      await link.write(z.unknown(), client.fapiPrivatePostLeverage({ symbol, leverage }));
    },
    takerFeeRate: async () =>
      (await link.read(replies.fees, client.fapiPrivateGetCommissionRate({ symbol }))).takerCommissionRate,
    async balance() {
      const { assets } = await link.read(replies.balance, client.fapiPrivateV3GetAccount());
      const usdt = assets.find(({ asset }) => asset === 'USDT');
      return { total: usdt?.marginBalance ?? 0, free: usdt?.availableBalance ?? 0 };
    },
  } satisfies Partial<Account>;
}
