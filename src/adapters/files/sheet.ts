// Finds where a file's rows are and what their columns mean, whether it is CSV or JSON.
import { InputError } from '../../lib/errors.ts';
import { type Columns, columnsOf, fieldsNamed, impliedHeader, type Wanted } from './columns.ts';
import { Csv, type Visit } from './csv.ts';
import { isJson, readJsonRows } from './json.ts';
import type { DecimalMark } from './numbers.ts';
import { chunksOf, RowFault } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_LINES = 50;
const SAMPLE_ROWS = 5;

export interface Sheet extends Columns {
  path: string;
  /** What a row's number counts in messages. */
  unit: 'line' | 'row';
  /** The mark that this kind of file implies, for when no number in it proves one. */
  usualMark?: DecimalMark;
  /** Visits the rows below the header. It can be called again. */
  rows(visit: Visit): void;
}

export const faultAt = ({ path, unit }: Pick<Sheet, 'path' | 'unit'>, line: number, cause: string): InputError =>
  new InputError(`${path}, ${unit} ${line}: ${cause}`);

export function openSheet(path: string, wanted: Wanted): Sheet {
  const [head = ''] = chunksOf(path);
  if (head.trim() === '') throw new InputError(`${path} is empty.`);
  return isJson(path, head) ? jsonSheet(path, wanted) : csvSheet(path, head, wanted);
}

function jsonSheet(path: string, wanted: Wanted): Sheet {
  const { header, count, cellsAt } = readJsonRows(path);
  const place = { path, unit: 'row' } as const;
  return {
    ...place,
    ...located(place, 1, () => columnsOf(header, [cellsAt(0)], wanted)),
    usualMark: '.',
    rows(visit) {
      for (let row = 0; row < count; row++) if (!visit(cellsAt(row), row + 1)) return;
    },
  };
}

function csvSheet(path: string, head: string, wanted: Wanted): Sheet {
  const lines = head.split('\n', HEADER_WITHIN_LINES + SAMPLE_ROWS);
  const place = { path, unit: 'line' } as const;
  const found = findHeader(lines, wanted);
  if (!found) {
    // A first line past the limit is the better explanation, and reading it says so.
    if (lines.length === 1) new Csv(',').read(path, () => false);
    const example = [...new Set(['time', ...wanted.required])].join(',');
    throw new InputError(`${path}: no header in the first ${HEADER_WITHIN_LINES} lines. Add one, such as ${example}.`);
  }

  const { csv, delimiter, header, line } = found;
  const below = lines.slice(line, line + SAMPLE_ROWS).map((text) => csv.cellsOf(text));
  // MetaTrader, known by its <OPEN>, writes a point in every locale.
  const impliesPoint = delimiter === ',' || header.length === 1 || header.includes('<OPEN>');
  return {
    ...place,
    ...located(place, line, () => columnsOf(header, below, wanted)),
    usualMark: impliesPoint ? '.' : undefined,
    rows: (visit) => csv.read(path, (cells, at) => at <= line || visit(cells, at)),
  };
}

interface Header {
  csv: Csv;
  delimiter: string;
  header: string[];
  /** The last line before the rows. */
  line: number;
}

/** The first line that names every required column under some delimiter, or else the line that names most. */
function findHeader(lines: string[], wanted: Wanted): Header | undefined {
  const dialects = DELIMITERS.map((delimiter) => ({ delimiter, csv: new Csv(delimiter) }));
  let best: Header | undefined;
  let mostNamed = 0;
  for (const [above, text] of lines.slice(0, HEADER_WITHIN_LINES).entries()) {
    const present = dialects.filter(({ delimiter }) => text.includes(delimiter));
    // Under a header of one column, a comma belongs to the number.
    for (const dialect of present.length > 0 ? present : dialects.slice(-1)) {
      const cells = dialect.csv.cellsOf(text);
      const implied = mostNamed < 2 && wanted.required.includes('close') && impliedHeader(cells);
      if (implied) return { ...dialect, header: implied, line: above };

      const named = fieldsNamed(cells, wanted);
      if (named.length > mostNamed) [best, mostNamed] = [{ ...dialect, header: cells, line: above + 1 }, named.length];
      if (named.length > 1 && wanted.required.every((field) => named.includes(field))) {
        return { ...dialect, header: cells, line: above + 1 };
      }
    }
  }
  return best;
}

function located<T>(place: Pick<Sheet, 'path' | 'unit'>, line: number, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    throw error instanceof RowFault ? faultAt(place, line, error.message) : error;
  }
}
