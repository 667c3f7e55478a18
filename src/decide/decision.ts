import type { Playbook } from '../playbook/playbook.ts';
import type { DecisionInput, Signal } from './signal.ts';

/** The rules that can stop a signal, each with the words that tell a person why. */
export const BLOCKERS = {
  analyst_failed: 'the analyst gave no usable answer',
  budget: 'the model budget is spent',
  stale_data: 'the market data is stale or impossible',
  late: 'the answer came too late to trade',
  contradiction: 'the signal contradicts itself',
  position_mismatch: 'the signal does not fit the position',
  conflict: 'the technical and news views do not both allow it',
  min_confidence: 'confidence is below the floor',
  add_cap: 'the position has had all the adds it may',
  position_cap: 'the position is at its size cap',
  min_order: "the order would be below the venue's minimum",
  price_moved: 'price has run too far since the signal',
  news_down: 'every news source is down, so the conflict check is blind',
  paused: 'a person paused trading',
  daily_loss: 'the daily loss limit is reached',
  drawdown: 'the drawdown limit is reached',
  loss_streak: 'trading is resting after a run of losses',
  foreign_activity: "the account holds size or orders on this symbol that are not this bot's",
  unsettled: 'the books and the venue do not agree yet',
  venue: 'the venue refused the order or cannot be reached',
  interrupted: 'the daemon stopped before acting on it',
} as const;

export type Blocker = keyof typeof BLOCKERS;

export interface Block {
  rule: Blocker;
  /** The figures behind it, in a sentence. */
  detail?: string;
}

/** One candle's signal and what code did with it. */
export interface Decision {
  /** When the candle closed. A candle is decided once, so this identifies the decision. */
  time: number;
  /** `rules`, or the model's id. */
  analyst: string;
  /** False when the signal is a stand-in hold, because the analyst failed or was not asked. */
  answered: boolean;
  signal: Signal;
  /** Null when there was no sound data to show. The playbook's rules are kept with its version, not here. */
  input: (Omit<DecisionInput, 'playbook'> & { playbook: Omit<Playbook, 'rules'> }) | null;
  executed: boolean;
  block: Block | null;
  playbookVersion: number;
  costUsd: number;
  /** The stored model call, which holds the exact prompt and reply. */
  callId: number | null;
}
