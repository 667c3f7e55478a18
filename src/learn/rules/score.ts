// Rules are scored on what price did in the day after each time their condition held, traded or not, against what it
// did at other times: otherwise every long rule would win in a bull market.
//
// Those days overlap, so they are not independent evidence. Turned round, the same comparison is a regression of each
// candle's move on how many windows were open during it (Hodrick's method). Each move then counts exactly once, and the
// whole score is a few running sums.

import { holds } from '../../domain/condition.ts';
import type { Decision } from '../../domain/decision.ts';
import { signOf } from '../../domain/position.ts';
import type { RuleScore, WrittenRule } from '../../domain/rule.ts';
import { HORIZON_MS } from '../../domain/signal.ts';
import { floorTo, HOUR_MS } from '../../lib/time.ts';

/** A condition that holds more often than this leaves no other times to compare with. */
const MAX_HELD_SHARE = 0.95;

export function scoreRules(rules: readonly WrittenRule[], { time, input, signal, answered }: Decision): void {
  if (!input) return;
  const { snapshot } = input;
  const situation = { snapshot, signal };
  for (const { condition, score } of rules) {
    if (!condition || time <= score.seenAt) continue;
    takeMove(score, time, snapshot.price);
    if (answered && holds(condition, situation)) openWindow(score, time);
  }
}

function takeMove(score: RuleScore, time: number, price: number): void {
  const { windows, sums } = score;
  for (let oldest = windows[0]; oldest && oldest.endsAt < time; oldest = windows[0]) {
    score.open -= oldest.count;
    windows.shift();
  }

  // A jump across a weekend or an outage belongs to no day.
  if (score.price > 0 && time - score.seenAt <= HORIZON_MS) {
    const { open } = score;
    const move = (price / score.price - 1) * 100;
    sums.candles += 1;
    sums.open += open;
    sums.openSquared += open * open;
    sums.move += move;
    sums.moveSquared += move * move;
    sums.openMove += open * move;
    sums.openMoveSquared += open * move * move;
    sums.bothSquared += open * open * move * move;
  }
  score.seenAt = time;
  score.price = price;
}

function openWindow(score: RuleScore, time: number): void {
  const endsAt = floorTo(time, HOUR_MS) + HORIZON_MS;
  const newest = score.windows.at(-1);
  if (newest?.endsAt === endsAt) newest.count += 1;
  else score.windows.push({ endsAt, count: 1 });
  score.open += 1;
  score.sums.held += 1;

  if (time < score.countedUntil) return;
  score.count += 1;
  score.countedUntil = time + HORIZON_MS;
}

export interface RuleEdge {
  /** How much better the next day went for someone who heeded the rule, in percent of price. */
  edgePct: number;
  t: number;
}

/** Returns how well a rule has predicted price, or null until there is something to compare. */
export function edgeOf({ kind, condition, score: { count, sums } }: WrittenRule): RuleEdge | null {
  const heldShare = sums.held / sums.candles;
  if (!condition || count < 2 || heldShare > MAX_HELD_SHARE) return null;

  const usualOpen = sums.open / sums.candles;
  const lead = signOf(condition.side) * (kind === 'do' ? 1 : -1) * (sums.openMove - usualOpen * sums.move);
  // The larger of two variances: wild windows widen the error, and a few calm ones must not narrow it.
  const asSeen = sums.bothSquared - 2 * usualOpen * sums.openMoveSquared + usualOpen ** 2 * sums.moveSquared;
  const asUsual = ((sums.openSquared - usualOpen * sums.open) * sums.moveSquared) / sums.candles;
  const variance = Math.max(asSeen, asUsual);
  return { edgePct: lead / (sums.held * (1 - heldShare)), t: variance > 0 ? lead / Math.sqrt(variance) : 0 };
}
