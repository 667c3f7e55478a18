// Picks the lessons of past trades that go into the decision prompt.

import { bollPosition, emaGapPct } from '../domain/condition.ts';
import type { DecisionInput } from '../domain/signal.ts';
import type { Snapshot } from '../domain/snapshot.ts';
import { EvidenceStore, type ReviewedTrade } from '../journal/evidence.ts';
import type { Journal } from '../journal/journal.ts';
import type { StateKey } from '../journal/state.ts';
import { oneLine, truncate } from '../lib/text.ts';
import { DAY_MS } from '../lib/time.ts';

/** Only this many of the newest reviews are searched, so a cycle costs the same after years. */
const SEARCHED_TRADES = 60;
const MAX_LESSONS = 3;
const MAX_LESSON_CHARS = 240;

/** Reviewed trades from other journals, oldest first. They give lessons, and count as trades nowhere else. */
const IMPORTED_LESSONS: StateKey<ReviewedTrade[]> = 'imported_lessons';

/** The bot's own trades displace the imported ones as they come. */
function searchedTrades(journal: Journal): ReviewedTrade[] {
  const own = journal.store(EvidenceStore).reviewedTrades(SEARCHED_TRADES);
  if (own.length === SEARCHED_TRADES) return own;
  return [...(journal.state.get(IMPORTED_LESSONS) ?? []), ...own].slice(-SEARCHED_TRADES);
}

/** Copies the lessons that `source` would search, and returns how many trades they come from. */
export function importLessons(source: Journal, target: Journal, now: number): number {
  const trades = searchedTrades(source).filter(({ closedAt }) => closedAt <= now);
  const all = [...(target.state.get(IMPORTED_LESSONS) ?? []), ...trades].sort((a, b) => a.closedAt - b.closedAt);
  const distinct = all.filter(({ closedAt }, index) => closedAt !== all[index + 1]?.closedAt);
  target.state.set(IMPORTED_LESSONS, distinct.slice(-SEARCHED_TRADES));
  return trades.length;
}

/** Lessons from the trades whose entry looked most like now, nearest first, in at most `maxChars` together. */
export function relevantLessons(journal: Journal, input: DecisionInput, maxChars: number): string[] {
  const ranked = searchedTrades(journal)
    .filter(({ closedAt }) => closedAt <= input.time)
    .map((trade) => ({ trade, distance: distance(trade, input) }))
    .sort((a, b) => a.distance - b.distance);

  const lines = new Map<string, string>();
  let room = maxChars;
  for (const { trade } of ranked) {
    const lesson = truncate(oneLine(trade.lesson), MAX_LESSON_CHARS);
    const line = `After a ${trade.side} ${trade.outcome}: ${lesson}`;
    if (lesson === '' || lines.has(lesson) || line.length > room) continue;
    lines.set(lesson, line);
    room -= line.length;
    if (lines.size === MAX_LESSONS) break;
  }
  return [...lines.values()];
}

/**
 * Measures how unlike the present a trade's entry was. Each term is about 1 for a clear difference. Among similar
 * trades, mistakes on the side now in question rank first.
 */
function distance({ entry, side, closedAt, mistake_type }: ReviewedTrade, now: DecisionInput): number {
  const sideInPlay = now.position?.side ?? (emaGapPct(now.snapshot) >= 0 ? 'long' : 'short');
  const age = (now.time - closedAt) / (90 * DAY_MS);
  const unlikeness = entry ? snapshotDistance(entry.snapshot, now.snapshot) : 4;
  return unlikeness + age + (side === sideInPlay ? 0 : 2) + (mistake_type === 'none' ? 1 : 0);
}

function snapshotDistance(a: Snapshot, b: Snapshot): number {
  const volatility = a.volatility.atr_pct + b.volatility.atr_pct || 1;
  return (
    Math.abs(a.momentum.rsi14 - b.momentum.rsi14) / 20 +
    Math.abs(bollPosition(a) - bollPosition(b)) * 2 +
    Math.abs(emaGapPct(a) - emaGapPct(b)) / volatility +
    (Math.abs(a.volatility.atr_pct - b.volatility.atr_pct) * 3) / volatility
  );
}
