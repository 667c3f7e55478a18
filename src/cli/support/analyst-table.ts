import { money, signed } from '../../lib/format.ts';
import type { AnalystRow } from '../../report/views/analysts.ts';
import { table } from './output.ts';

const whole = (value: number | null, unit = '') => (value === null ? '-' : `${value.toFixed(0)}${unit}`);

function roleOf({ in_charge, promotion, promotable }: AnalystRow): string {
  if (in_charge) return 'in charge';
  if (promotion) return promotion === 'when_flat' ? 'next, when flat' : 'awaits approval';
  return promotable ? 'challenger' : 'baseline';
}

export function analystTable(rows: readonly AnalystRow[]): string[] {
  const header = [
    'analyst',
    'role',
    'days',
    'trades',
    'return',
    'model USD',
    'edge (95%)',
    'verdict',
    'right',
    'confidence',
  ];
  return table(
    header,
    rows.map((row) => {
      const { sharpe, low, high, verdict } = row.edge;
      return [
        row.name,
        roleOf(row),
        String(row.days),
        String(row.trades),
        `${signed(row.return_after_model_cost_pct)}%`,
        money(row.model_cost_usd),
        row.days === 0 ? '-' : `${signed(sharpe, 1)} (${signed(low, 1)} to ${signed(high, 1)})`,
        row.remembered ? 'dry run' : verdict.replace('_', ' '),
        whole(row.confidence.hit_rate_pct, '%'),
        whole(row.confidence.mean_confidence),
      ];
    }),
  );
}
