// Derives the settings that the loop runs under from the configuration.
import type { Setup } from '../domain/setup.ts';
import type { Contract } from '../domain/sizing.ts';
import { durationMs } from '../lib/time.ts';
import type { Config } from './schema.ts';

/**
 * Returns the model's id, followed by a digest of the owner's instructions if there are any. Decisions, rule scores and
 * the gate's evidence are kept apart by this name. The text's spacing does not change it.
 */
function analystName({ model, instructions }: Config['analyst']): string {
  if (!instructions) return model;
  const { hash } = process.getBuiltinModule('node:crypto');
  return `${model}+${hash('sha256', instructions.replace(/\s+/g, ' ')).slice(0, 8)}`;
}

export function setupOf(config: Config, overrides: Partial<Setup> = {}): Setup {
  const { analyst, exchange, limits, mode, paper } = config;
  const real = (overrides.mode ?? mode) === 'live' || (overrides.mode ?? mode) === 'testnet';
  return {
    mode,
    venue: exchange.id,
    symbol: exchange.symbol,
    language: config.language,
    timeframeMs: durationMs(config.timeframe),
    analyst: analyst.kind === 'rules' ? 'rules' : analystName(analyst),
    instructions: analyst.kind === 'rules' ? undefined : analyst.instructions,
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
