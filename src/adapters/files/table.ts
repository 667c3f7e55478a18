// A table holds a file's timed numbers in columns, oldest first, with one row for each time.
import { InputError } from '../../lib/errors.ts';
import { iso } from '../../lib/time.ts';
import type { ColumnName } from './columns.ts';
import { type FileKind, type ParsedRow, type ReadOptions, readRows } from './rows.ts';
import { errorAt, type Sheet } from './sheet.ts';
import { checkSize, MIB } from './text.ts';

const MAX_BYTES = 1024 * MIB;
const MAX_LINES = 10_000_000;
/** Two rows for one time count as one if their prices agree within this share, as where a vendor joins two sources. */
const REPEAT_TOLERANCE = 0.001;

export interface TableKind<F extends ColumnName> extends FileKind<F> {
  /** Checks a row, and may amend it or throw a `RowError`. Returning false leaves the row out. */
  accept(row: ParsedRow): boolean;
}

export interface NumberTable<F extends ColumnName = never> {
  sheet: Sheet;
  time: Float64Array;
  lines: Uint32Array;
  columns: Record<F, Float64Array>;
}

export function readTable<F extends ColumnName>(
  path: string,
  kind: TableKind<F>,
  options: ReadOptions,
): NumberTable<F> {
  // The columns have room for the most rows that could fit. Pages that are never written take no memory.
  const minLineBytes = 2 * kind.required.length;
  const capacity = Math.min(
    Math.ceil(checkSize(path, MAX_BYTES, MAX_LINES, minLineBytes) / minLineBytes),
    MAX_LINES + 1,
  );
  const time = new Float64Array(capacity);
  const lines = new Uint32Array(capacity);
  const numbers = kind.numbers.map(() => new Float64Array(capacity));
  let count = 0;
  let rising = true;
  const sheet = readRows(path, kind, options, (row) => {
    if (!kind.accept(row)) return;
    if (count === capacity) throw new InputError(`${path} has more than the limit of ${MAX_LINES / 1e6} million rows.`);
    rising &&= count === 0 || row.time > (time[count - 1] as number);
    time[count] = row.time;
    lines[count] = row.line;
    for (let field = 0; field < numbers.length; field++) {
      (numbers[field] as Float64Array)[count] = row.numbers[field] as number;
    }
    count++;
  });
  if (count === 0) throw new InputError(`${path} has a header but no rows.`);

  const firstRows = (length: number) => {
    const columns = Object.fromEntries(kind.numbers.map((field, at) => [field, numbers[at]?.subarray(0, length)]));
    return { sheet, time: time.subarray(0, length), lines: lines.subarray(0, length), columns } as NumberTable<F>;
  };
  if (rising) return firstRows(count);
  sort(firstRows(count));
  return firstRows(dropRepeats(firstRows(count), options));
}

/** Reports rows that were repaired. A file in which they are common has some other fault, and is refused. */
export function reportRepairs(
  { sheet, time }: NumberTable,
  lines: number[],
  what: string,
  repair: string,
  options: ReadOptions,
) {
  if (lines.length === 0) return;
  const first = lines.reduce((a, b) => Math.min(a, b));
  const rows = `${lines.length} ${lines.length === 1 ? 'row' : 'rows'}`;
  if (lines.length > Math.max(5, time.length / 4)) {
    throw errorAt(
      sheet,
      first,
      `${what}, in ${rows} of ${time.length}. That is too many to repair: check the columns.`,
    );
  }
  options.notes?.push(`${sheet.path}: ${what} in ${rows} (the first is ${sheet.unit} ${first}), so ${repair}.`);
}

/** Sorts in place, one column at a time, to keep the peak of memory low. */
function sort({ time, lines, columns }: NumberTable): void {
  const all = [time, lines, ...Object.values<Float64Array>(columns)];
  if ((time[0] as number) > (time.at(-1) as number)) for (const column of all) column.reverse();
  if (time.every((value, row) => row === 0 || value >= (time[row - 1] as number))) return;

  const order = Uint32Array.from(time.keys()).sort((a, b) => (time[a] as number) - (time[b] as number));
  const spare = new Float64Array(time.length);
  for (const column of all) {
    for (let row = 0; row < order.length; row++) spare[row] = column[order[row] as number] as number;
    column.set(spare);
  }
}

/** Keeps, for each time, the row that stands first in the file. Returns the number of rows left. */
function dropRepeats(table: NumberTable, options: ReadOptions): number {
  const { sheet, time, lines } = table;
  const fields = Object.entries<Float64Array>(table.columns);
  const all = [time, lines, ...fields.map(([, column]) => column)];
  const inexact: number[] = [];
  let last = 0;
  for (let row = 1; row < time.length; row++) {
    if (time[row] !== time[last]) last++;
    else {
      const [first, second] = [lines[row], lines[last]].sort((a = 0, b = 0) => a - b) as [number, number];
      for (const [field, column] of fields) {
        const [a, b] = [column[row], column[last]] as [number, number];
        if (field !== 'volume' && Math.abs(a - b) > Math.abs(a) * REPEAT_TOLERANCE) {
          const cause = `${sheet.unit} ${first} gives different values for the same time, ${iso(time[row] as number)}`;
          throw errorAt(sheet, second, `${cause}. Keep one of the two.`);
        }
      }
      if (fields.some(([, column]) => !Object.is(column[row], column[last]))) inexact.push(second);
      if (lines[last] === first) continue;
    }
    if (last < row) for (const column of all) column[last] = column[row] as number;
  }
  reportRepairs(table, inexact, 'a time is repeated with slightly different values', 'its first row was kept', options);
  return last + 1;
}
