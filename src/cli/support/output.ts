// Prints what commands have to say, as text or as JSON.
import { oneLine, truncate } from '../../lib/text.ts';

export interface CommonOptions {
  config?: string;
  json?: boolean;
}

export const print = (...lines: string[]): void => void process.stdout.write(`${lines.join('\n')}\n`);

/** Writes to stderr, so that the text stays out of a pipe or a `--json` value. */
export const remark = (text: string): void => void process.stderr.write(`${text}\n`);

/** Prints `value` as JSON if `--json` was given, and otherwise the readable `lines`. */
export function show(options: CommonOptions, value: unknown, lines: () => string[]): void {
  if (options.json) print(JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined));
  else print(...lines());
}

const NUMERIC = /^[-+]?[\d.]+%?$|^-?$/;

/**
 * Lays out a table, with numbers aligned right. Each cell is put on one line, and rows are cut to the terminal's width.
 */
export function table(header: string[], rows: string[][]): string[] {
  const body = rows.map((row) => row.map(oneLine));
  const columns = header.map((title, index) => ({
    width: body.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), title.length),
    numeric: body.every((row) => NUMERIC.test(row[index] ?? '')),
  }));
  return [header, ...body].map((row) => {
    const cells = columns.map(({ width, numeric }, index) =>
      (row[index] ?? '')[numeric ? 'padStart' : 'padEnd'](width),
    );
    return truncate(cells.join('  ').trimEnd(), process.stdout.columns || Number.POSITIVE_INFINITY);
  });
}

/** Lays out labels and values in two columns. */
export function facts(pairs: [label: string, value: string][]): string[] {
  const width = Math.max(...pairs.map(([label]) => label.length));
  return pairs.map(([label, value]) => `${label.padEnd(width)}  ${oneLine(value)}`);
}
