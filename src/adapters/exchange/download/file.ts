import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure, InputError, messageOf } from '../../../lib/errors.ts';
import { iso } from '../../../lib/time.ts';

/** Only this much is read from each end, however long the file is. */
const PEEK_BYTES = 8192;
const ROW = /^\d{4}-\d\d-\d\dT\d\d:\d\d:00Z(,-?\d+(\.\d+)?)+$/;
const START_OF_ROW = /^[\dTZ:.,-]*$/;
const plain = new Intl.NumberFormat('en-US', { useGrouping: false, maximumSignificantDigits: 15 });

/** A time and the values of the other columns. */
export type CsvRow = [time: number, ...values: number[]];

/** A CSV file that a download only ever adds to. Opening one changes nothing. */
export class HistoryFile {
  /** The first and last rows that the file held when it was opened. */
  readonly head: CsvRow[] = [];
  readonly tail: CsvRow[] = [];
  /** The length up to the last complete line. Anything after that is left from an interrupted write. */
  private wholeBytes = 0;
  readonly path: string;
  readonly #header: string;

  constructor(path: string, header: string) {
    this.path = path;
    this.#header = header;
    const { start, end, size } = peek(path);
    if (`${header}\n`.startsWith(start)) return;

    const [firstLine, ...headLines] = start.split('\n').slice(0, -1);
    const tailLines = end.split('\n').slice(1);
    const cutShort = tailLines.pop() ?? '';
    if (firstLine !== header || !START_OF_ROW.test(cutShort)) throw this.foreign();
    this.head = headLines.map((line) => this.parse(line));
    this.tail = tailLines.map((line) => this.parse(line));
    this.wholeBytes = size - cutShort.length;
  }

  append(rows: CsvRow[]): void {
    if (rows.length === 0) return;
    const lines = rows.map(([time, ...values]) => [iso(time), ...values.map(plain.format)].join(','));
    const text = `${(this.wholeBytes === 0 ? [this.#header, ...lines] : lines).join('\n')}\n`;
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      if (statSync(this.path, { throwIfNoEntry: false })) truncateSync(this.path, this.wholeBytes);
      appendFileSync(this.path, text);
    } catch (error) {
      throw new Failure(`${this.path} cannot be written: ${messageOf(error)}`);
    }
    this.wholeBytes += text.length;
  }

  refusal(reason: string): InputError {
    return new InputError(`${this.path} ${reason}, so it is left as it is. Choose another --out, or remove it.`);
  }

  private foreign(): InputError {
    return this.refusal('was not written by download, or has been saved by another program since');
  }

  private parse(line: string): CsvRow {
    const [time = '', ...values] = line.split(',');
    const fits = ROW.test(line) && values.length === this.#header.split(',').length - 1;
    if (!fits || Number.isNaN(Date.parse(time))) throw this.foreign();
    return [Date.parse(time), ...values.map(Number)];
  }
}

function peek(path: string): { start: string; end: string; size: number } {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return { start: '', end: '', size: 0 };
    if (!stats.isFile()) throw new Error('it is not a file');
    const descriptor = openSync(path, 'r');
    const buffer = Buffer.alloc(PEEK_BYTES);
    const from = (position: number) => buffer.toString('latin1', 0, readSync(descriptor, buffer, { position }));
    const ends = { start: from(0), end: from(Math.max(0, stats.size - PEEK_BYTES)), size: stats.size };
    closeSync(descriptor);
    return ends;
  } catch (error) {
    throw new InputError(`${path} cannot be used: ${messageOf(error)}.`);
  }
}
