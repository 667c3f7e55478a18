import { oneLine } from '../../lib/text.ts';

export type Cell = string | number | boolean | null | undefined;

/**
 * Spreadsheets run a cell that starts with one of these signs, some after trimming it, some in their full-width forms
 * too. Where the list separator is a semicolon, they start a new cell at each one, even inside our quotes.
 */
const FORMULA_START = /(?<=^|;)(?=[\s\p{Cf}"]*[=+\-@＝＋－＠])/gu;

const PLAIN_NUMBER = new Intl.NumberFormat('en', {
  useGrouping: false,
  maximumSignificantDigits: 12,
  signDisplay: 'negative',
});

/** Formats one CSV row so that a spreadsheet takes none of its text for a formula. */
export const csvLine = (cells: readonly Cell[]): string => cells.map(csvCell).join(',');

function csvCell(cell: Cell): string {
  if (typeof cell === 'number') return PLAIN_NUMBER.format(cell);
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = oneLine(cell).replace(FORMULA_START, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
