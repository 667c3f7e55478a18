// Reads a file of candles, checks each one and finds their timeframe.

import { candleError, type Series } from '../../domain/candles.ts';
import { InputError } from '../../lib/errors.ts';
import { MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { ParsedRow, ReadOptions } from './rows.ts';
import { readTable, reportRepairs } from './table.ts';
import { RowError } from './text.ts';
import { timeframeOf } from './timeframe.ts';

const PRICES = ['open', 'high', 'low', 'close'] as const;
/** Vendors that give a settlement price as the close put it outside the traded range, but by less than this share. */
const MAX_WIDENING = 0.05;

/** `stepMs` is used only for a file of one row, which cannot show its own timeframe. */
export function readCandles(path: string, options: ReadOptions & { stepMs?: number } = {}): Series {
  const widened: number[] = [];
  const accept = (row: ParsedRow) => checkCandle(row, widened);
  const table = readTable(
    path,
    { required: ['time', ...PRICES], optional: ['volume', 'confirm'], numbers: [...PRICES, 'volume'], accept },
    options,
  );
  reportRepairs(table, widened, 'the open or close lies outside the high and low', 'the range was widened', options);
  const { time, columns } = table;
  const stepMs = time.length > 1 ? timeframeOf(table) : options.stepMs;
  if (stepMs === undefined) throw new InputError(`${path} has only one candle, so its timeframe cannot be told.`);

  // A stamp such as 23:59:59 marks the candle's end. Reading it as the open would show a replay headlines from the
  // future.
  if (stepMs >= MINUTE_MS && time.every((stamp) => stamp % MINUTE_MS >= MINUTE_MS - SECOND_MS)) {
    time.set(time.map((stamp) => Math.ceil(stamp / MINUTE_MS) * MINUTE_MS - stepMs));
    options.notes?.push(`${path} gives the time at which each candle ends, so the times were moved to the opens.`);
  }
  return { stepMs, time, ...columns };
}

function checkCandle({ time, line, numbers }: ParsedRow, widened: number[]): boolean {
  numbers[4] ||= 0;
  const open = numbers[0] as number;
  const high = numbers[1] as number;
  const low = numbers[2] as number;
  const close = numbers[3] as number;
  const volume = numbers[4] as number;
  const fault = candleError({ time, open, high, low, close, volume });
  if (fault === null) return true;

  const missing = PRICES.filter((_, field) => Number.isNaN(numbers[field]));
  // Yahoo and pandas keep a row without prices for a time when the market was closed.
  if (missing.length === PRICES.length) return false;
  if (missing.length > 0) throw new RowError(`the ${missing[0]} is missing.`);

  const wider = { time, open, high: Math.max(high, open, close), low: Math.min(low, open, close), close, volume };
  const slight = high >= low && wider.high <= high * (1 + MAX_WIDENING) && wider.low >= low * (1 - MAX_WIDENING);
  if (!slight || candleError(wider))
    throw new RowError(`${fault} (open ${open}, high ${high}, low ${low}, close ${close}).`);
  numbers.set([wider.high, wider.low], 1);
  widened.push(line);
  return true;
}
