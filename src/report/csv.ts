import { oneLine } from '../lib/text.ts';

export type Cell = string | number | boolean | null | undefined;

/** Spreadsheets run a cell that starts with one of these, some after trimming it, some in their full-width forms too. */
const FORMULA = /^[\s\p{Cf}]*[=+\-@＝＋－＠]/u;
/** Where the list separator is a semicolon, a spreadsheet starts a new cell there, even inside our quotes. */
const FORMULA_AFTER_SEMICOLON = /;(?=[\s"]*[=+\-@])/g;

const PLAIN_NUMBER = new Intl.NumberFormat('en', {
  useGrouping: false,
  maximumSignificantDigits: 12,
  signDisplay: 'negative',
});

export const csvLine = (cells: readonly Cell[]): string => cells.map(csvCell).join(',');

function csvCell(cell: Cell): string {
  if (typeof cell === 'number') return PLAIN_NUMBER.format(cell);
  if (typeof cell !== 'string') return String(cell ?? '');
  const line = oneLine(cell).replace(FORMULA_AFTER_SEMICOLON, ";'");
  const text = FORMULA.test(line) ? `'${line}` : line;
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
