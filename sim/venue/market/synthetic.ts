import { MINUTE_MS, roundToStep } from '../numbers.ts';
import { type Row, type RowSource, tickFor } from './rows.ts';

const MINUTES_A_DAY = 1440;
const MINUTE_SWING = 0.0024;
const DAYS_CACHED = 8;
const USUAL_PRICE = 60_000;

/** Returns a number in [0, 1) that depends only on its arguments, so history needs no storage. */
function noise(seed: number, stream: number, index: number): number {
  let bits = Math.imul(index, 0x9e3779b1) ^ Math.imul(seed + 1, 0x7feb352d) ^ Math.imul(stream + 1, 0x27d4eb2f);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** Waves of 1 to 64 days give trends at every scale while price stays within reach of its start. */
function logLevelAtMidnight(seed: number, day: number): number {
  let level = 0;
  for (let days = 1; days <= 64; days *= 2) {
    const wave = Math.floor(day / days);
    const progress = day / days - wave;
    const height = noise(seed, days, wave) * (1 - progress) + noise(seed, days, wave + 1) * progress;
    level += (height - 0.5) * 0.035 * Math.sqrt(days);
  }
  return level;
}

/** A random walk by the minute, bent to meet the next midnight's level. */
function levelsOfDay(seed: number, day: number): number[] {
  const walk = [0];
  let position = 0;
  for (let minute = 0; minute < MINUTES_A_DAY; minute++) {
    position += (noise(seed, 100, day * MINUTES_A_DAY + minute) - 0.5) * MINUTE_SWING;
    walk.push(position);
  }
  const start = logLevelAtMidnight(seed, day);
  const bend = (logLevelAtMidnight(seed, day + 1) - start - position) / MINUTES_A_DAY;
  return walk.map((offset, minute) => Math.exp(start + offset + bend * minute));
}

/** One-minute candles for any date. With an anchor, the market stands at that price in that minute. */
export function syntheticRows(seed: number, anchor?: { timeMs: number; price: number }): RowSource {
  const days = new Map<number, number[]>();

  function levelAt(minute: number): number {
    const day = Math.floor(minute / MINUTES_A_DAY);
    let levels = days.get(day);
    if (!levels) {
      if (days.size >= DAYS_CACHED) days.clear();
      levels = levelsOfDay(seed, day);
      days.set(day, levels);
    }
    return levels[minute - day * MINUTES_A_DAY] ?? 1;
  }

  const scale = anchor ? anchor.price / levelAt(Math.floor(anchor.timeMs / MINUTE_MS)) : USUAL_PRICE;
  const tick = tickFor(anchor?.price ?? USUAL_PRICE);

  function rowAt(timeMs: number): Row {
    const minute = Math.floor(timeMs / MINUTE_MS);
    const open = roundToStep(levelAt(minute) * scale, tick);
    const close = roundToStep(levelAt(minute + 1) * scale, tick);
    const wick = (open * MINUTE_SWING) / 5;
    return {
      time: minute * MINUTE_MS,
      lengthMs: MINUTE_MS,
      open,
      high: roundToStep(Math.max(open, close) + wick * noise(seed, 101, minute), tick),
      low: roundToStep(Math.min(open, close) - wick * noise(seed, 102, minute), tick),
      close,
      volume: roundToStep(20 + 200 * noise(seed, 103, minute) * noise(seed, 104, Math.floor(minute / 60)), 0.001),
    };
  }

  return { listedMs: Number.NEGATIVE_INFINITY, tick, rowAt };
}
