// A sheet is a CSV or JSON file whose header has been found, so that its rows can be visited.
import { InputError } from '../../lib/errors.ts';
import { type ColumnPositions, columnsNamed, findColumns, impliedHeader, type WantedColumns } from './columns.ts';
import { type RowVisitor, readCsv, splitLine } from './csv.ts';
import { readJson } from './json.ts';
import { chunksOf, RowError } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_LINES = 50;
const HEAD_CHUNKS = 8;
const SAMPLE_ROWS = 5;

export interface Sheet {
  path: string;
  /** Messages count the lines of CSV and the rows of JSON. */
  unit: 'line' | 'row';
  header: string[];
  columns: ColumnPositions;
  /** True if this kind of file writes 1.234 with a decimal point, unless one of its numbers proves otherwise. */
  impliesPoint: boolean;
  /** Visits the rows below the header. It can be called again. */
  rows(visit: RowVisitor): void;
}

export const errorAt = ({ path, unit }: Pick<Sheet, 'path' | 'unit'>, line: number, cause: string): InputError =>
  new InputError(`${path}, ${unit} ${line}: ${cause}`);

export function openSheet(path: string, wanted: WantedColumns): Sheet {
  const head = chunksOf(path).take(HEAD_CHUNKS).toArray().join('');
  if (head.trim() === '') throw new InputError(`${path} is empty.`);
  const { headerLine, ...sheet } =
    /\.json$/i.test(path) || /^\s*(?:\[\s*[[{\]]|\{)/.test(head)
      ? { path, unit: 'row' as const, headerLine: 1, impliesPoint: true, ...readJson(path, wanted.required) }
      : openCsv(path, head, wanted);
  const sample: string[][] = [];
  sheet.rows((cells) => sample.push(cells) < SAMPLE_ROWS);
  try {
    return { ...sheet, columns: findColumns(sheet.header, sample, wanted) };
  } catch (error) {
    throw error instanceof RowError ? errorAt(sheet, headerLine, error.message) : error;
  }
}

function openCsv(path: string, head: string, wanted: WantedColumns) {
  const found = findHeader(head.split('\n', HEADER_WITHIN_LINES), wanted);
  if (!found) {
    // If the first line is past the length limit, reading it gives the better message.
    if (!head.includes('\n')) readCsv(path, ',', () => false);
    const example = [...new Set(['time', ...wanted.required])].join(',');
    throw new InputError(`${path}: no header in the first ${HEADER_WITHIN_LINES} lines. Add one, such as ${example}.`);
  }
  const { delimiter, header, headerLine } = found;
  // MetaTrader, known by its <OPEN>, writes a point in every locale.
  const impliesPoint = delimiter === ',' || header.length === 1 || header.includes('<OPEN>');
  const rows = (visit: RowVisitor) =>
    readCsv(path, delimiter, (cells, line) => line <= headerLine || visit(cells, line));
  return { path, unit: 'line' as const, header, headerLine, impliesPoint, rows };
}

/** Finds the first line that names every required column under some delimiter, or else the line that names most. */
function findHeader(lines: string[], { required, optional }: WantedColumns) {
  let best: { delimiter: string; header: string[]; headerLine: number } | undefined;
  let mostNamed = 0;
  for (const [linesAbove, text] of lines.entries()) {
    const present = DELIMITERS.filter((delimiter) => text.includes(delimiter));
    // Under a header of one column, a comma belongs to the number.
    for (const delimiter of present.length > 0 ? present : ['|']) {
      const cells = splitLine(text, delimiter);
      const implied = mostNamed < 2 && impliedHeader(cells, required);
      // The rows begin at the first line that starts with a number, even if a fault kept that line from matching.
      if (implied) return { delimiter, header: implied, headerLine: lines.findIndex((line) => /^[\s"]*\d/.test(line)) };

      const named = [...required, ...optional].filter((field) => columnsNamed(cells, field).length > 0);
      const candidate = { delimiter, header: cells, headerLine: linesAbove + 1 };
      if (named.length > 1 && required.every((field) => named.includes(field))) return candidate;
      if (named.length > mostNamed) [best, mostNamed] = [candidate, named.length];
    }
  }
  return best;
}
