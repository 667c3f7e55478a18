import type { Journal } from '../journal/journal.ts';
import type { Setup } from '../loop/setup.ts';
import { type ChartCandles, chartCandles } from './candles.ts';
import { type Columns, toColumns } from './columns.ts';
import { type DecisionView, decisionsOf } from './decisions.ts';
import type { CurvePoint } from './figures/curve.ts';
import { analyse, type Figures } from './figures/figures.ts';
import { type Story, storiesOf } from './stories.ts';

/** `reason` is null where it was left out. */
export type ListedDecision = Omit<DecisionView, 'reason' | 'id' | 'price' | 'cost_usd' | 'answered'> & {
  reason: string | null;
};

/** Everything that the browser is given. */
export interface PageData {
  figures: Figures;
  curve: Columns<CurvePoint>;
  candles: ChartCandles;
  trades: Story[];
  decisions: Columns<ListedDecision>;
  /** Sentences on what the journal holds and the page does not. */
  leftOut: { trades: string | null; decisions: string | null };
}

/** How many of the newest to keep. */
export interface Limits {
  trades: number;
  decisions: number;
  reasons: number;
}

/** Reads the journal once, up to `most`, and `within` then makes the page's data within any lower limits. */
export function readPage(journal: Journal, setup: Setup, now: number, most: Limits) {
  const { figures, curve } = analyse(journal, setup, now);
  const candles = chartCandles(journal, setup.timeframeMs);
  const stories = storiesOf(journal, most.trades);
  const views = decisionsOf(journal, most.decisions);

  const within = (limits: Limits): PageData => {
    const trades = stories.slice(-limits.trades);
    const decisions = views
      .slice(-limits.decisions)
      .map(({ id, price, cost_usd, answered, ...view }, index, { length }) => {
        const keepsReason = view.executed || length - index <= limits.reasons;
        return { ...view, reason: keepsReason ? view.reason : null };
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
  return `To stay small, this page holds only ${kept}. The figures cover all, and so does: looptrader export ${what}`;
}
