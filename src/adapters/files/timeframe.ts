import { DAY_MS, durationText, HOUR_MS } from '../../lib/time.ts';
import { errorAt } from './sheet.ts';
import type { NumberTable } from './table.ts';

/** With no more rows than this, the commonest gap may well be a hole in the data, so the shortest is taken. */
const FEW_ROWS = 20;
const MONTH_MS = 30 * DAY_MS;

/** Finds the length of a candle from two or more rows, and refuses a file that mixes lengths. Holes are normal. */
export function timeframeOf({ sheet, time, lines }: NumberTable): number {
  const gapBefore = (row: number) => calendarGap((time[row] as number) - (time[row - 1] as number));
  const fault = (row: number, cause: string) => errorAt(sheet, lines[row] as number, cause);
  const change = (row: number, fromMs: number, toMs: number) =>
    fault(row, `the candles change from ${durationText(fromMs)} to ${durationText(toMs)} here. Keep to one timeframe.`);

  const tally = new Map<number, { count: number; firstRow: number }>();
  for (let row = 1; row < time.length; row++) {
    const seen = tally.get(gapBefore(row));
    if (seen) seen.count++;
    else tally.set(gapBefore(row), { count: 1, firstRow: row });
  }
  const gaps = [...tally].sort(([a], [b]) => a - b);
  const [stepMs] = gaps.reduce((best, gap) => (time.length > FEW_ROWS && gap[1].count > best[1].count ? gap : best));
  if (stepMs === MONTH_MS)
    throw fault(1, 'these are monthly candles, which differ in length. Use weekly or shorter ones.');

  for (const [gapMs, { count, firstRow }] of gaps) {
    const clockChange = gapMs === stepMs - HOUR_MS && count <= 1 + (time.length * stepMs) / (180 * DAY_MS);
    if (gapMs >= stepMs || (clockChange && stepMs >= 2 * HOUR_MS)) continue;
    if (firstRow > 1 && count > 2 && gapBefore(firstRow + 1) === gapMs) throw change(firstRow - 1, stepMs, gapMs);
    const overlap = `this candle opens ${durationText(gapMs)} after the one on ${sheet.unit} ${lines[firstRow - 1]}`;
    throw fault(
      firstRow,
      `${overlap}, but the file's candles are ${durationText(stepMs)} long. Keep to one timeframe.`,
    );
  }

  // Longer candles show as a run of one longer gap, broken only by its multiples, such as weekends among days.
  for (let row = 1; row < time.length && gaps.length > 1; ) {
    const [start, gapMs] = [row - 1, gapBefore(row++)];
    let repeats = 1;
    for (; gapMs > stepMs && gapBefore(row) % gapMs === 0; row++) if (gapBefore(row) === gapMs) repeats++;
    // A thin market omits candles at random, so a run counts only if chance would hardly produce it.
    const dailyRows = stepMs < DAY_MS && gapMs >= DAY_MS && repeats >= 3;
    if (!dailyRows && (gapMs / stepMs) ** repeats < 1e9) continue;
    const atTop = time.subarray(0, start).every((_, above) => gapBefore(above + 1) > stepMs);
    if (repeats > 1) throw atTop ? change(row - 1, gapMs, stepMs) : change(start, stepMs, gapMs);
  }
  return stepMs;
}

/** A local day lasts 23 or 25 hours when the clocks change, and a month lasts 28 to 31 days. */
function calendarGap(gapMs: number): number {
  const days = Math.round(gapMs / DAY_MS);
  const offMs = Math.abs(gapMs - days * DAY_MS);
  if (days === 0 || (offMs !== 0 && offMs !== HOUR_MS)) return gapMs;
  return days >= 28 && days <= 31 ? MONTH_MS : days * DAY_MS;
}
