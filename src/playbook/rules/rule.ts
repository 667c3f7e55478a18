import type { Rule } from '../playbook.ts';
import type { Condition } from './condition.ts';

/** Moves of price over the day after, in percent, in windows that do not overlap. */
export interface Tally {
  count: number;
  sum: number;
  squares: number;
  /** The window now running; its price is 0 when there is none. */
  openedAt: number;
  openPrice: number;
}

export interface RuleScore {
  /** The analyst and timeframe whose decisions were counted. */
  source: string;
  held: Tally;
  otherwise: Tally;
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

const emptyTally = (): Tally => ({ count: 0, sum: 0, squares: 0, openedAt: 0, openPrice: 0 });

export const emptyScore = (source = ''): RuleScore => ({ source, held: emptyTally(), otherwise: emptyTally() });

export function adviceOf({ id, kind, text, supported, score }: WrittenRule): Rule {
  return { id, kind, text, status: supported ? 'supported' : 'on_trial', count: score.held.count };
}
