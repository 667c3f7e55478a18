import { InputError } from '../../lib/errors.ts';
import { impossibility, type Series } from '../../perceive/series.ts';
import type { Row } from './rows.ts';
import type { Sheet } from './sheet.ts';
import { stepOf } from './step.ts';
import { readTable } from './table.ts';
import { RowFault } from './text.ts';

const PRICES = ['open', 'high', 'low', 'close'] as const;
const VOLUME = PRICES.length;

/** `stepMs` is used only for a file of one row, which cannot show its own. */
export function readCandles(path: string, stepMs?: number): Series {
  const table = readTable(path, {
    required: ['time', ...PRICES],
    optional: ['volume', 'confirm'],
    numbers: [...PRICES, 'volume'],
    accept,
  });
  const step = table.time.length > 1 ? stepOf(table) : stepMs;
  if (step === undefined) throw new InputError(`${path} has only one candle, so its timeframe cannot be told.`);
  return { stepMs: step, time: table.time, ...table.columns };
}

function accept({ time, numbers, cells }: Row, { index }: Sheet): boolean {
  // OKX lists the candle that is still forming, and marks it so.
  if (index.confirm !== undefined && cells[index.confirm] === '0') return false;
  numbers[VOLUME] ||= 0;
  const fault = impossibility({
    time,
    open: numbers[0] as number,
    high: numbers[1] as number,
    low: numbers[2] as number,
    close: numbers[3] as number,
    volume: numbers[VOLUME] as number,
  });
  if (fault === null) return true;

  const missing = PRICES.filter((_, field) => Number.isNaN(numbers[field]));
  // Yahoo and pandas keep a row without prices for a time when the market was closed.
  if (missing.length === PRICES.length) return false;
  if (missing.length > 0) throw new RowFault(`the ${missing[0]} is missing.`);
  throw new RowFault(`${fault} (${PRICES.map((name, field) => `${name} ${numbers[field]}`).join(', ')}).`);
}
