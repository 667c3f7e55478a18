// Every kind of file is read through `readRows`, which turns cells into values and skips the notes around the data.
import type { ColumnName, WantedColumns } from './columns.ts';
import { DAY_ORDER, DECIMAL_MARK, readerFor } from './conventions.ts';
import { isBlank } from './numbers.ts';
import { errorAt, openSheet, type Sheet } from './sheet.ts';
import { quoted, RowError } from './text.ts';
import { datePart, isRoundedOff, TimeReader } from './times.ts';
import { zoneInHeader, zoneNamed } from './zones.ts';

/** Matches a comment line, but not a spreadsheet's "#####" or "#VALUE!", which marks a lost value. */
const COMMENT = /^#(?![#A-Z])|^#+ /;
const PERCENT = '%'.charCodeAt(0);
const TOTALS = /^(?:grand )?(?:totals?|sum|average)\b/i;

export interface ReadOptions {
  /** The zone of times that name none: an IANA name or an offset such as "+02:00". */
  timezone?: string;
  /** The reader adds a sentence here for each thing that it assumed or repaired. */
  notes?: string[];
}

/** Describes the columns that one kind of file has: candles, funding, news or prices. */
export interface FileKind<F extends ColumnName = ColumnName> extends WantedColumns {
  numbers: readonly F[];
  /** True if a number may be written with a percent sign. */
  percents?: boolean;
  /** True if a local time that occurs twice is to be read as the later one, whatever the order of the rows. */
  preferLater?: boolean;
}

export interface ParsedRow {
  sheet: Sheet;
  line: number;
  /** In a file without times, the line number stands in. */
  time: number;
  /** The time of day as the file wrote it, or NaN if it gave only a date. */
  clockMs: number;
  /** The kind's numbers in order, with NaN for a blank cell or a missing column. */
  numbers: Float64Array;
  text(field: ColumnName): string;
}

/** `take` may throw a `RowError`. It is given the same object each time, so that a large file makes little garbage. */
export function readRows(path: string, kind: FileKind, options: ReadOptions, take: (row: ParsedRow) => void): Sheet {
  const sheet = openSheet(path, kind);
  const { columns, header } = sheet;
  const numberColumns = kind.numbers.map((field) => columns[field]);
  const numberCells = (cells: string[]) => numberColumns.map((column) => cellAt(cells, column));
  const readNumber = readerFor(DECIMAL_MARK, sheet, numberCells);
  const times = columns.time === undefined ? undefined : timeReaderFor(sheet, kind, options);
  let cells: string[] = [];
  let footer: Error | undefined;
  const text = (field: ColumnName) => cellAt(cells, columns[field]);
  const row: ParsedRow = { sheet, line: 0, time: 0, clockMs: 0, numbers: new Float64Array(numberColumns.length), text };

  /** Empty rows, comments and repeated headers may stand anywhere. Other notes may stand only above or below the data. */
  const skipNote = (line: number): boolean => {
    const [first, second] = cells.filter((cell) => cell !== '');
    if (first === undefined || COMMENT.test(first) || cells.every((cell, at) => cell === header[at])) return true;
    const hasNumbers = /^\d/.test(first) || numberCells(cells).some((cell) => /^\W*\d/.test(cell));
    const secondHeader = row.line === 0 && numberColumns.length > 0;
    const isNote = TOTALS.test(first) || (header.length > 1 && !hasNumbers && (secondHeader || second === undefined));
    if (isNote && row.line > 0)
      footer ??= errorAt(sheet, line, `${quoted(first)} stands among the rows, but is not one.`);
    return isNote;
  };

  const convert = (line: number) => {
    row.time = times ? times.read(timeCell(sheet, cells)) : line;
    if ((!times || Number.isNaN(row.time)) && skipNote(line)) return;
    if (footer) throw footer;
    if (cells.length !== header.length) checkWidth(header, cells);
    if (Number.isNaN(row.time)) throw new RowError(whyNoTime(timeCell(sheet, cells)));
    for (let field = 0; field < numberColumns.length; field++) {
      const cell = cellAt(cells, numberColumns[field]);
      const value =
        cell === '' || (cell.charCodeAt(cell.length - 1) === PERCENT && !kind.percents) ? Number.NaN : readNumber(cell);
      if (!Number.isFinite(value) && !isBlank(cell)) {
        throw new RowError(`the ${kind.numbers[field]} ${quoted(cell)} is not a number.`);
      }
      row.numbers[field] = value;
    }
    row.line = line;
    row.clockMs = times?.clockMs ?? Number.NaN;
    // OKX lists the candle that is still forming, and marks it so.
    if (cellAt(cells, columns.confirm) !== '0') take(row);
  };

  sheet.rows((rowCells, line) => {
    cells = rowCells;
    try {
      convert(line);
      return true;
    } catch (error) {
      throw error instanceof RowError ? errorAt(sheet, line, error.message) : error;
    }
  });
  return sheet;
}

const cellAt = (cells: string[], column: number | undefined): string =>
  column === undefined ? '' : (cells[column] ?? '');

function timeCell({ columns }: Sheet, cells: string[]): string {
  const time = cellAt(cells, columns.time);
  return columns.date !== undefined && /^\d\d?:\d\d/.test(time) ? `${cells[columns.date]} ${time}` : time;
}

/** A zone in the cell comes first, then one in the header, then the caller's. Otherwise UTC is assumed, with a note. */
function timeReaderFor(sheet: Sheet, { preferLater }: FileKind, { timezone, notes }: ReadOptions): TimeReader {
  let noted = false;
  const assumeUtc = (localMs: number) => {
    if (!noted)
      notes?.push(`${sheet.path} names no time zone, so its times were read as UTC. --timezone sets another.`);
    noted = true;
    return localMs;
  };
  const named = (column?: number) => zoneInHeader(cellAt(sheet.header, column), timezone);
  const toUtc =
    named(sheet.columns.time) ?? named(sheet.columns.date) ?? (timezone ? zoneNamed(timezone, preferLater) : assumeUtc);
  const readDay = readerFor(DAY_ORDER, sheet, (cells) => [datePart(timeCell(sheet, cells))]);
  return new TimeReader(readDay, toUtc);
}

function checkWidth(header: string[], cells: string[]): void {
  const named = header.findLastIndex((name) => name !== '') + 1;
  const sizes = `the row has ${cells.length} of the header's ${named} cells`;
  if (cells.length < named) throw new RowError(`${sizes}. Complete it or remove it: the file may have been cut off.`);
  if (cells.slice(header.length).every((cell) => cell === '')) return;
  const advice = 'A cell that holds the separator needs quotes around it.';
  throw new RowError(`the row has ${cells.length} cells, but the header has ${named}. ${advice}`);
}

function whyNoTime(cell: string): string {
  if (cell === '') return 'the time is missing.';
  if (isRoundedOff(cell)) return `the time ${quoted(cell)} was rounded by a spreadsheet. Export all its digits.`;
  return `${quoted(cell)} is not a time. Write it like 2024-03-01T14:00:00Z, or as Unix time.`;
}
