// The checks that a paper record should pass before it is trusted with real money.

import { isHistory } from '../../domain/modes.ts';
import { count, percent, signed } from '../../lib/format.ts';
import { DAY_MS } from '../../lib/time.ts';
import type { LearningFigures } from './learning.ts';
import { sharpeMargin } from './result.ts';
import { ENOUGH_TRADES, type Summary } from './summary.ts';

const MIN_DAYS = 30;
const MIN_SHARPE = 1;
const MAX_DRAWDOWN_PCT = 20;
const MAX_FAILED_CALLS_PCT = 5;
const STEADY_DAYS = 14;
const MAX_RECENT_CHANGES = 1;

const UNMEASURED = { passed: false, detail: 'Nothing to measure yet' };

export interface CheckLine {
  name: string;
  title: string;
  passed: boolean;
  detail: string;
}

export interface Checklist {
  passed: boolean;
  summary: string;
  lines: CheckLine[];
}

export interface ChecklistInput {
  summary: Summary;
  /** The deepest drawdown after all costs. */
  deepestPct: number;
  /** The time covered by the candles that the current analyst decided. Downtime does not count. */
  daysDecided: number;
  calls: { calls: number; failed: number };
  learning: Pick<LearningFigures, 'parameter_changes' | 'params'>;
}

export function checklistOf(input: ChecklistInput): Checklist {
  const lines = [days, trades, profit, sharpe, drawdown, steady, calls].map((check) => check(input));
  const passes = lines.filter(({ passed }) => passed).length;
  const passed = passes === lines.length;
  const advice = passed
    ? 'That is a minimum and no promise: start with money that you can afford to lose.'
    : 'Keep real money out until every line passes.';
  return { passed, summary: `${passes} of ${lines.length} passed. ${advice}`, lines };
}

function days({ summary: { mode }, daysDecided }: ChecklistInput): CheckLine {
  const line = { name: 'days', title: `${MIN_DAYS} days on the live market` };
  if (isHistory(mode)) {
    return { ...line, passed: false, detail: `A ${mode} is not paper time. Run the daemon in paper mode.` };
  }
  return { ...line, passed: daysDecided >= MIN_DAYS, detail: `${count(Math.floor(daysDecided), 'day')} of decisions` };
}

function trades({ summary }: ChecklistInput): CheckLine {
  const passed = summary.trades >= ENOUGH_TRADES;
  return { name: 'trades', title: `${ENOUGH_TRADES} closed trades`, passed, detail: count(summary.trades, 'trade') };
}

function profit({ summary }: ChecklistInput): CheckLine {
  const line = { name: 'profit', title: 'A profit after all costs' };
  if (summary.trades === 0) return { ...line, ...UNMEASURED };
  const netPct = summary.return_after_model_cost_pct;
  const detail = `${signed(netPct)}% after fees, funding and model cost`;
  return { ...line, passed: netPct > 0, detail };
}

function sharpe({ summary }: ChecklistInput): CheckLine {
  const line = { name: 'sharpe', title: `Sharpe ratio of at least ${MIN_SHARPE}` };
  const margin = sharpeMargin(summary);
  if (margin === null || summary.trades === 0) return { ...line, ...UNMEASURED };
  const [low, high] = [summary.sharpe - margin, summary.sharpe + margin];
  const detail = `${summary.sharpe.toFixed(2)}; the true figure may lie from ${low.toFixed(1)} to ${high.toFixed(1)} (95%)`;
  return { ...line, passed: summary.sharpe >= MIN_SHARPE, detail };
}

function drawdown({ summary, deepestPct }: ChecklistInput): CheckLine {
  const line = { name: 'drawdown', title: `Drawdown of at most ${MAX_DRAWDOWN_PCT}%` };
  if (summary.trades === 0) return { ...line, ...UNMEASURED };
  return { ...line, passed: deepestPct <= MAX_DRAWDOWN_PCT, detail: `${percent(deepestPct, 2)} at the deepest` };
}

function steady({ summary, learning }: ChecklistInput): CheckLine {
  const line = { name: 'playbook', title: 'A steady playbook' };
  if (summary.days < STEADY_DAYS) return { ...line, passed: false, detail: `It takes ${STEADY_DAYS} days to tell` };
  const within = (days: number) => (time: string | null) =>
    time !== null && Date.parse(summary.to ?? '') - Date.parse(time) <= days * DAY_MS;
  const recentChanges = learning.parameter_changes.filter(within(STEADY_DAYS)).length;
  const swinging = learning.params.filter(({ swung_at }) => within(MIN_DAYS)(swung_at)).map(({ name }) => name);
  const changes = `${count(recentChanges, 'change')} of parameters in the last ${STEADY_DAYS} days, of ${MAX_RECENT_CHANGES} allowed`;
  const detail = swinging.length > 0 ? `Swinging back and forth: ${swinging.join(', ')}` : changes;
  return { ...line, passed: recentChanges <= MAX_RECENT_CHANGES && swinging.length === 0, detail };
}

function calls({ summary, calls: { calls, failed } }: ChecklistInput): CheckLine {
  const line = { name: 'calls', title: `At most ${MAX_FAILED_CALLS_PCT}% of model calls failed` };
  if (summary.analyst === 'rules') return { ...line, passed: true, detail: 'The rules analyst calls no model' };
  if (calls === 0) return { ...line, passed: false, detail: 'No call yet' };
  const failedPct = (100 * failed) / calls;
  const detail = `${failed} of ${count(calls, 'call')} (${percent(failedPct)})`;
  return { ...line, passed: failedPct <= MAX_FAILED_CALLS_PCT, detail };
}
