import type { Limits } from './limits.ts';
import type { Bounds } from './parameters.ts';
import type { Contract } from './sizing.ts';

/** One of the analysts that are asked at each candle. */
export interface RosterEntry {
  name: string;
  /** The key of its evidence, which is `Setup.analyst` while it is in charge. */
  analyst: string;
  /** False for the baseline, unless the owner listed it. */
  promotable: boolean;
}

/** The settings that the loop runs under. They hold no secret, and the journal keeps a copy for its readers. */
export interface Setup {
  mode: 'paper' | 'testnet' | 'live' | 'replay' | 'demo';
  venue: string;
  symbol: string;
  language: string;
  timeframeMs: number;
  /** The analyst in charge: `rules`, or the name that `analystName` gives a model. A promotion changes it. */
  analyst: string;
  /** The configured analyst, and then its challengers. If it is missing, there is only the analyst in charge. */
  roster?: RosterEntry[];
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
