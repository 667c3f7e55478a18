import type { FundingRate } from '../../execute/broker.ts';
import { MINUTE_MS } from '../../lib/time.ts';
import { faultAt } from './sheet.ts';
import { readTable } from './table.ts';
import { RowFault } from './text.ts';

/** Venues cap a payment at a few percent. */
const MAX_RATE = 0.05;
/** The usual rate is 0.0001. A file where most are fifty times that holds percentages without their sign. */
const SUSPECT_RATE = 0.005;
const ENOUGH_TO_TELL = 20;
const ADVICE = 'Write rates as fractions (0.0001), or with a percent sign (0.01%).';

/** Rates are fractions of the position's value for each payment. */
export function readFunding(path: string): FundingRate[] {
  let bare = 0;
  let suspect = 0;
  const { sheet, time, lines, columns } = readTable(path, {
    required: ['time', 'rate'],
    optional: [],
    numbers: ['rate'],
    accept(row, { header, index: { rate: column = 0 } }) {
      const { numbers, cells } = row;
      // Binance stamps a payment a few milliseconds late, which would charge a position opened just after it.
      row.time = Math.round(row.time / MINUTE_MS) * MINUTE_MS;
      const signed = cells[column]?.includes('%');
      const headed = header[column]?.includes('%');
      const given = numbers[0] as number;
      const rate = headed && !signed ? Number((given / 100).toPrecision(15)) : given;
      if (Number.isNaN(rate)) throw new RowFault('the rate is missing.');
      if (Math.abs(rate) > MAX_RATE) throw new RowFault(`a rate of ${rate} is above any venue's cap. ${ADVICE}`);
      if (!signed && !headed) {
        bare++;
        if (Math.abs(rate) >= SUSPECT_RATE) suspect++;
      }
      numbers[0] = rate;
      return true;
    },
  });
  if (bare >= ENOUGH_TO_TELL && suspect > bare / 2) {
    const row = columns.rate.findIndex((rate) => Math.abs(rate) >= SUSPECT_RATE);
    throw faultAt(
      sheet,
      lines[row] as number,
      `${columns.rate[row]}, like most rates here, looks like a percentage. ${ADVICE}`,
    );
  }
  return Array.from(columns.rate, (rate, row) => ({ time: time[row] as number, rate }));
}
