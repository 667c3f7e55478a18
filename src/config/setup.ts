// Derives the settings that the loop runs under from the configuration.
import type { Setup } from '../domain/setup.ts';
import type { Contract } from '../domain/sizing.ts';
import { durationMs } from '../lib/time.ts';
import type { Config } from './schema.ts';

export function setupOf(config: Config, overrides: Partial<Setup> = {}): Setup {
  const { analyst, exchange, limits, mode, paper } = config;
  const real = (overrides.mode ?? mode) === 'live' || (overrides.mode ?? mode) === 'testnet';
  return {
    mode,
    venue: exchange.id,
    symbol: exchange.symbol,
    language: config.language,
    timeframeMs: durationMs(config.timeframe),
    analyst: analyst.kind === 'rules' ? 'rules' : analyst.model,
    capital: (real ? limits.capital : undefined) ?? paper.equity,
    limits,
    playbook: config.playbook,
    contract: paperContract(config),
    slippagePct: paper.slippage_pct,
    ...overrides,
  };
}

/** The venue's contract if there is one, under the paper account's own settings. */
export function paperContract({ paper }: Config, venue?: Contract): Contract {
  return {
    quantityStep: paper.quantity_step ?? venue?.quantityStep ?? 0,
    minQuantity: paper.min_quantity ?? venue?.minQuantity ?? 0,
    maxQuantity: venue?.maxQuantity ?? 0,
    minValue: venue?.minValue ?? 0,
    priceStep: venue?.priceStep ?? 0,
    takerFeePct: paper.fee_pct,
  };
}
