import type { Limits } from './limits.ts';
import type { Bounds } from './parameters.ts';
import type { Contract } from './sizing.ts';

export { paperContract, setupOf } from '../config/setup.ts';

/** The settings that the loop runs under. They hold no secret, and the journal keeps a copy for its readers. */
export interface Setup {
  mode: 'paper' | 'testnet' | 'live' | 'replay' | 'demo';
  venue: string;
  symbol: string;
  language: string;
  timeframeMs: number;
  /** `rules`, or the name that `analystName` gives a model. */
  analyst: string;
  /** The owner's own text for a model. */
  instructions?: string;
  /** Equity is this plus the bot's own net profit. */
  capital: number;
  limits: Limits;
  playbook: {
    /** An update is due after this many reviews, or after `every` milliseconds. */
    update: { reviews: number; every: number };
    approval?: 'none' | 'riskier' | 'all';
    params: Bounds;
  };
  contract: Contract;
  /** How far simulated fills slip, in paper mode and in the gate. */
  slippagePct: number;
}

/** Returns BTC for BTC/USDT:USDT. */
export const coinOf = (symbol: string): string => symbol.replace(/\/.*/, '');
