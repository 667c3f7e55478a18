// Reads a file of signals: anyone's `time,direction,confidence`, or the output of `export decisions`.
import {
  asHold,
  FINAL_BLOCKS,
  oppositeOf,
  type Recording,
  recordedSignal,
  type TimedSignal,
} from '../../backtest/recorded-signals.ts';
import { sideOf } from '../../domain/entry-rules.ts';
import type { Side } from '../../domain/position.ts';
import { type Signal, signalSchema } from '../../domain/signal.ts';
import { InputError } from '../../lib/errors.ts';
import { roundFloatError } from '../../lib/numbers.ts';
import { oneLine, truncate } from '../../lib/text.ts';
import { iso } from '../../lib/time.ts';
import { dayLater } from './news.ts';
import { isBlank } from './numbers.ts';
import { type ParsedRow, type ReadOptions, readRows } from './rows.ts';
import { errorAt } from './sheet.ts';
import { checkSize, MIB, quoted, RowError } from './text.ts';

const MAX_BYTES = 256 * MIB;
const MAX_LINES = 2_000_000;
const MIN_LINE_BYTES = 8;
const KIND = {
  required: ['time', 'direction', 'confidence'],
  optional: ['action', 'technical_view', 'news_view', 'analyst', 'answered', 'blocked_by'],
  numbers: ['confidence'],
  percents: true,
  preferLater: true,
} as const;

const OTHER_DIRECTIONS = new Map(
  Object.entries({ long: 'buy bullish 1 +1 1.0', short: 'sell bearish -1 -1.0', none: 'hold neutral 0 0.0' }).flatMap(
    ([direction, words]) => words.split(' ').map((word) => [word, direction]),
  ),
);
const VIEW_OF = { long: 'bullish', short: 'bearish', none: 'neutral' } as const;

interface SignalRow {
  time: number;
  line: number;
  signal: Signal;
  /** False if the row leaves the action to follow from its direction. */
  hasAction: boolean;
}

export function readSignals(path: string, options: ReadOptions = {}): Recording {
  checkSize(path, MAX_BYTES, MAX_LINES, MIN_LINE_BYTES);
  const rows: SignalRow[] = [];
  const analysts = new Set<string>();
  let hasClocks = false;
  const sheet = readRows(path, KIND, options, (row) => {
    if (/^(?:false|0)$/i.test(row.text('answered'))) return;
    rows.push(signalRow(row));
    if (row.text('analyst')) analysts.add(truncate(oneLine(row.text('analyst')), 60));
    hasClocks ||= !Number.isNaN(row.clockMs);
  });
  if (rows.length === 0) throw new InputError(`${path} has a header but no signals.`);

  const fraction = rows.find(({ signal }) => signal.confidence > 0);
  if (fraction && rows.every(({ signal }) => signal.confidence <= 1)) {
    const cause = `the confidence ${fraction.signal.confidence}, like all here, looks like a fraction`;
    throw errorAt(sheet, fraction.line, `${cause}. Write it from 0 to 100, or with a percent sign.`);
  }
  // A signal that is dated by its day may rest on that day's close, so it must not trade in the morning.
  if (!hasClocks) {
    for (const row of rows) row.time = dayLater(row.time, options);
    options.notes?.push(`${path} gives dates without a time of day, so each signal counts from the end of its day.`);
  }

  const distinct = rows
    .sort((a, b) => a.time - b.time)
    .filter((row, index) => {
      const before = rows[index - 1];
      if (before?.time !== row.time) return true;
      if (JSON.stringify(before.signal) === JSON.stringify(row.signal)) return false;
      const cause = `${sheet.unit} ${before.line} gives another signal for the same time, ${iso(row.time)}`;
      throw errorAt(sheet, row.line, `${cause}. Keep one of the two.`);
    });
  return { signals: withClosedSides(distinct), analysts: [...analysts] };
}

function signalRow(row: ParsedRow): SignalRow {
  const direction = wordIn(row, 'direction') ?? 'none';
  const action = wordIn(row, 'action');
  const side = action && sideOf(action);
  if (side && side !== direction && row.text('blocked_by') === '')
    throw new RowError(`the action ${action} contradicts the direction ${direction}.`);

  const given = row.numbers[0] as number;
  if (Number.isNaN(given) && direction !== 'none') throw new RowError('the confidence is missing.');
  const confidence = row.text('confidence').includes('%') ? roundFloatError(given * 100) : given || 0;
  if (confidence < 0 || confidence > 100) throw new RowError(`the confidence ${confidence} is not from 0 to 100.`);

  const signal: Signal = {
    action: action ?? 'hold',
    direction,
    confidence,
    technical_view: wordIn(row, 'technical_view') ?? VIEW_OF[direction],
    news_view: wordIn(row, 'news_view') ?? 'no_data',
    reason: '',
  };
  const final = FINAL_BLOCKS.includes(row.text('blocked_by'));
  // The rule-based analyst's actions are worked out again from its directions, so its holds keep theirs.
  const hasAction = action !== undefined && row.text('analyst') !== 'rules';
  return { time: row.time, line: row.line, signal: final ? asHold(signal) : signal, hasAction };
}

/** Reads a cell that holds one of a field's words, in any case. A blank cell gives undefined. */
function wordIn<Field extends 'action' | 'direction' | 'technical_view' | 'news_view'>(row: ParsedRow, field: Field) {
  const cell = row.text(field);
  const typed = cell.toLowerCase().replace(/(?<=[a-z])[- ]+/g, '_');
  const word = (field === 'direction' && OTHER_DIRECTIONS.get(typed)) || typed;
  const words: readonly string[] = signalSchema.shape[field].options;
  if (words.includes(word)) return word as Signal[Field];
  if (isBlank(cell)) return undefined;
  throw new RowError(`the ${field} ${quoted(cell)} is not one of ${words.join(', ')}.`);
}

/** A file does not say which side a `close` is for. It can only be the side last opened, as an opening ends the other. */
function withClosedSides(rows: readonly SignalRow[]): TimedSignal[] {
  let lastOpened: Side | null = null;
  return rows.map(({ time, signal, hasAction }) => {
    if (hasAction && signal.action === 'hold') return recordedSignal(asHold(signal), null, time);
    if (hasAction && signal.action === 'close') return recordedSignal(asHold(signal), lastOpened, time);
    if (signal.direction !== 'none') lastOpened = signal.direction;
    return recordedSignal(signal, oppositeOf(signal.direction), time);
  });
}
