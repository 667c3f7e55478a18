// A playbook rule with its condition and its running score.

import type { Condition } from './condition.ts';
import type { Rule } from './playbook.ts';

export const emptyScore = (source = '') => ({
  /** The analyst and timeframe whose decisions were counted. */
  source,
  /** The last decision seen, and its price. */
  seenAt: 0,
  price: 0,
  /** Each time the condition holds, a day's window opens. They are grouped by the hour, and `open` is their total. */
  windows: [] as { endsAt: number; count: number }[],
  open: 0,
  /** How many times the condition held, counting only times a day or more apart. */
  count: 0,
  countedUntil: 0,
  /**
   * Running sums over candles. `move` is a candle's change in percent, and `open` the number of windows that it fell
   * in.
   */
  sums: {
    candles: 0,
    held: 0,
    open: 0,
    openSquared: 0,
    move: 0,
    moveSquared: 0,
    openMove: 0,
    openMoveSquared: 0,
    bothSquared: 0,
  },
});

export type RuleScore = ReturnType<typeof emptyScore>;

/** A rule as a proposer or an imported file gives it, before its condition is parsed. */
export interface RuleDraft extends Pick<Rule, 'kind' | 'text'> {
  id: string | null;
  side: Condition['side'] | null;
  when: string | null;
  reviews: number[];
}

/** A rule as the journal keeps it. */
export interface WrittenRule {
  id: string;
  kind: Rule['kind'];
  text: string;
  condition: Condition | null;
  /** The trades whose reviews it came from. */
  reviews: number[];
  createdAt: number;
  renewedAt: number;
  supported: boolean;
  droppedAt: number | null;
  dropReason: string | null;
  score: RuleScore;
}

/** Returns the part of a rule that the analyst is shown. */
export function adviceOf({ id, kind, text, supported, score }: WrittenRule): Rule {
  return { id, kind, text, status: supported ? 'supported' : 'on_trial', count: score.count };
}
