import { isHistory } from '../../domain/modes.ts';
import type { Setup } from '../../domain/setup.ts';
import { CallStore } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { edgeReport } from '../../learn/edge/report.ts';
import { frozenLine } from '../../learn/frozen.ts';
import { DAY_MS, iso } from '../../lib/time.ts';
import { GUARD_PATIENCE_MS } from '../views/health.ts';
import { statusOf } from '../views/status.ts';
import { caveatsOf } from './caveats.ts';
import { checklistOf } from './checklist.ts';
import { curveOf } from './curve.ts';
import { learningOf } from './learning.ts';
import { sharpeMargin } from './result.ts';
import { signalFigures } from './signals.ts';
import { summaryOf } from './summary.ts';
import { leadOverFrozen, verdictOf } from './verdict.ts';

/** What `report --json` prints, and what the page shows. The page only formats it. */
export type Figures = ReturnType<typeof computeFigures>['figures'];

/** Computes every figure of the report, and the equity curve, from a journal. */
export function computeFigures(journal: Journal, setup: Setup, now: number) {
  const store = journal.store(ReportStore);
  const summary = summaryOf(journal, setup);
  const status = statusOf(journal, setup, now);
  const closes = journal.equity.all();
  const frozen = frozenLine(journal, setup);
  const curve = curveOf({ capital: setup.capital, closes, frozen: frozen.points, modelCosts: store.modelCosts() });
  const frozenReturnPct = curve.at(-1)?.frozenPct ?? null;
  const learning = learningOf(journal, setup);
  const entries = store.entries();
  const calls = modelCalls(journal);
  const caveats = caveatsOf(journal, summary);
  // The account's drawdown covers every price seen but omits model cost. The curve includes that cost, so take the
  // deeper.
  const deepestPct = Math.max(summary.max_drawdown_pct, ...curve.map(({ drawdownPct }) => drawdownPct));

  const figures = {
    generated_at: iso(now),
    verdict: verdictOf(summary, learning.parameter_changes, leadOverFrozen(summary, curve, frozen.trippedAt), caveats),
    caveats,
    running: !isHistory(setup.mode) && now - Date.parse(status.last_guard_at ?? '') <= GUARD_PATIENCE_MS,
    status,
    limits: status.limits,
    summary: {
      ...summary,
      max_drawdown_after_model_cost_pct: deepestPct,
      sharpe_margin: sharpeMargin(summary),
      win_rate_pct: summary.trades > 0 ? (100 * summary.wins) / summary.trades : null,
      frozen_return_pct: frozenReturnPct,
      frozen_tripped_at: frozen.trippedAt === null ? null : iso(frozen.trippedAt),
      entries_without_news_pct: entries.total > 0 ? (100 * entries.withoutNews) / entries.total : null,
      model_calls: calls.calls,
      failed_model_calls: calls.failed,
    },
    learning,
    edge: edgeReport(journal, setup),
    mistakes: store.mistakes(),
    signals: signalFigures(store.calls(setup.analyst, setup.timeframeMs), closes, setup.timeframeMs),
    checklist: checklistOf({
      summary,
      deepestPct,
      daysDecided: store.decidedMs(setup.analyst) / DAY_MS,
      calls,
      learning,
    }),
  };
  return { figures, curve };
}

/** Counts model calls and failures. A call that a spent budget or an outage prevented counts as a failed one. */
function modelCalls(journal: Journal): { calls: number; failed: number } {
  const { calls, failed } = journal.store(CallStore).counts();
  const unsent = journal
    .store(ReportStore)
    .unanswered()
    .filter(({ cause }) => cause === 'budget' || cause === 'analyst_failed')
    .reduce((sum, { unsent }) => sum + unsent, 0);
  return { calls: calls + unsent, failed: failed + unsent };
}
