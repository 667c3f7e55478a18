// The price histories on which skill is planted, and the amounts of skill.
import { rearrangedPrices, syntheticPrices } from '../../sim/learning/skill.ts';
import { readCandles } from '../../src/adapters/files/candles.ts';
import type { Series } from '../../src/domain/candles.ts';
import type { Random } from '../../src/lib/random.ts';
import { hasShared, shared } from '../../test/support/shared.ts';
import { WORLD_DAYS } from './run.ts';

export interface BenchMarket {
  name: string;
  /** The skills that give a frozen playbook a Sharpe ratio of about 2.3, and of about 0.7, after costs. */
  good: number;
  weak: number;
  prices(random: Random): Series;
}

export function benchMarkets(): BenchMarket[] {
  const synthetic = { name: 'synthetic', good: 0.215, weak: 0.13, prices: syntheticPrices.bind(null, WORLD_DAYS) };
  if (!hasShared) return [synthetic];
  const btc = readCandles(shared('market/btc-1h.csv'));
  return [
    { name: 'real BTC', good: 0.25, weak: 0.16, prices: rearrangedPrices.bind(null, btc, WORLD_DAYS) },
    synthetic,
  ];
}
