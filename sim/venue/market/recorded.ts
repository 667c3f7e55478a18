import { DAY_MS, HOUR_MS, MINUTE_MS } from '../numbers.ts';
import { type Candle, lastEarlyIndex, type Row, type RowSource, tickFor } from './rows.ts';
import { syntheticRows } from './synthetic.ts';

export type CandleColumns = { readonly [Column in keyof Candle]: ArrayLike<number> };

export interface Playback {
  /** Plays each row as a candle of this length, such as `1m`. Implies `closedCandles: 'auto'`. */
  step?: string | undefined;
  /** Moves the rows in time, closing any gaps, so that this many are closed now. Unset keeps their own times. */
  closedCandles?: number | 'auto' | undefined;
}

const UNIT_MS: Record<string, number> = { m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

export function stepToMs(step: string): number {
  const [, count, unit = ''] = /^([1-9]\d{0,3})([mhd])$/.exec(step) ?? [];
  const unitMs = UNIT_MS[unit];
  if (!unitMs) throw new RangeError(`step must be a length such as 1m, 4h or 1d, not ${JSON.stringify(step)}`);
  return Number(count) * unitMs;
}

function toRows(candles: CandleColumns | readonly Candle[]): readonly Candle[] {
  if (!('time' in candles)) return candles;
  return Array.from(candles.time, (time, index) => {
    const cell = (column: ArrayLike<number>) => column[index] || 0;
    const { open, high, low, close, volume } = candles;
    return { time, open: cell(open), high: cell(high), low: cell(low), close: cell(close), volume: cell(volume) };
  });
}

/** The commonest distance between rows, which weekends and odd rows do not change. */
function usualLengthMs(candles: readonly Candle[]): number {
  const gaps = candles.slice(1, 200).map((candle, index) => candle.time - (candles[index]?.time ?? 0));
  return gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1] ?? HOUR_MS;
}

/** Chooses how many rows are already closed: enough for the indicators to warm up, leaving at least a tenth to play. */
function countToSpare(count: number, lengthMs: number, stepped: boolean): number {
  const wanted = stepped ? 500 : Math.max(500, Math.ceil((200 * HOUR_MS) / lengthMs));
  return Math.min(wanted, Math.floor(count * 0.9));
}

function schedule(candles: readonly Candle[], playback: Playback, nowMs: number): Row[] {
  const { step, closedCandles = step ? 'auto' : undefined } = playback;
  const lengthMs = step ? stepToMs(step) : usualLengthMs(candles);
  if (closedCandles === undefined) return candles.map((candle) => ({ ...candle, lengthMs }));
  const closed = closedCandles === 'auto' ? countToSpare(candles.length, lengthMs, Boolean(step)) : closedCandles;
  const startMs = (Math.floor(nowMs / lengthMs) - closed) * lengthMs;
  return candles.map((candle, index) => ({ ...candle, time: startMs + index * lengthMs, lengthMs }));
}

function idleRow(time: number, lengthMs: number, price: number): Row {
  return { time, lengthMs, open: price, high: price, low: price, close: price, volume: 0 };
}

/** Plays given candles. Price rests through their gaps, and a synthetic path carries on from their end. */
export function recordedRows(
  candles: CandleColumns | readonly Candle[],
  playback: Playback,
  nowMs: number,
  seed: number,
): RowSource {
  const rows = schedule(toRows(candles), playback, nowMs);
  const first = rows[0];
  const last = rows.at(-1);
  if (!first || !last) throw new RangeError('candles must hold at least one row');
  const endMs = last.time + last.lengthMs;
  const sequel = syntheticRows(seed, { timeMs: endMs, price: last.close });

  const rowAt = (timeMs: number): Row => {
    if (timeMs >= endMs) return sequel.rowAt(timeMs);
    const index = lastEarlyIndex(rows.length, (at) => (rows[at]?.time ?? 0) <= timeMs);
    const row = rows[index];
    if (!row) return idleRow(timeMs, first.time - timeMs, first.open);
    const rowEndMs = row.time + row.lengthMs;
    if (timeMs < rowEndMs) return row;
    return idleRow(rowEndMs, (rows[index + 1]?.time ?? endMs) - rowEndMs, row.close);
  };

  const lowest = rows.reduce((low, row) => Math.min(low, row.low), first.low);
  return { listedMs: first.time, tick: tickFor(lowest), rowAt };
}
