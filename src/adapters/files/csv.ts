// udsv splits cells three times as fast as other libraries because it trusts its input: given a short row it runs on
// into the next, and it counts no lines. So it is handed only runs of rows that a pattern has shown to be rectangular.
import { initParser, type Parser } from 'udsv';
import { InputError } from '../../lib/errors.ts';
import { chunksOf, MIB, tooManyLines } from './text.ts';

export const MAX_LINES = 10_000_000;
const MAX_LINE_CHARS = MIB;
const MAX_COLUMNS = 1000;

/** Returning false stops the reading. */
export type Visit = (cells: string[], line: number) => boolean;

/** The rows of one width. */
interface Shape {
  /** Matches as many one-line rows as follow each other. */
  run: RegExp;
  parser: Parser;
}

export class Csv {
  readonly #delimiter: string;
  readonly #shapes = new Map<number, Shape>();
  /** One cell, which may span lines, and what ends it. */
  readonly #cell: RegExp;

  constructor(delimiter: string) {
    this.#delimiter = delimiter;
    this.#cell = new RegExp(`${this.#cellPattern('[^"]*')}[${delimiter}\\n]`, 'y');
  }

  /** The cells of one line, or none if its quotes do not pair up. */
  cellsOf(line: string): string[] {
    const record = this.#recordAt(`${line}\n`, 0);
    return record && record.width <= MAX_COLUMNS ? this.#split(record) : [];
  }

  /** Visits every row that is not an empty line, with the line on which it starts. */
  read(path: string, visit: Visit): void {
    let line = 1;
    let width = 0;
    let going = true;
    const visitNext = (cells: string[]) => {
      going = visit(cells, line++);
      return going;
    };

    let text = '';
    for (const chunk of withFinalNewline(chunksOf(path))) {
      if (line > MAX_LINES + 1) throw tooManyLines(path, MAX_LINES);
      text += chunk;
      let at = 0;
      while (going) {
        const run = this.#runAt(text, at, width);
        if (run) this.#shape(width).parser.stringArrs(run, visitNext);
        at += run.length;

        const record = going && this.#recordAt(text, at);
        if (!record) break;
        if (record.width > MAX_COLUMNS) throw fault(path, line, `more than the limit of ${MAX_COLUMNS} columns.`);
        if (record.text !== '') {
          width = record.width;
          going = visit(this.#split(record), line);
        }
        line += record.text.split('\n').length;
        at += record.text.length + 1;
      }
      if (!going) return;
      text = text.slice(at);
      if (text.length > MAX_LINE_CHARS) break;
    }
    if (text !== '') throw fault(path, line, text.includes('\n') ? UNPAIRED_QUOTE : LONG_LINE);
  }

  #runAt(text: string, start: number, width: number): string {
    if (width < 2) return '';
    const { run } = this.#shape(width);
    run.lastIndex = start;
    return run.test(text) ? text.slice(start, run.lastIndex) : '';
  }

  /** Null if the row is malformed, or does not end within the text. */
  #recordAt(text: string, start: number): { text: string; width: number } | null {
    this.#cell.lastIndex = start;
    for (let width = 1; this.#cell.test(text); width++) {
      const end = this.#cell.lastIndex - 1;
      if (text[end] === '\n') return { text: text.slice(start, end), width };
    }
    return null;
  }

  #split({ text, width }: { text: string; width: number }): string[] {
    // udsv drops a quoted row of one cell, so each row gets a spare one.
    const [cells = []] = this.#shape(width + 1).parser.stringArrs<string[]>(`${text}${this.#delimiter}\n`);
    return cells.slice(0, width);
  }

  #shape(width: number): Shape {
    let shape = this.#shapes.get(width);
    if (!shape) {
      const cell = this.#cellPattern('[^"\\n]*');
      const run = new RegExp(`(?:(?:${cell}[${this.#delimiter}]){${width - 1}}${cell}\\n)+`, 'y');
      // Of `cols`, udsv reads only the length while cells stay text.
      const cols = new Array(width);
      const parser = initParser({ col: this.#delimiter, row: '\n', encl: '"', esc: '"', trim: true, cols });
      shape = { run, parser };
      this.#shapes.set(width, shape);
    }
    return shape;
  }

  #cellPattern(withinQuotes: string): string {
    return `(?:(?! *")[^${this.#delimiter}\\n]*| *"${withinQuotes}(?:""${withinQuotes})*" *)`;
  }
}

const LONG_LINE = `the line is longer than the limit of ${MAX_LINE_CHARS / MIB} MiB.`;
const UNPAIRED_QUOTE =
  'a quoted cell is never closed, or text follows its closing quote. Write a quote inside a cell as "", ' +
  'or check whether the file was cut off.';

const fault = (path: string, line: number, cause: string) => new InputError(`${path}, line ${line}: ${cause}`);

function* withFinalNewline(chunks: Iterable<string>): Generator<string> {
  yield* chunks;
  yield '\n';
}
