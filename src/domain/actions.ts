// The events from which a person can hold the bot's position by hand.
import type { Decision } from './decision.ts';
import type { Side } from './position.ts';

/** A quantity, and the average price at which it was traded. */
export interface Lot {
  quantity: number;
  price: number;
}

/** An open position, and every rule that will end it without a signal. */
export interface PositionTerms {
  tradeId: number;
  side: Side;
  quantity: number;
  entryPrice: number;
  stopPrice: number;
  /** False while the venue has confirmed no stop. */
  stopRests: boolean;
  /** The trade's result if its stop fills at its level, after the fees of both sides and the funding so far. */
  netAtStop: number;
  /** The price that arms the trailing stop, or null once it is armed. */
  trailsFrom: number | null;
  givebackPct: number;
  takeProfit: number | null;
  /** When the longest hold or a blackout closes the position. */
  closesAt: number | null;
  equity: number;
}

/**
 * What is left to do about a closed trade for someone who follows the messages: to close this lot, or nothing, because
 * the exit was announced while it was `pending` or the entry was `unannounced`.
 */
export type ExitToFollow = Lot | 'pending' | 'unannounced';

export type ActionEvent =
  | {
      type: 'entry';
      role: 'open' | 'add';
      time: number;
      lot: Lot;
      /** Set if the order has filled only in part. */
      partial: { filled: number; ordered: number } | null;
      terms: PositionTerms;
      decision: Pick<Decision, 'analyst' | 'signal'> | null;
    }
  /** Part of the position was closed, as by a person on the venue, and the rest stays open. */
  | { type: 'reduce'; lot: Lot; terms: PositionTerms }
  /** `from` is the stop that was last announced. With `terms`, a rule other than the stop's level has changed. */
  | { type: 'stop'; change: 'armed' | 'moved' | 'terms'; from: number; terms: PositionTerms }
  /** An entry's outcome is unknown, or an exit is overdue. */
  | { type: 'pending'; role: 'entry' | 'exit'; side: Side; quantity: number }
  /** The entry that was pending has left no position. */
  | { type: 'unfilled' };
