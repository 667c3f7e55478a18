// Rules are scored on what price did next whenever their condition held, traded or not, against what it did at other
// times: otherwise every long rule would win in a bull market.
import type { Decision } from '../../decide/decision.ts';
import { signOf } from '../../execute/position.ts';
import { DAY_MS } from '../../lib/time.ts';
import { holds } from './condition.ts';
import type { Tally, WrittenRule } from './rule.ts';

const HORIZON_MS = DAY_MS;

export function scoreRules(rules: readonly WrittenRule[], { time, input, signal, answered }: Decision): void {
  if (!input) return;
  const { snapshot } = input;
  const situation = { snapshot, signal };
  for (const { condition, score } of rules) {
    if (!condition) continue;
    closeWindow(score.held, time, snapshot.price);
    closeWindow(score.otherwise, time, snapshot.price);
    if (!answered) continue;

    const tally = holds(condition, situation) ? score.held : score.otherwise;
    if (tally.openPrice > 0) continue;
    tally.openedAt = time;
    tally.openPrice = snapshot.price;
  }
}

function closeWindow(tally: Tally, time: number, price: number): void {
  if (tally.openPrice === 0 || time < tally.openedAt + HORIZON_MS) return;
  // A window that ran on through a weekend or an outage is no longer a day's move.
  if (time < tally.openedAt + 2 * HORIZON_MS) {
    const movePct = (price / tally.openPrice - 1) * 100;
    tally.count += 1;
    tally.sum += movePct;
    tally.squares += movePct ** 2;
  }
  tally.openPrice = 0;
}

export interface Edge {
  /** How much better the next day went for someone who heeded the rule, in percent of price. */
  edgePct: number;
  t: number;
}

/** Null until there is something to compare. */
export function edgeOf({ kind, condition, score: { held, otherwise } }: WrittenRule): Edge | null {
  if (!condition || held.count < 2 || otherwise.count < 2) return null;
  const way = signOf(condition.side) * (kind === 'do' ? 1 : -1);
  const edgePct = way * (meanOf(held) - meanOf(otherwise));
  // A few windows that happen to be calm must not pass for certainty, so they are held to the usual variance at least.
  const heldVariance = Math.max(varianceOf(held), varianceOf(otherwise));
  const error = Math.sqrt(heldVariance / held.count + varianceOf(otherwise) / otherwise.count);
  return { edgePct, t: error > 0 ? edgePct / error : 0 };
}

const meanOf = ({ sum, count }: Tally): number => sum / count;

const varianceOf = ({ sum, squares, count }: Tally): number => Math.max(0, squares - sum ** 2 / count) / (count - 1);
