import type { Config, Limits } from '../config/schema.ts';
import { durationMs } from '../lib/time.ts';
import type { Contract } from './sizing.ts';

/** The settings that the loop runs under. They hold no secret, and the journal keeps a copy for its readers. */
export interface Setup {
  mode: Config['mode'] | 'replay' | 'demo';
  venue: string;
  symbol: string;
  language: string;
  timeframeMs: number;
  /** `rules`, or the model's id. */
  analyst: string;
  /** Equity is this plus the bot's own net profit. */
  capital: number;
  limits: Limits;
  playbook: Config['playbook'];
  contract: Contract;
  /** What simulated fills slip, in paper mode and in the gate. */
  slippagePct: number;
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

/** BTC for BTC/USDT:USDT. */
export const coinOf = (symbol: string): string => symbol.replace(/\/.*/, '');
