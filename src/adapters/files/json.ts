// Presents a JSON export as a header and rows of text cells, like a CSV file.
import { InputError, messageOf } from '../../lib/errors.ts';
import { type ColumnName, impliedHeader } from './columns.ts';
import type { RowVisitor } from './csv.ts';
import { checkSize, chunksOf, countLines, MIB } from './text.ts';

/** The limit is lower than for CSV, because JSON is parsed whole. */
const MAX_BYTES = 200 * MIB;

/** Reads a list of lists or of objects. OKX and pandas put the list under `data`, and Bybit under `result.list`. */
export function readJson(
  path: string,
  required: readonly ColumnName[],
): { header: string[]; rows(visit: RowVisitor): void } {
  const value = parse(path);
  const list = [value, value?.data, value?.result?.list].find(Array.isArray);
  if (!list) throw new InputError(`${path}: the JSON is no list of rows, and has none under "data" or "result.list".`);
  if (list.length === 0) throw new InputError(`${path} has no rows.`);

  const keys = Array.isArray(list[0]) ? undefined : Object.keys(list[0] ?? {});
  const cellsOf = (row: Record<string, unknown> | null) => (keys?.map((key) => row?.[key]) ?? [row].flat()).map(cellOf);
  const named = Array.isArray(value?.columns) ? value.columns.map(cellOf) : undefined;
  const header = keys ?? named ?? impliedHeader(cellsOf(list[0]), required);
  if (!header) throw new InputError(`${path}, row 1: no known exchange lists ${required.join(', ')} in such a row.`);
  return { header, rows: (visit) => list.every((row, index) => visit(cellsOf(row), index + 1)) };
}

function parse(path: string): { data?: unknown; columns?: unknown; result?: { list?: unknown } } | null {
  checkSize(path, MAX_BYTES);
  const text = [...chunksOf(path)].join('');
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = messageOf(error).replaceAll('\n', ' ');
    const position = /position (\d+)/.exec(cause)?.[1];
    const line = position ? `, line ${countLines(text.slice(0, Number(position))) + 1}` : '';
    throw new InputError(`${path}${line}: the JSON is not valid, or is cut off (${cause}).`);
  }
}

function cellOf(value: unknown): string {
  if (typeof value !== 'object') return String(value ?? '').trim();
  // News services give a headline's source as an object.
  const { name, title } = (value ?? {}) as Record<string, unknown>;
  return [name, title].find((text) => typeof text === 'string') ?? '';
}
