import { count, signed } from '../../lib/format.ts';
import { YEAR_DAYS } from '../../lib/time.ts';
import { ENOUGH_TRADES, type Summary } from '../summary.ts';

export interface Verdict {
  headline: string;
  working: string;
  learning: string;
}

/**
 * Half the width of a 95% interval around the yearly Sharpe ratio, taking daily returns as independent. It depends
 * almost only on how long the record is: ±6.8 after 30 days, ±2 after a year. Null under two days.
 */
export function sharpeMargin({ sharpe, days }: Pick<Summary, 'sharpe' | 'days'>): number | null {
  return days < 2 ? null : 1.96 * Math.sqrt((YEAR_DAYS + sharpe ** 2 / 2) / days);
}

export function verdictOf(summary: Summary, parameterChanges: number, frozenReturnPct: number | null): Verdict {
  const { trades, days, return_after_model_cost_pct: netPct } = summary;
  const span = days < 1 ? 'under a day' : count(Math.floor(days), 'day');
  const record = trades === 0 ? 'No trade has closed yet' : `${count(trades, 'closed trade')} in ${span}`;
  return {
    headline: headlineOf(summary),
    working:
      trades < ENOUGH_TRADES
        ? `${record}. With fewer than ${ENOUGH_TRADES} trades, any result is mostly luck.`
        : `${signed(netPct)}% after all costs, from ${record}.`,
    learning: learningOf(summary, parameterChanges, frozenReturnPct),
  };
}

function headlineOf(summary: Summary): string {
  const { trades, sharpe, return_after_model_cost_pct: netPct } = summary;
  if (trades < ENOUGH_TRADES) return 'Too few trades to tell';
  const margin = sharpeMargin(summary) ?? Number.POSITIVE_INFINITY;
  if (netPct > 0) return sharpe > margin ? 'In profit, by more than luck explains' : 'In profit, but it could be luck';
  return sharpe < -margin ? 'Losing, by more than luck explains' : 'Not making money';
}

function learningOf(summary: Summary, parameterChanges: number, frozenPct: number | null): string {
  if (summary.playbook_versions <= 1) return 'The playbook has not changed yet.';
  // Any gap to the frozen line would then be the replay's own error, and no fruit of learning.
  if (parameterChanges === 0) return "Only the playbook's rules have changed so far.";
  const changes = `The parameters have changed ${count(parameterChanges, 'time')}`;
  if (frozenPct === null) return `${changes}.`;
  const lead = summary.return_after_model_cost_pct - frozenPct;
  const standing =
    Math.abs(lead) < 0.05 ? 'level with' : `${Math.abs(lead).toFixed(1)} points ${lead > 0 ? 'ahead of' : 'behind'}`;
  return `${changes}, and the bot stands ${standing} the same signals under the first ones.`;
}
