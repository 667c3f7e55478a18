import { oneLine, truncate } from '../../lib/text.ts';

export interface CommonOptions {
  config?: string;
  json?: boolean;
}

export const print = (...lines: string[]): void => void process.stdout.write(`${lines.join('\n')}\n`);

/** For remarks that must not end up in a pipe or a `--json` value. */
export const remark = (text: string): void => void process.stderr.write(`${text}\n`);

/** One JSON value with `--json`; otherwise the lines for a person. */
export function show(options: CommonOptions, value: unknown, lines: () => string[]): void {
  if (options.json) print(JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined));
  else print(...lines());
}

const NUMERIC = /^[-+]?[\d.]+%?$|^-?$/;

/** Aligned columns, numbers to the right. Cells may hold outside text. On a terminal, rows are cut to its width. */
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

/** Labels and values, in two columns. */
export function facts(pairs: [label: string, value: string][]): string[] {
  const width = Math.max(...pairs.map(([label]) => label.length));
  return pairs.map(([label, value]) => `${label.padEnd(width)}  ${oneLine(value)}`);
}
