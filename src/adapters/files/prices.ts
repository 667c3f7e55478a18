import { readTable } from './table.ts';
import { RowFault } from './text.ts';

/** Closing prices, oldest first. A file without times is taken in its own order. */
export function readPrices(path: string): Float64Array {
  return readTable(path, {
    required: ['close'],
    optional: ['time'],
    numbers: ['close'],
    accept({ numbers: [close = Number.NaN] }) {
      if (Number.isNaN(close)) throw new RowFault('the close is missing.');
      if (close <= 0) throw new RowFault(`the price ${close} is at or below zero.`);
      return true;
    },
  }).columns.close;
}
