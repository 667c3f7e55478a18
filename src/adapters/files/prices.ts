import type { ReadOptions, Row } from './rows.ts';
import { readTable } from './table.ts';
import { RowFault } from './text.ts';

const KIND = { required: ['close'], optional: ['time', 'confirm'], numbers: ['close'], accept } as const;

/** Reads closing prices, oldest first. A file without times is taken in its own order. */
export const readPrices = (path: string, options: ReadOptions = {}): Float64Array =>
  readTable(path, KIND, options).columns.close;

function accept({ numbers: [close = Number.NaN], text }: Row): boolean {
  // Yahoo keeps a row of nulls for a day when the market was closed.
  if (text('close') === 'null') return false;
  if (Number.isNaN(close)) throw new RowFault('the close is missing.');
  if (close <= 0) throw new RowFault(`the price ${close} is at or below zero.`);
  return true;
}
