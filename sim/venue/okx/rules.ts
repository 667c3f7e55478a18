import type { Coin } from '../engine/records.ts';
import type { Listing, Rules } from '../engine/rules.ts';

function swap(coin: Coin, contractSize: number, step: number, tick: number, fundingHours: number): Listing {
  const sizes = { contractSize, step, maxQuantity: step * 1_200_000, minValue: 0 };
  return { coin, id: `${coin}-USDT-SWAP`, ...sizes, tick, fundingHours, maxLeverage: fundingHours === 8 ? 100 : 50 };
}

export const okxRules: Rules = {
  listings: {
    BTC: swap('BTC', 0.01, 0.0001, 0.1, 8),
    ETH: swap('ETH', 0.1, 0.001, 0.01, 8),
    XAU: swap('XAU', 0.001, 0.001, 0.1, 4),
    CL: swap('CL', 0.1, 0.1, 0.01, 4),
  },
  trimsOversizeClose: false,
  startLeverage: 3,
  idPrefix: { order: '2896576259', stop: '2896574163', bill: '2896580011', position: '2896570000', fill: '1' },
};
