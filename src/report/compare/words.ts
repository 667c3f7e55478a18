// The sentences and tables of a comparison, which the terminal and the page share.
import type { GivenSettings, Measured, VariantComparison } from '../../backtest/compare/compare.ts';
import type { SideBySide } from '../../backtest/compare/finished-runs.ts';
import { ENOUGH_TRADES } from '../../backtest/figures.ts';
import { count, percent, signed } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import { memoryText } from '../figures/caveats.ts';

export interface TextTable {
  header: string[];
  rows: string[][];
}

const day = (time: string): string => time.slice(0, 10);
export const gain = (pct: number): string => `${signed(pct)}%`;
export const valueText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export const settingsText = (settings: GivenSettings): string =>
  Object.entries(settings)
    .map(([key, value]) => `${key}=${valueText(value)}`)
    .join(' ');

/** The keys that take more than one value, each with its values in rising order, the longest list first. */
export function variedKeys({ runs }: VariantComparison): { key: string; values: string[] }[] {
  const order = (a: string, b: string) => Number(a) - Number(b) || a.localeCompare(b, 'en', { numeric: true });
  return Object.keys(runs[0]?.settings ?? {})
    .map((key) => ({ key, values: [...new Set(runs.map(({ settings }) => valueText(settings[key])))].sort(order) }))
    .filter(({ values }) => values.length > 1)
    .sort((a, b) => b.values.length - a.values.length);
}

export function variantTable(comparison: VariantComparison, limit: number): TextTable {
  const { runs, today, buy_and_hold: held } = comparison;
  const keys = variedKeys(comparison).map(({ key }) => key);
  const row = (name: string, run: Measured, settings?: GivenSettings) => [
    name,
    ...keys.map((key) => (settings ? valueText(settings[key]) : '')),
    ...[run.earlier, run.later].flatMap((part) => [gain(part.return_pct), part.sharpe.toFixed(2)]),
    gain(run.return_pct),
    percent(run.max_drawdown_pct),
    run === held ? '' : String(run.trades),
    run.drawdown_tripped_at ? day(run.drawdown_tripped_at) : '',
  ];
  const header = ['rank', ...keys, 'earlier', 'Sharpe', 'later', 'Sharpe', 'whole', 'drawdown', 'trades', 'stopped'];
  const rows = [
    ...runs.slice(0, limit).map((run) => row(String(run.rank), run, run.settings)),
    row('today', today),
    row('buy and hold', held),
  ];
  const width = rows.some((cells) => cells.at(-1)) ? header.length : -1;
  return { header: header.slice(0, width), rows: rows.map((cells) => cells.slice(0, width)) };
}

/** `shown` is the number of rows that the table beside this text has room for. */
export function variantsText(comparison: VariantComparison, shown: number) {
  const { runs, today, variants, from, split_at: splitAt, to, analyst } = comparison;
  const best = runs[0] as VariantComparison['runs'][number];
  const stopped = runs.filter((run) => run.drawdown_tripped_at !== null && run.drawdown_tripped_at < splitAt).length;
  const trippedAt = today.drawdown_tripped_at;
  const todayStopped = trippedAt ? `, which the drawdown breaker stopped on ${day(trippedAt)}` : '';
  const name = settingsText(best.settings);
  return {
    method:
      `${count(variants, 'variant')}, ranked by Sharpe ratio on the earlier part, ${day(from)} to ${day(splitAt)}. ` +
      `The later part, to ${day(to)}, played no role in the ranking.` +
      (variants > shown ? ` The table shows the first ${shown}.` : ''),
    verdict: verdictOf(comparison, best),
    findings: [
      name !== '' &&
        (best.earlier.sharpe > today.earlier.sharpe
          ? `The first row, ${name}, made ${gain(best.later.return_pct)} in the later part, against ` +
            `${gain(today.later.return_pct)} for today's settings${todayStopped}.`
          : "No row has a higher Sharpe ratio than today's settings in the earlier part, so the ranking suggests no change."),
      name !== '' &&
        comparison.luck.verdict === 'real' &&
        "The verdict is on the signals' timing. It does not show that the first row is better than the others or today's.",
      stopped > 0 &&
        `The drawdown breaker stopped ${stopped} of ${count(variants, 'variant')} before the later part. ` +
          '--set max_drawdown_pct=100 lets them trade on.',
      best.model_memory !== null && best.model_memory.before.days > 0 && memoryText(analyst, best.model_memory),
    ]
      .filter((sentence) => sentence !== false)
      .map(oneLine),
  };
}

function verdictOf({ luck, variants }: VariantComparison, { sharpe, trades, model_memory: memory }: Measured): string {
  const subject = variants === 1 ? 'this variant' : 'the first row';
  if (luck.verdict === 'too_few') {
    return `Too few trades to tell: ${subject} has ${trades}, and skill cannot be told from luck with under ${ENOUGH_TRADES}.`;
  }
  const figures =
    `${subject} has a Sharpe ratio of ${sharpe.toFixed(2)} over the whole period; with the signals shifted in time, ` +
    `${variants === 1 ? 'it' : `the best of ${variants}`} typically has ${luck.median_best_sharpe.toFixed(2)}, and did ` +
    `as well in ${luck.shifts_as_good} of ${luck.shifts} shifts.`;
  if (luck.verdict === 'luck') return `This could be luck: ${figures}`;
  if (luck.verdict === 'loses') return `The timing beats chance, but it makes no money: ${figures}`;
  const doubt = memory && memory.before.days > 0 ? ", though it may be the model's memory" : '';
  return `This looks real, not luck${doubt}: ${figures}`;
}

export function sharedDatesText({ from, to, runs }: SideBySide): string[] {
  const mixed = new Set(runs.map(({ symbol }) => symbol)).size > 1;
  return [
    `The runs share ${day(from)} to ${day(to)}. Returns are after fees, funding and the model's cost.`,
    ...(mixed ? [oneLine(`They trade different symbols, and buy-and-hold is of ${runs[0]?.symbol}.`)] : []),
  ];
}

export function monthTable({ runs, buy_and_hold: held }: SideBySide): TextTable {
  const columns = [...runs, held];
  const row = (name: string, cell: (run: (typeof columns)[number]) => string) => [name, ...columns.map(cell)];
  return {
    header: ['month', ...runs.map(({ file }) => oneLine(file)), 'buy and hold'],
    rows: [
      ...held.months.map(({ month }, index) => row(month, ({ months }) => gain(months[index]?.return_pct ?? 0))),
      row('return', (run) => gain(run.return_pct)),
      row('drawdown', (run) => percent(run.max_drawdown_pct)),
      row('Sharpe', (run) => run.sharpe.toFixed(2)),
      row('trades', (run) => (run === held ? '' : String(run.trades))),
    ],
  };
}
