// Reads a file of funding rates.
import type { FundingRate } from '../../domain/broker.ts';
import { MINUTE_MS } from '../../lib/time.ts';
import type { ParsedRow, ReadOptions } from './rows.ts';
import { errorAt } from './sheet.ts';
import { readTable } from './table.ts';
import { RowError } from './text.ts';

/** Venues cap a payment at a few percent. */
const MAX_RATE = 0.05;
/** The usual rate is 0.0001. A file where most are fifty times that holds percentages without their sign. */
const SUSPECT_RATE = 0.005;
const ENOUGH_TO_TELL = 20;
const ADVICE = 'Write rates as fractions (0.0001), or with a percent sign (0.01%).';
const KIND = { required: ['time', 'rate'], optional: [], numbers: ['rate'], percents: true } as const;

/** Rates are fractions of the position's value for each payment. */
export function readFunding(path: string, options: ReadOptions = {}): FundingRate[] {
  const suspects: { line: number; rate: number }[] = [];
  const accept = (row: ParsedRow) => {
    // Binance stamps a payment a few milliseconds late, which would charge a position opened just after it.
    row.time = Math.round(row.time / MINUTE_MS) * MINUTE_MS;
    const signInCell = row.text('rate').includes('%');
    const signInHeader = row.sheet.header[row.sheet.columns.rate as number]?.includes('%');
    const given = row.numbers[0] as number;
    const rate = signInHeader && !signInCell ? Number((given / 100).toPrecision(15)) : given;
    if (Number.isNaN(rate)) throw new RowError('the rate is missing.');
    if (Math.abs(rate) > MAX_RATE) throw new RowError(`a rate of ${rate} is above any venue's cap. ${ADVICE}`);
    if (!signInCell && !signInHeader && Math.abs(rate) >= SUSPECT_RATE) suspects.push({ line: row.line, rate });
    row.numbers[0] = rate;
    return true;
  };
  const { sheet, time, columns } = readTable(path, { ...KIND, accept }, options);
  const [first] = suspects;
  if (first && time.length >= ENOUGH_TO_TELL && suspects.length > time.length / 2) {
    throw errorAt(sheet, first.line, `${first.rate}, like most rates here, looks like a percentage. ${ADVICE}`);
  }
  return Array.from(columns.rate, (rate, row) => ({ time: time[row] as number, rate }));
}
