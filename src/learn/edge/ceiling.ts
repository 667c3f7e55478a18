// The ceiling on size. The learner sets it each day from the scorecard of the analyst in charge, and every read of the
// playbook clamps `base_pos_pct` to it. Stored versions keep their own size, which returns when the ceiling does.
import type { SizeLevel } from '../../domain/edge.ts';
import type { Params } from '../../domain/parameters.ts';
import type { Setup } from '../../domain/setup.ts';
import { sizeOrder } from '../../domain/sizing.ts';
import type { Journal } from '../../journal/journal.ts';
import { ScorecardStore } from '../../journal/scorecards.ts';
import type { StateKey } from '../../journal/state.ts';
import { ceilToStep, clamp } from '../../lib/numbers.ts';

/** The lowest ceiling leaves room for price to rise, or equity to fall, by this much before orders become too small. */
const MIN_ORDER_ROOM = 1.25;

/** The level is stored, and not its value, so that a person's edit of the bounds takes effect at once. */
interface Ceiling {
  level: SizeLevel;
  /** The least `base_pos_pct` that covers the venue's smallest order. */
  tradablePct: number;
}

const CEILING: StateKey<Ceiling> = 'size_ceiling';

/** Returns the ceiling, or null if none was ever set, as in a frozen replay. */
export function ceilingPct(journal: Journal, setup: Setup): number | null {
  const ceiling = journal.state.get(CEILING);
  if (!ceiling) return null;
  const { start, min, max } = setup.playbook.params.base_pos_pct;
  if (ceiling.level === 'max') return max;
  if (ceiling.level === 'start') return start;
  // A minimum of 0 asks for no orders until there is evidence, and so for none in the first days either.
  if (min === 0) return 0;
  return ceiling.level === 'initial' ? start : clamp(ceiling.tradablePct, min, start);
}

/** Returns the ceiling if evidence has earned it, and otherwise 0. */
export function earnedSizePct(journal: Journal, setup: Setup): number {
  const level = journal.state.get(CEILING)?.level;
  return level === 'start' || level === 'max' ? setup.playbook.params.base_pos_pct[level] : 0;
}

/** Sets the ceiling from the stored scorecard of `setup.analyst`. `price` is the latest known, or 0 if there is none. */
export function setCeiling(journal: Journal, setup: Setup, params: Params, price: number): void {
  const before = journal.state.get(CEILING);
  const level = journal.store(ScorecardStore).get(setup)?.level ?? 'initial';
  const tradablePct = price > 0 ? leastTradablePct(journal, setup, params, price) : (before?.tradablePct ?? 0);
  if (level !== before?.level || tradablePct !== before.tradablePct) journal.state.set(CEILING, { level, tradablePct });
}

/** The least size, in half percents, at which the weakest signal that passes the floor still makes an order. */
function leastTradablePct(journal: Journal, setup: Setup, params: Params, price: number): number {
  // With no equity every order is too small, and the refusal names the equity that a size of 1% would need.
  const request = { equity: 0, freeMargin: 0, price, confidence: params.min_confidence, basePosPct: 1, held: 0 };
  const refusal = sizeOrder(request, setup.limits, setup.contract);
  if (!('equityNeeded' in refusal) || refusal.equityNeeded === 0) return 0;
  const equity = setup.capital + journal.trades.totals().netPnl;
  return equity > 0 ? ceilToStep((refusal.equityNeeded / equity) * MIN_ORDER_ROOM, 0.5) : 0;
}
