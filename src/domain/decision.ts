import type { Playbook, Rule } from './playbook.ts';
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
  rule: 'a supported playbook rule says to avoid this entry',
  add_cap: 'the position has reached its limit on adds',
  position_cap: 'the position is at its size cap',
  min_order: "the order would be below the venue's minimum",
  price_moved: 'price has moved too far since the signal',
  news_down: 'every news source is down, so the signal cannot be checked against the news',
  paused: 'a person paused trading',
  side: 'limits.sides does not allow this side',
  blackout: 'a blackout forbids new risk at this time',
  cooldown: 'the cooldown after the last exit has not ended',
  no_edge: 'the size is held at 0 until the signals show an edge',
  daily_loss: 'the daily loss limit is reached',
  drawdown: 'the drawdown limit is reached',
  loss_streak: 'trading is paused after a run of losses',
  foreign_activity: "the account holds size or orders on this symbol that are not this bot's",
  unsettled: "the bot's records and the venue do not agree yet",
  venue: 'the venue refused the order or cannot be reached',
  interrupted: 'the daemon stopped before acting on it',
} as const;

export type Blocker = keyof typeof BLOCKERS;

/** The rule that stopped a signal from being executed. */
export interface Block {
  rule: Blocker;
  /** A sentence with the figures that triggered the rule. */
  detail?: string;
}

/** What the analyst was shown. The playbook's rules are stored with its version, not here. */
export interface RecordedInput extends Omit<DecisionInput, 'playbook'> {
  playbook: Omit<Playbook, 'rules'>;
  /** The supported rule that forbade an entry in the signal's direction, whether or not the signal asked for one. */
  avoidedBy?: Pick<Rule, 'id' | 'text'>;
}

/** The record of one candle's signal, and of whether it was executed or blocked. */
export interface Decision {
  /** When the candle closed. A candle is decided once, so this identifies the decision. */
  time: number;
  /** `rules`, or the model's id. */
  analyst: string;
  /** This is false when the signal is a placeholder hold, because the analyst failed or was not asked. */
  answered: boolean;
  signal: Signal;
  /** This is null if the market data was unusable. */
  input: RecordedInput | null;
  executed: boolean;
  block: Block | null;
  playbookVersion: number;
  costUsd: number;
  /** The stored model call, which holds the exact prompt and reply. */
  callId: number | null;
}
