import { count } from '../../lib/format.ts';
import { iso } from '../../lib/time.ts';
import type { Caveat } from './caveats.ts';
import type { CurvePoint } from './curve.ts';
import { recordText, resultVerdict } from './result.ts';
import { ENOUGH_TRADES, type Summary } from './summary.ts';

/** The sentences at the top of the report, which say whether the bot is working and whether it is learning. */
export interface ReportVerdict {
  headline: string;
  working: string;
  learning: string;
  enough_trades: boolean;
}

/**
 * The bot's lead over the frozen line in percentage points, and the drawdown breaker that ended the comparison, if any.
 */
export interface LeadOverFrozen {
  points: number;
  stop: { time: number; of: string } | null;
}

/**
 * Compares the bot with the frozen line only until a breaker stops either, since a later gap is not due to learning.
 */
export function leadOverFrozen(
  summary: Summary,
  curve: readonly CurvePoint[],
  frozenTrippedAt: number | null,
): LeadOverFrozen | null {
  const [stop = null] = [
    { time: frozenTrippedAt ?? Number.NaN, of: 'the first parameters' },
    { time: Date.parse(summary.drawdown_tripped_at ?? ''), of: 'the bot' },
  ]
    .filter(({ time }) => !Number.isNaN(time))
    .toSorted((a, b) => a.time - b.time);
  const point = (stop && curve.find(({ time, frozenPct }) => time >= stop.time && frozenPct !== null)) ?? curve.at(-1);
  return point?.frozenPct == null ? null : { points: point.botPct - point.frozenPct, stop };
}

export function verdictOf(
  summary: Summary,
  changedAt: readonly string[],
  lead: LeadOverFrozen | null,
  caveats: readonly Caveat[] = [],
): ReportVerdict {
  const enough = summary.trades >= ENOUGH_TRADES;
  const tooFew = {
    headline: 'Too few trades to tell',
    working: `${recordText(summary)}. With fewer than ${ENOUGH_TRADES} trades, any result is mostly luck.`,
  };
  const learning = learningSentence(summary, changedAt, lead);
  const result = summary.mode === 'demo' ? demoVerdict(summary, caveats) : enough ? resultVerdict(summary) : tooFew;
  return { ...result, learning, enough_trades: enough };
}

/** A demo's result is staged, so it is never judged, and the largest words on its page say so. */
function demoVerdict(summary: Summary, caveats: readonly Caveat[]) {
  const planted = caveats.some(({ name }) => name === 'planted_analyst');
  return {
    headline: `Not a real result: synthetic prices${planted ? ', and a planted analyst that sees the future' : ''}`,
    working: `This demo shows how the bot works, and says nothing about profit. ${recordText(summary)}.`,
  };
}

function learningSentence(summary: Summary, changedAt: readonly string[], lead: LeadOverFrozen | null): string {
  if (summary.playbook_versions <= 1) return 'The playbook has not changed yet.';
  // With unchanged parameters, any gap to the frozen line is simulation error and must not be credited to learning.
  if (changedAt.length === 0) return "Only the playbook's rules have changed so far.";
  const changes = `The parameters have changed ${count(changedAt.length, 'time')}`;
  if (!lead) return `${changes}.`;
  const { points, stop } = lead;
  const side = points > 0 ? 'ahead of' : 'behind';
  const standing = Math.abs(points) < 0.05 ? 'level with' : `${Math.abs(points).toFixed(1)} points ${side}`;
  if (!stop) return `${changes}, and the bot stands ${standing} the same signals under the first ones.`;

  const stopped = `${changes}. The drawdown breaker stopped ${stop.of} on ${iso(stop.time).slice(0, 10)}`;
  return changedAt.some((time) => Date.parse(time) < stop.time)
    ? `${stopped}, so the comparison ends there: the bot then stood ${standing} the same signals under the first parameters.`
    : `${stopped}, before any change, so there is no period in which to compare the two.`;
}
