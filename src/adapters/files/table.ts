// Timed numbers from a file, in columns: oldest first, and one row for each time.
import { InputError } from '../../lib/errors.ts';
import { iso } from '../../lib/time.ts';
import type { Field, Wanted } from './columns.ts';
import { MAX_LINES } from './csv.ts';
import { eachRow, type Row } from './rows.ts';
import { faultAt, openSheet, type Sheet } from './sheet.ts';
import { checkLines, MIB, sizeWithin, tooManyLines } from './text.ts';

const MAX_BYTES = 1024 * MIB;

export interface TableKind<F extends Field> extends Wanted {
  numbers: readonly F[];
  /** May amend the row's numbers, or throw a `RowFault`. False leaves the row out. */
  accept(row: Row, sheet: Sheet): boolean;
}

interface Stored {
  time: Float64Array;
  lines: Uint32Array;
  numbers: Float64Array[];
}

export interface Table<F extends Field> extends Omit<Stored, 'numbers'> {
  sheet: Sheet;
  columns: Record<F, Float64Array>;
}

export function readTable<F extends Field>(path: string, kind: TableKind<F>): Table<F> {
  // Room for the most rows that could fit. Pages that are never written take no memory, and nothing is ever copied.
  const capacity = mostRows(path, kind.numbers.length);
  const sheet = openSheet(path, kind);
  const time = new Float64Array(capacity);
  const lines = new Uint32Array(capacity);
  const numbers = kind.numbers.map(() => new Float64Array(capacity));

  let count = 0;
  eachRow(sheet, kind.numbers, (row) => {
    if (!kind.accept(row, sheet)) return;
    if (count === capacity) throw tooManyLines(path, MAX_LINES);
    time[count] = row.time;
    lines[count] = row.line;
    for (let field = 0; field < numbers.length; field++) {
      (numbers[field] as Float64Array)[count] = row.numbers[field] as number;
    }
    count++;
  });
  if (count === 0) throw new InputError(`${path} has a header but no rows.`);

  const stored = firstRows({ time, lines, numbers }, count);
  const table = isRising(stored.time) ? stored : withoutRepeats(sheet, sorted(stored));
  const columns = Object.fromEntries(kind.numbers.map((field, index) => [field, table.numbers[index]]));
  return { sheet, time: table.time, lines: table.lines, columns: columns as Table<F>['columns'] };
}

/** Each number takes a digit and a separator. Lines are counted only where size alone leaves the limit in doubt. */
function mostRows(path: string, numbersPerRow: number): number {
  const bySize = Math.ceil(sizeWithin(path, MAX_BYTES) / (2 * numbersPerRow));
  if (bySize > MAX_LINES) checkLines(path, MAX_LINES);
  return Math.min(bySize, MAX_LINES);
}

function firstRows({ time, lines, numbers }: Stored, count: number): Stored {
  return {
    time: time.subarray(0, count),
    lines: lines.subarray(0, count),
    numbers: numbers.map((column) => column.subarray(0, count)),
  };
}

function isRising(time: Float64Array): boolean {
  for (let row = 1; row < time.length; row++) if ((time[row] as number) <= (time[row - 1] as number)) return false;
  return true;
}

/** In place, one column at a time, to keep the peak of memory low. */
function sorted(stored: Stored): Stored {
  const { time, lines, numbers } = stored;
  const columns = [time, lines, ...numbers];
  if ((time[0] as number) > (time.at(-1) as number)) for (const column of columns) column.reverse();
  if (isRising(time)) return stored;

  const order = new Uint32Array(time.length).map((_, row) => row);
  order.sort((a, b) => (time[a] as number) - (time[b] as number));
  const spare = new Float64Array(time.length);
  for (const column of columns) {
    for (let row = 0; row < order.length; row++) spare[row] = column[order[row] as number] as number;
    column.set(spare);
  }
  return stored;
}

function withoutRepeats(sheet: Sheet, stored: Stored): Stored {
  const { time, lines, numbers } = stored;
  const columns = [time, lines, ...numbers];
  let last = 0;
  for (let row = 1; row < time.length; row++) {
    if (time[row] !== time[last]) {
      if (++last < row) for (const column of columns) column[last] = column[row] as number;
    } else if (numbers.some((column) => column[row] !== column[last])) {
      const pair = [lines[row] as number, lines[last] as number];
      const cause = `${sheet.unit} ${Math.min(...pair)} gives different values for the same time`;
      throw faultAt(sheet, Math.max(...pair), `${cause}, ${iso(time[row] as number)}. Keep one of the two.`);
    }
  }
  return firstRows(stored, last + 1);
}
