// Works out a file's order of day and month and its decimal mark. The first unambiguous cell settles each for the whole
// file.
import { type DecimalMark, numberOf } from './numbers.ts';
import type { Sheet } from './sheet.ts';
import { quoted, RowError } from './text.ts';
import { type DayOrder, dayOf } from './times.ts';

/** Where a choice may be assumed, the search for proof gives up after this many lines. */
const SEARCH_LINES = 1000;

interface Convention<T> {
  choices: [T, T];
  parse(cell: string, choice: T): number;
  /** Gives the choice to take for this cell if the file proves none. */
  assume?(cell: string, sheet: Sheet): T | undefined;
  ambiguous: string;
  inconsistent(choice: T): string;
}

export const DAY_ORDER: Convention<DayOrder> = {
  choices: ['day-first', 'month-first'],
  parse: dayOf,
  ambiguous: 'could be day-first or month-first, and the file does not show which. Write dates as YYYY-MM-DD.',
  inconsistent: (order) => `is not ${order}, unlike the dates above it. Write dates as YYYY-MM-DD.`,
};

export const DECIMAL_MARK: Convention<DecimalMark> = {
  choices: ['.', ','],
  parse: numberOf,
  assume: (cell, sheet) => (sheet.impliesPoint && !cell.includes(',') ? '.' : undefined),
  ambiguous:
    'could have decimals or a thousands separator, and no other number says which. ' +
    'Save the file with commas between cells, a decimal point and no thousands separators.',
  inconsistent: (mark) => `does not fit the other numbers, whose decimal mark is "${mark}".`,
};

/** Returns a reader for the cells that `pick` takes from a row. At an ambiguous cell it searches the file for proof. */
export function readerFor<T>(convention: Convention<T>, sheet: Sheet, pick: (cells: string[]) => string[]) {
  const { choices, parse } = convention;
  let chosen: T | undefined;
  const provenBy = (cell: string) => {
    const possible = choices.filter((choice) => !Number.isNaN(parse(cell, choice)));
    return possible.length === 1 ? possible[0] : undefined;
  };
  const search = (assumed: T | undefined) => {
    let proven: T | undefined;
    sheet.rows((cells, line) => {
      for (const cell of pick(cells)) proven ??= provenBy(cell);
      return proven === undefined && (assumed === undefined || line < SEARCH_LINES);
    });
    return proven ?? assumed;
  };

  return (cell: string): number => {
    if (chosen === undefined) {
      const value = parse(cell, choices[0]);
      if (Object.is(value, parse(cell, choices[1]))) return value;
      chosen = provenBy(cell) ?? search(convention.assume?.(cell, sheet));
      if (chosen === undefined) throw new RowError(`${quoted(cell.trim())} ${convention.ambiguous}`);
    }
    const value = parse(cell, chosen);
    if (!Number.isNaN(value) || provenBy(cell) === undefined) return value;
    throw new RowError(`${quoted(cell.trim())} ${convention.inconsistent(chosen)}`);
  };
}
