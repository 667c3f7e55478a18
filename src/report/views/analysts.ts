// The analysts side by side, for the `analysts` command, the chat and the page.
import { netEdge } from '../../domain/edge.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { confidenceReport, currentScorecard, edgeHistory } from '../../learn/edge/report.ts';
import { rosterOf, standingOf } from '../../learn/roster.ts';

export type AnalystRow = ReturnType<typeof analystsOf>[number];

/** Every analyst is measured alike, by the backtest of its signals at the starting size. The one in charge comes first. */
export function analystsOf(journal: Journal, setup: Setup) {
  const { inCharge, next } = standingOf(journal, setup);
  const waitsFor = next?.state === 'awaiting_approval' ? ('awaiting_approval' as const) : ('when_flat' as const);
  const rows = rosterOf(setup).map(({ name, analyst, promotable }) => {
    const own = { ...setup, analyst };
    const { estimate, returnPct, modelCostUsd, remembered } = currentScorecard(journal, own);
    const { days, trades, ...edge } = netEdge(estimate);
    return {
      name,
      analyst,
      in_charge: analyst === inCharge,
      promotable,
      promotion: next?.analyst === analyst ? waitsFor : null,
      days,
      trades,
      return_after_model_cost_pct: returnPct - (100 * modelCostUsd) / setup.capital,
      model_cost_usd: modelCostUsd,
      edge,
      remembered: remembered && days > 0,
      confidence: confidenceReport(journal, own),
    };
  });
  return rows.sort((a, b) => Number(b.in_charge) - Number(a.in_charge));
}

/** Each analyst's estimated edge by day, and the times at which another one took charge. */
export function analystCurves(journal: Journal, setup: Setup) {
  const { inCharge, promotions } = standingOf(journal, setup);
  return {
    analysts: rosterOf(setup).map(({ name, analyst }) => ({
      name,
      in_charge: analyst === inCharge,
      days: edgeHistory(journal, { ...setup, analyst }),
    })),
    promotions: promotions.map(({ time, name, replaced }) => ({ time, name, replaced })),
  };
}
