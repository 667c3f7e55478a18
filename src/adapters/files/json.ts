import { InputError, messageOf } from '../../lib/errors.ts';
import { impliedHeader } from './columns.ts';
import { chunksOf, MIB, sizeWithin } from './text.ts';

/** Lower than for CSV, because JSON is parsed whole. */
const MAX_BYTES = 200 * MIB;

export const isJson = (path: string, head: string): boolean =>
  /\.json$/i.test(path) || /^\s*(?:\[\s*[[{\]]|\{)/.test(head);

export interface JsonRows {
  header: string[];
  count: number;
  cellsAt(row: number): string[];
}

/** A list of lists or of objects, bare or under `data` as OKX and pandas put it. */
export function readJsonRows(path: string): JsonRows {
  const value = parse(path);
  const list = Array.isArray(value) ? value : value?.data;
  if (!Array.isArray(list)) throw new InputError(`${path}: the JSON is no list of rows, and has none under "data".`);
  if (list.length === 0) throw new InputError(`${path} has no rows.`);

  const [first] = list;
  if (!Array.isArray(first)) {
    const header = Object.keys(first ?? {});
    return { header, count: list.length, cellsAt: (row) => header.map((key) => cellOf(list[row]?.[key])) };
  }
  const header = Array.isArray(value?.columns)
    ? value.columns.map(cellOf)
    : impliedHeader(first.slice(0, 99).map(cellOf));
  if (!header) throw new InputError(`${path}, row 1: it is not a candle as ccxt, Binance or OKX lists them.`);
  return { header, count: list.length, cellsAt: (row) => (Array.isArray(list[row]) ? list[row].map(cellOf) : ['?']) };
}

function parse(path: string): { data?: unknown; columns?: unknown } | null {
  sizeWithin(path, MAX_BYTES);
  const text = [...chunksOf(path)].join('');
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? `, line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new InputError(
      `${path}${line}: the JSON is not valid, or is cut off (${messageOf(error).replaceAll('\n', ' ')}).`,
    );
  }
}

function cellOf(value: unknown): string {
  if (typeof value !== 'object') return String(value ?? '').trim();
  // News services give a headline's source as an object.
  const { name, title } = (value ?? {}) as Record<string, unknown>;
  return [name, title].find((text) => typeof text === 'string') ?? '';
}
