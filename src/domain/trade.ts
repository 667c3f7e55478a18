import type { OrderSide, Side } from './position.ts';

export const EXIT_REASONS = {
  signal: "the analyst's signal",
  hard_stop: 'the hard stop',
  trailing_stop: 'the trailing stop',
  take_profit: 'the take-profit',
  max_hold: 'the limit on holding time',
  blackout: 'the start of a blackout',
  flatten: "a person's flatten",
  close: "a person's close",
  manual: 'a close outside this bot',
  liquidation: 'liquidation',
  unprotected: 'a close because no stop could be placed',
  end_of_data: 'the end of the data',
} as const;

export type ExitReason = keyof typeof EXIT_REASONS;

/** A person's commands to exit. Each is also its trade's exit reason, and only `flatten` pauses. */
export type ExitCommand = 'close' | 'flatten';

export const isExitCommand = (name: string | null | undefined): name is ExitCommand =>
  name === 'close' || name === 'flatten';

export interface Fill {
  time: number;
  side: OrderSide;
  quantity: number;
  price: number;
  fee: number;
}

/** One position, from its first fill to its last. Fees and funding are positive when paid. */
export interface Trade {
  id: number;
  side: Side;
  openedAt: number;
  closedAt: number | null;
  adds: number;
  /** All that was bought (or sold short), at its average price. */
  quantity: number;
  entryPrice: number;
  exitPrice: number | null;
  bestPrice: number;
  worstPrice: number;
  fees: number;
  funding: number;
  /** Realised so far, after fees and funding. */
  netPnl: number;
  exitReason: ExitReason | null;
  /** The decision that opened it. */
  decisionTime: number | null;
}

export interface ClosedTrade extends Trade {
  closedAt: number;
  exitPrice: number;
  exitReason: ExitReason;
}
