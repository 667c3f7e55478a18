// Reads what happened during a trade from the journal, for its review. Nothing after the exit is read.
import type { Decision } from '../domain/decision.ts';
import type { Headline } from '../domain/news.ts';
import type { ReviewInput } from '../domain/review.ts';
import type { Journal } from '../journal/journal.ts';
import { floorTo } from '../lib/time.ts';

const MAX_STEPS = 12;
const MAX_HEADLINES = 8;

export interface TradeCourse {
  /** The closed candles of the trade, merged into at most `MAX_STEPS` steps. `time` is the end of a step. */
  path: { time: number; high: number; low: number; close: number }[];
  /** The last decision after the entry that had market data. If the analyst closed the trade, it is that decision. */
  last: Decision | null;
  /** Headlines that the analyst was shown during the trade and not at its entry, spread over the trade. */
  headlines: Headline[];
}

export function courseOf(journal: Journal, timeframeMs: number, { trade, entries }: ReviewInput): TradeCourse {
  const from = trade.decisionTime ?? floorTo(trade.openedAt, timeframeMs);
  const { time, high, low, close } = journal.candles.series(timeframeMs, from, trade.closedAt - timeframeMs + 1);
  const path: TradeCourse['path'] = [];
  const candlesPerStep = Math.ceil(time.length / MAX_STEPS);
  for (let start = 0; start < time.length; start += candlesPerStep) {
    const end = Math.min(start + candlesPerStep, time.length);
    path.push({
      time: (time[end - 1] as number) + timeframeMs,
      high: high.subarray(start, end).reduce((a, b) => Math.max(a, b)),
      low: low.subarray(start, end).reduce((a, b) => Math.min(a, b)),
      close: close[end - 1] as number,
    });
  }

  const decisions = [...path.map((step) => step.time), trade.closedAt].map((to) =>
    journal.decisions.lastWithInput(from, to),
  );
  const shownAt = (decision?: Decision | null) => decision?.input?.news.headlines ?? [];
  const byTitle = new Map(decisions.flatMap(shownAt).map((headline) => [headline.title, headline]));
  for (const { title } of shownAt(entries[0])) byTitle.delete(title);
  const fresh = [...byTitle.values()].sort((a, b) => b.time - a.time);
  const stride = Math.ceil(fresh.length / MAX_HEADLINES);
  return { path, last: decisions.at(-1) ?? null, headlines: fresh.filter((_, index) => index % stride === 0) };
}
