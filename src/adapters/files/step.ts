import { DAY_MS, durationText, HOUR_MS } from '../../lib/time.ts';
import type { Field } from './columns.ts';
import { faultAt } from './sheet.ts';
import type { Table } from './table.ts';

/** With fewer gaps than this, the commonest may well be a hole in the data, so the shortest is taken. */
const ENOUGH_GAPS = 20;

/** The length of a candle, from two or more rows. Longer gaps are normal; a shorter one means overlapping candles. */
export function stepOf({ sheet, time, lines }: Omit<Table<Field>, 'columns'>): number {
  const gaps = [...countGaps(time)].sort(([a], [b]) => a - b);
  const [stepMs] = gaps.reduce((best, gap) => (time.length > ENOUGH_GAPS && gap[1].count > best[1].count ? gap : best));
  if (isMonth(stepMs) && gaps.some(([gapMs]) => gapMs !== stepMs && isMonth(gapMs))) {
    const cause = 'these are monthly candles, which differ in length. Use weekly or shorter ones.';
    throw faultAt(sheet, lines[1] as number, cause);
  }

  for (const [gapMs, { count, firstRow }] of gaps) {
    const clockChange = gapMs === stepMs - HOUR_MS && count <= 1 + (time.length * stepMs) / (180 * DAY_MS);
    if (gapMs >= stepMs || (clockChange && stepMs >= 2 * HOUR_MS)) continue;
    const cause =
      `this candle opens ${durationText(gapMs)} after the one on ${sheet.unit} ${lines[firstRow - 1]}, ` +
      `but the file's candles are ${durationText(stepMs)} long. Keep to one timeframe.`;
    throw faultAt(sheet, lines[firstRow] as number, cause);
  }
  return stepMs;
}

const isMonth = (gapMs: number): boolean => gapMs >= 28 * DAY_MS && gapMs <= 31 * DAY_MS;

function countGaps(time: Float64Array): Map<number, { count: number; firstRow: number }> {
  const gaps = new Map<number, { count: number; firstRow: number }>();
  for (let row = 1; row < time.length; row++) {
    const gapMs = inWholeDays((time[row] as number) - (time[row - 1] as number));
    const seen = gaps.get(gapMs);
    if (seen) seen.count++;
    else gaps.set(gapMs, { count: 1, firstRow: row });
  }
  return gaps;
}

/** From one local midnight to the next is 23 or 25 hours when summer time begins or ends. */
function inWholeDays(gapMs: number): number {
  const daysMs = Math.round(gapMs / DAY_MS) * DAY_MS;
  return daysMs > 0 && Math.abs(gapMs - daysMs) === HOUR_MS ? daysMs : gapMs;
}
