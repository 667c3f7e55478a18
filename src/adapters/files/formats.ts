// Settles how a file writes days and decimals before any row is converted. The first row is usually proof enough.
import type { DayOrder } from './dates.ts';
import { type DecimalMark, markShownBy } from './numbers.ts';
import { faultAt, type Sheet } from './sheet.ts';
import { quoted } from './text.ts';
import { orderShownBy } from './times.ts';

/** After this many rows without proof, a file that implies a decimal point is taken at its word. */
const PATIENCE_ROWS = 1000;

export interface Formats {
  order: DayOrder;
  mark: DecimalMark;
}

interface Doubt {
  cell: string;
  line: number;
}

export function timeCell({ index, date }: Sheet, cells: string[]): string {
  const time = cells[index.time ?? -1] ?? '';
  return date !== undefined && /^\d\d?:\d\d/.test(time) ? `${cells[date]} ${time}` : time;
}

export function settleFormats(sheet: Sheet, numberColumns: number[]): Formats {
  return {
    order: sheet.index.time === undefined ? 'unknown' : settleOrder(sheet),
    mark: numberColumns.length === 0 ? '.' : settleMark(sheet, numberColumns),
  };
}

function settleOrder(sheet: Sheet): DayOrder {
  let order: DayOrder | 'neither' | undefined;
  let doubt: Doubt | undefined;
  let clueless = 0;
  sheet.rows((cells, line) => {
    const cell = timeCell(sheet, cells);
    const shown = orderShownBy(cell);
    if (shown === 'either') doubt ??= { cell, line };
    else if (shown === null) clueless += /^\d\d?[-/.]/.test(cell) ? 0 : 1;
    else if (shown !== 'neither' || !doubt) order = shown;
    return order === undefined && clueless < PATIENCE_ROWS;
  });
  if (order === undefined && doubt) throw faultAt(sheet, doubt.line, ambiguousDate(doubt.cell));
  return order === 'day-first' || order === 'month-first' ? order : 'unknown';
}

export const ambiguousDate = (cell: string): string =>
  `${quoted(cell)} could be day-first or month-first, and the file does not show which. Write dates as YYYY-MM-DD.`;

function settleMark(sheet: Sheet, columns: number[]): DecimalMark {
  let mark: DecimalMark | undefined;
  let doubt: Doubt | undefined;
  let rows = 0;
  sheet.rows((cells, line) => {
    for (const column of columns) {
      const cell = cells[column] ?? '';
      const shown = markShownBy(cell);
      if (shown !== 'either') mark ??= shown ?? undefined;
      else if (!sheet.usualMark || cell.includes(',')) doubt ??= { cell, line };
    }
    const trusted = ++rows >= PATIENCE_ROWS && sheet.usualMark !== undefined && !doubt;
    return mark === undefined && !trusted;
  });
  if (mark !== undefined || !doubt) return mark ?? '.';
  const cause =
    `${quoted(doubt.cell)} could have decimals or a thousands separator, and no other number says which. ` +
    'Save the file with commas between cells, a decimal point and no thousands separators.';
  throw faultAt(sheet, doubt.line, cause);
}
