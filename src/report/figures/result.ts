// The verdict on the bot's result. The page also runs this, to keep it in step with the live price.
import { count, signed } from '../../lib/format.ts';
import { YEAR_DAYS } from '../../lib/time.ts';
import type { Summary } from './summary.ts';

type Result = Pick<Summary, 'trades' | 'days' | 'sharpe' | 'return_after_model_cost_pct'>;

/**
 * Half the width of a 95% interval around the yearly Sharpe ratio, taking daily returns as independent. It depends
 * almost only on how long the record is: ±6.8 after 30 days, ±2 after a year. Null under two days.
 */
export function sharpeMargin({ sharpe, days }: Pick<Summary, 'sharpe' | 'days'>): number | null {
  return days < 2 ? null : 1.96 * Math.sqrt((YEAR_DAYS + sharpe ** 2 / 2) / days);
}

export function recordText({ trades, days }: Result): string {
  const span = days < 1 ? 'under a day' : count(Math.floor(days), 'day');
  return trades === 0 ? 'No trade has closed yet' : `${count(trades, 'closed trade')} in ${span}`;
}

/** Judges a result that rests on enough trades. */
export function resultVerdict(result: Result): { headline: string; working: string } {
  const working = `${signed(result.return_after_model_cost_pct)}% after all costs, from ${recordText(result)}.`;
  return { headline: headlineOf(result), working };
}

function headlineOf(result: Result): string {
  const { sharpe, return_after_model_cost_pct: netPct } = result;
  const margin = sharpeMargin(result) ?? Number.POSITIVE_INFINITY;
  if (netPct > 0) return sharpe > margin ? 'In profit, by more than luck explains' : 'In profit, but it could be luck';
  return sharpe < -margin ? 'Losing, by more than luck explains' : 'Not making money';
}
