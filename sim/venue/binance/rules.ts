import type { Coin } from '../engine/records.ts';
import type { Listing, Rules } from '../engine/rules.ts';

function perpetual(coin: Coin, terms: Omit<Listing, 'coin' | 'id' | 'contractSize'>): Listing {
  return { coin, id: `${coin}USDT`, contractSize: 1, ...terms };
}

const CRYPTO = { step: 0.001, fundingHours: 8, maxLeverage: 125 };
const COMMODITY = { tick: 0.01, minValue: 5, fundingHours: 4, maxLeverage: 50 };

export const binanceRules: Rules = {
  listings: {
    BTC: perpetual('BTC', { ...CRYPTO, tick: 0.1, minValue: 100, maxQuantity: 120 }),
    ETH: perpetual('ETH', { ...CRYPTO, tick: 0.01, minValue: 20, maxQuantity: 2000 }),
    XAU: perpetual('XAU', { ...COMMODITY, step: 0.001, maxQuantity: 1000 }),
    CL: perpetual('CL', { ...COMMODITY, step: 0.01, maxQuantity: 50_000 }),
  },
  trimsOversizeClose: true,
  startLeverage: 20,
  // Order ids lie beyond 2^53, as real ones can, so a client that reads them as numbers loses them.
  idPrefix: { order: '8389765519', stop: '1000000', bill: '4480321991', position: '1', fill: '6' },
};
