// Scores an analyst's recorded signals a day at a time, through the signal backtest. Each day is traded at the
// starting size, under the parameters that were in force when it began, so no day is judged with hindsight.
import { nextEstimate, nextSizeLevel, priorEstimate, tradingEdge } from '../../domain/edge.ts';
import { takerFee } from '../../domain/fills.ts';
import { knowledgeCutoff } from '../../domain/model-catalog.ts';
import { clampParams } from '../../domain/parameters.ts';
import type { Setup } from '../../domain/setup.ts';
import { type BacktestState, type BacktestTrade, SignalBacktest } from '../../domain/signal-backtest.ts';
import type { Journal } from '../../journal/journal.ts';
import { PlaybookStore } from '../../journal/playbook.ts';
import { type EdgeDay, type Scorecard, ScorecardStore } from '../../journal/scorecards.ts';
import { DAY_MS, floorTo } from '../../lib/time.ts';
import { trialSettings } from '../gate/measure.ts';
import type { RecordedDay, SignalHistory } from '../gate/signal-history.ts';

/** The backtest has a capital of its own, so that a change of the owner's does not disturb it. */
const CAPITAL = 10_000;

const blankScorecard = (from: number, remembered: boolean): Scorecard => ({
  from,
  until: from,
  remembered,
  estimate: priorEstimate(),
  level: 'initial',
  returnPct: 0,
  modelCostUsd: 0,
});

/**
 * Carries the stored scorecard of `setup.analyst` on to the midnight `until`, or through `maxDays` days if that comes
 * first. It returns the result with a row for each day that counted, and stores nothing.
 */
export function scoreDays(journal: Journal, setup: Setup, history: SignalHistory, until: number, maxDays = Infinity) {
  const cutoff = knowledgeCutoff(setup.analyst) ?? 0;
  let scorecard = journal.store(ScorecardStore).get(setup);
  if (!scorecard) {
    const from = floorTo(history.firstSignalTime(0) ?? until, DAY_MS);
    scorecard = blankScorecard(from, from < cutoff);
  }

  const days: EdgeDay[] = [];
  const end = Math.min(until, scorecard.until + maxDays * DAY_MS);
  while (scorecard.until < end) {
    // What a model may remember is no evidence, so the dry run is discarded at its training cutoff.
    if (scorecard.remembered && scorecard.until >= cutoff) scorecard = blankScorecard(scorecard.until, false);
    const backtest = scoringBacktest(journal, setup, scorecard.until, scorecard.backtest);
    if (!scoreDay(scorecard, history.recordedDay(scorecard.until), backtest, setup)) continue;
    const { sharpe, low, high } = tradingEdge(scorecard.estimate);
    days.push({ time: scorecard.until, sharpe, low, high, remembered: scorecard.remembered, size_ceiling_pct: null });
  }
  return { scorecard, days };
}

/** Returns the backtest that trades an analyst's signals on the day that begins at `dayStart`. */
export function scoringBacktest(journal: Journal, setup: Setup, dayStart: number, state?: BacktestState) {
  const bounds = setup.playbook.params;
  const params = clampParams(journal.store(PlaybookStore).paramsBefore(dayStart), bounds);
  const settings = { ...trialSettings(setup), capital: CAPITAL };
  return new SignalBacktest({ ...params, base_pos_pct: bounds.base_pos_pct.start }, settings, state);
}

/** Adds a day to the scorecard. Returns false if it did not count, since the analyst neither spoke nor held anything. */
function scoreDay(scorecard: Scorecard, day: RecordedDay, backtest: SignalBacktest, setup: Setup): boolean {
  const { state, trades, params } = backtest;
  const before = CAPITAL + state.breakers.profit;
  backtest.play(day);

  // Amounts are taken relative to a full-size position, so that earlier days stay comparable if the size is edited.
  const exposure = (params.base_pos_pct / 100) * setup.limits.leverage;
  const net = (CAPITAL + state.breakers.profit) / before - 1;
  const tradingCost = trades.reduce((sum, trade) => sum + costOf(trade, setup), 0) / before / exposure;
  const modelCost = day.modelCostUsd / setup.capital / exposure;
  const result = { gross: net / exposure + tradingCost, tradingCost, modelCost, trades: trades.length };
  const counts = net !== 0 || (day.answered && day.candles.time.length > 0);

  scorecard.until += DAY_MS;
  scorecard.estimate = nextEstimate(scorecard.estimate, counts ? result : null);
  scorecard.returnPct += net * 100;
  scorecard.modelCostUsd += day.modelCostUsd;
  scorecard.backtest = { ...state, dayEnds: state.dayEnds.slice(-1), equities: state.equities.slice(-1) };
  const level = nextSizeLevel(scorecard.level, tradingEdge(scorecard.estimate));
  scorecard.level = level === 'max' && scorecard.remembered ? 'start' : level;
  return counts;
}

/** The part of a trade's result that was certain beforehand: the fee and the slippage, on the way in and out. */
function costOf({ position, exitPrice }: BacktestTrade, { contract, slippagePct }: Setup): number {
  return takerFee(position.quantity, position.entryPrice + exitPrice, contract.takerFeePct + slippagePct);
}
