// Streams the rows of a CSV file through Papa Parse, and keeps count of line numbers for error messages.
import Papa from 'papaparse';
import { InputError } from '../../lib/errors.ts';
import { chunksOf, countLines, isDigitAt, MIB } from './text.ts';

const MAX_COLUMNS = 1000;
const LONG_LINE = 'the line is longer than the limit of 1 MiB.';
const UNPAIRED_QUOTE =
  'a quoted cell is never closed, or text follows its closing quote. Write a quote inside a cell as "", ' +
  'or check whether the file was cut off.';

/** A visitor returns false to stop the reading. */
export type RowVisitor = (cells: string[], line: number) => boolean;

/** Splits one line, for a look at the top of a file before its delimiter is known. */
export const splitLine = (line: string, delimiter: string): string[] =>
  (Papa.parse<string[]>(line, { delimiter }).data[0] ?? []).map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));

/** Streams the rows, each with its cells trimmed and the line on which it starts. */
export function readCsv(path: string, delimiter: string, visit: RowVisitor): void {
  // Papa sees a quote only as a cell's first character, and people type a space after the delimiter.
  const paddedCell = new RegExp(`(?<=^|[${delimiter}\\n])[ \ufeff]*("[^"]*(?:""[^"]*)*"?)`, 'g');
  let line = 1;
  let text = '';
  const fault = (cause: string) => new InputError(`${path}, line ${line}: ${cause}`);

  const parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: false });

  for (const chunk of Iterator.concat(chunksOf(path), ['\n'])) {
    text += chunk;
    const hasQuotes = text.includes('"');
    if (hasQuotes && /[ \ufeff]"/.test(text)) text = text.replace(paddedCell, '$1');
    // The last row of a piece may be incomplete, so it is left for the next piece.
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, true);
    for (let row = 0; row < data.length; row++) {
      const cells = data[row] as string[];
      if (row === errors[0]?.row) throw fault(UNPAIRED_QUOTE);
      if (cells.length > MAX_COLUMNS) throw fault(`more than the limit of ${MAX_COLUMNS} columns.`);
      const start = line++;
      for (let column = 0; column < cells.length; column++) {
        const cell = cells[column] as string;
        if (hasQuotes) line += countLines(cell);
        if (cell !== '' && !(isDigitAt(cell, 0) && isDigitAt(cell, cell.length - 1))) cells[column] = cell.trim();
      }
      if (!visit(cells, start)) return;
    }
    text = text.slice(meta.cursor);
    if (text.length > MIB) break;
  }
  if (text !== '') throw fault(text.includes('\n') ? UNPAIRED_QUOTE : LONG_LINE);
}
