// Derives the settings that the loop runs under from the configuration.
import type { RosterEntry, Setup } from '../domain/setup.ts';
import type { Contract } from '../domain/sizing.ts';
import { durationMs } from '../lib/time.ts';
import { analystName } from './analyst.ts';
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
    analyst: analystName(analyst),
    instructions: analyst.kind === 'rules' ? undefined : analyst.instructions,
    capital: (real ? limits.capital : undefined) ?? paper.equity,
    limits,
    playbook: config.playbook,
    contract: paperContract(config),
    slippagePct: paper.slippage_pct,
    // An analyst that replaces the configured one, such as a file of signals, has no challengers.
    roster: overrides.analyst === undefined ? configuredRoster(config) : undefined,
    ...overrides,
  };
}

/** Lists `analyst`, its challengers and the free baseline, each once. */
function configuredRoster({ analyst, challengers }: Config): RosterEntry[] {
  const key = analystName(analyst);
  const entries = [
    { name: key, analyst: key, promotable: true },
    ...challengers.map(({ name, key }) => ({ name, analyst: key, promotable: true })),
    { name: 'rules', analyst: 'rules', promotable: false },
  ];
  return entries.filter((entry) => entry === entries.find((first) => first.analyst === entry.analyst));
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
