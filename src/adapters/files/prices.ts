import type { ParsedRow, ReadOptions } from './rows.ts';
import { readTable } from './table.ts';
import { RowError } from './text.ts';

const KIND = { required: ['close'], optional: ['time', 'confirm'], numbers: ['close'], accept } as const;

/** Reads closing prices, oldest first. A file without times is taken in its own order. */
export const readPrices = (path: string, options: ReadOptions = {}): Float64Array =>
  readTable(path, KIND, options).columns.close;

function accept({ numbers: [close = Number.NaN], text }: ParsedRow): boolean {
  // Yahoo keeps a row of nulls for a day when the market was closed.
  if (text('close') === 'null') return false;
  if (Number.isNaN(close)) throw new RowError('the close is missing.');
  if (close <= 0) throw new RowError(`the price ${close} is at or below zero.`);
  return true;
}
