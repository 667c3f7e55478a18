import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import type { EdgeDay } from '../../journal/scorecards.ts';
import { edgeHistory } from '../../learn/edge/report.ts';
import { rosterOf } from '../../learn/roster.ts';
import type { CurvePoint } from '../figures/curve.ts';
import { computeFigures, type Figures } from '../figures/figures.ts';
import { type AnalystRow, analystCurves, analystsOf } from '../views/analysts.ts';
import { type DecisionView, decisionsOf } from '../views/decisions.ts';
import { type TradeDetails, tradeDetailsOf } from '../views/trade-details.ts';
import { type ChartCandles, chartCandles } from './candles.ts';
import { type Columnar, toColumns } from './columns.ts';

/** A row of the page's decision list. Its `reason` is null if it was dropped to keep the page small. */
export type ListedDecision = Omit<DecisionView, 'reason' | 'id' | 'price' | 'cost_usd'> & {
  reason: string | null;
  /** The confidence floor in force, which is unknown for a candle without usable market data. */
  floor: number | null;
  holding: boolean;
};

/** Everything that the browser is given. */
export interface PageData {
  figures: Figures;
  curve: Columnar<CurvePoint>;
  candles: ChartCandles;
  edge: Columnar<EdgeDay>;
  /** This is null while nobody challenges the analyst in charge. */
  analysts: (ReturnType<typeof analystCurves> & { records: AnalystRow[] }) | null;
  trades: TradeDetails[];
  decisions: Columnar<ListedDecision>;
  /** Notes that tell the reader which trades and decisions were dropped to keep the page small. */
  leftOut: { trades: string | null; decisions: string | null };
}

/** How many of the newest trades, decisions and decision reasons the page may hold. */
export interface PageLimits {
  trades: number;
  decisions: number;
  reasons: number;
}

/**
 * Reads the journal once, up to the limits in `most`. The returned `within` builds the page's data for any lower
 * limits.
 */
export function readPage(journal: Journal, setup: Setup, now: number, most: PageLimits) {
  const { figures, curve } = computeFigures(journal, setup, now);
  const candles = chartCandles(journal, setup.timeframeMs);
  const edge = toColumns(edgeHistory(journal, setup));
  const challenged = rosterOf(setup).length > 1;
  const analysts = challenged ? { ...analystCurves(journal, setup), records: analystsOf(journal, setup) } : null;
  const details = tradeDetailsOf(journal, most.trades);
  const views = decisionsOf(journal, most.decisions);
  const circumstances = journal.store(ReportStore).circumstances(Date.parse(views[0]?.time ?? '') || 0);

  const within = (limits: PageLimits): PageData => {
    const trades = details.slice(-limits.trades);
    const decisions = views.slice(-limits.decisions).map(({ id, price, cost_usd, ...view }, index, { length }) => {
      const keepsReason = view.executed || length - index <= limits.reasons;
      const { floor = null, holding } = circumstances.get(Date.parse(view.time)) ?? {};
      return { ...view, reason: keepsReason ? view.reason : null, floor, holding: holding === 1 };
    });
    const { summary } = figures;
    const cuts = [
      decisions.length < summary.decisions && `the newest ${decisions.length} of ${summary.decisions} decisions`,
      decisions.length > limits.reasons && `the reasons of the newest ${limits.reasons} and of those executed`,
    ];
    return {
      figures,
      curve: toColumns(curve),
      candles,
      edge,
      analysts,
      trades,
      decisions: toColumns(decisions),
      leftOut: {
        trades: leftOut('trades', [
          trades.length < summary.trades && `the newest ${trades.length} of ${summary.trades} trades`,
        ]),
        decisions: leftOut('decisions', cuts),
      },
    };
  };
  return { figures, within };
}

function leftOut(what: string, cuts: (string | false)[]): string | null {
  const kept = cuts.filter(Boolean).join(', with ');
  if (!kept) return null;
  return `To stay small, this page holds only ${kept}. The figures cover the whole journal. For the full list, run: looptrader export ${what}`;
}
