// Checks an analyst's signal against the position, the conflict rule, the confidence floor and the cap on adds.

import type { Blocker } from './decision.ts';
import type { Side } from './position.ts';
import type { Signal } from './signal.ts';

/** Returns the side on which an action takes new risk, or null for hold and close. */
export function sideOf(action: Signal['action']): Side | null {
  if (action === 'open_long' || action === 'add_long') return 'long';
  return action === 'open_short' || action === 'add_short' ? 'short' : null;
}

export const isAdd = (action: Signal['action']): boolean => action === 'add_long' || action === 'add_short';

/** The conflict rule: the chart must point this way, and the news must not point the other. */
function viewsAllow(side: Side, signal: Pick<Signal, 'technical_view' | 'news_view'>): boolean {
  return side === 'long'
    ? signal.technical_view === 'bullish' && signal.news_view !== 'bearish'
    : signal.technical_view === 'bearish' && signal.news_view !== 'bullish';
}

/** Returns the first rule that a signal breaks, given the current position, or null if it may be executed. */
export function checkSignal(
  signal: Signal,
  position: { side: Side; adds: number } | null,
  minConfidence: number,
  maxAdds: number,
): Blocker | null {
  const side = sideOf(signal.action);
  if (side === null) return signal.action === 'close' && !position ? 'position_mismatch' : null;

  if (isAdd(signal.action) ? position?.side !== side : position) return 'position_mismatch';
  if (!viewsAllow(side, signal)) return 'conflict';
  if (signal.direction !== side) return 'contradiction';
  if (signal.confidence < minConfidence) return 'min_confidence';
  return position && position.adds >= maxAdds ? 'add_cap' : null;
}
