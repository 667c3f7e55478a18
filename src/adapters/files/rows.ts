// Turns a sheet's rows into values, and tells data from the notes that people leave around it.
import type { Field } from './columns.ts';
import { ambiguousDate, settleFormats, timeCell } from './formats.ts';
import { type DecimalMark, isBlank, markShownBy, numberOf } from './numbers.ts';
import { faultAt, type Sheet } from './sheet.ts';
import { quoted, RowFault } from './text.ts';
import { isRoundedOff, isTime, orderShownBy, TimeReader } from './times.ts';

/** Not a spreadsheet's "#####" or "#VALUE!", which stand where a value was lost. */
const COMMENT = /^#(?![#A-Z])|^#+ /;
const TOTALS = /^(?:grand )?(?:totals?|sum|average)\b/i;

export interface Row {
  line: number;
  /** In a file without times, the line number stands in. */
  time: number;
  /** In the order asked for; NaN where a cell is blank or the file has no such column. */
  numbers: Float64Array;
  cells: string[];
}

/** `take` may throw a `RowFault`. It is given the same object each time, so a large file makes no garbage. */
export function eachRow(sheet: Sheet, numberFields: readonly Field[], take: (row: Row) => void): void {
  const columns = numberFields.map((field) => sheet.index[field] ?? -1);
  const present = columns.filter((column) => column >= 0);
  const { order, mark } = settleFormats(sheet, present);
  const times = new TimeReader(order, sheet.zoneMs);
  const timed = sheet.index.time !== undefined;
  const row: Row = { line: 0, time: 0, numbers: new Float64Array(columns.length), cells: [] };
  const margins = new Margins(sheet, present);

  const convert = (cells: string[], line: number) => {
    row.time = timed ? times.read(timeCell(sheet, cells)) : line;
    if ((!timed || Number.isNaN(row.time)) && margins.hold(cells, line)) return;
    margins.dataFound();
    if (cells.length !== sheet.header.length) checkWidth(sheet.header, cells);
    if (Number.isNaN(row.time)) throw new RowFault(whyNoTime(timeCell(sheet, cells)));
    for (let field = 0; field < columns.length; field++) {
      const column = columns[field] as number;
      const cell = column < 0 ? '' : (cells[column] ?? '');
      const misplacedPercent = cell.at(-1) === '%' && numberFields[field] !== 'rate';
      const value = misplacedPercent ? Number.NaN : numberOf(cell, mark);
      if (!Number.isFinite(value) && !isBlank(cell)) throw new RowFault(whyNoNumber(numberFields[field], cell, mark));
      row.numbers[field] = value;
    }
    row.line = line;
    row.cells = cells;
    take(row);
  };

  sheet.rows((cells, line) => {
    try {
      convert(cells, line);
      return true;
    } catch (error) {
      throw error instanceof RowFault ? faultAt(sheet, line, error.message) : error;
    }
  });
}

/** Empty rows, comments and repeated headers may stand anywhere; other notes only above or below all the data. */
class Margins {
  readonly #sheet: Sheet;
  readonly #numberColumns: number[];
  #started = false;
  #footer: { line: number; text: string } | undefined;

  constructor(sheet: Sheet, numberColumns: number[]) {
    this.#sheet = sheet;
    this.#numberColumns = numberColumns;
  }

  hold(cells: string[], line: number): boolean {
    const filled = cells.filter((cell) => cell !== '');
    const [first] = filled;
    const { header } = this.#sheet;
    if (first === undefined || COMMENT.test(first)) return true;
    if (cells.every((cell, column) => cell === header[column])) return true;

    const wordsOnly = this.#numberColumns.every((column) => !/^\W*\d/.test(cells[column] ?? ''));
    const secondHeader = !this.#started && this.#numberColumns.length > 0;
    const note = header.length > 1 && wordsOnly && !/^\d/.test(first) && (secondHeader || filled.length === 1);
    if (!note && !TOTALS.test(first)) return false;
    if (this.#started) this.#footer ??= { line, text: first };
    return true;
  }

  dataFound(): void {
    this.#started = true;
    if (!this.#footer) return;
    throw faultAt(
      this.#sheet,
      this.#footer.line,
      `${quoted(this.#footer.text)} stands among the rows, but is not one.`,
    );
  }
}

function checkWidth(header: string[], cells: string[]): void {
  const named = header.findLastIndex((name) => name !== '') + 1;
  const sizes = `the row has ${cells.length} of the header's ${named} cells`;
  if (cells.length < named) throw new RowFault(`${sizes}. Complete it or remove it: the file may have been cut off.`);
  if (cells.slice(header.length).some((cell) => cell !== '')) {
    const advice = 'A cell that holds the separator needs quotes around it.';
    throw new RowFault(`the row has ${cells.length} cells, but the header has ${named}. ${advice}`);
  }
}

function whyNoTime(cell: string): string {
  if (cell === '') return 'the time is missing.';
  if (orderShownBy(cell) === 'either') return ambiguousDate(cell);
  if (isTime(cell)) return `${quoted(cell)} orders day and month unlike the dates above it. Write dates as YYYY-MM-DD.`;
  if (isRoundedOff(cell))
    return `the time ${quoted(cell)} was rounded by a spreadsheet. Export it with all its digits.`;
  return `${quoted(cell)} is not a time. Write it like 2024-03-01T14:00:00Z, or as Unix time.`;
}

function whyNoNumber(field: Field | undefined, cell: string, mark: DecimalMark): string {
  const shown = markShownBy(cell);
  if (shown === null || shown === mark) return `the ${field} ${quoted(cell)} is not a number.`;
  return `the ${field} ${quoted(cell)} does not fit the other numbers, whose decimal mark is "${mark}".`;
}
