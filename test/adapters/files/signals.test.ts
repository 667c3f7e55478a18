import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readSignals } from '../../../src/adapters/files/signals.ts';
import { scratch } from '../../support/cli.ts';

const read = (...lines) => readSignals(join(scratch({ 's.csv': lines.join('\n') }), 's.csv')).signals;
const HEADER = 'time,direction,confidence';
const NOON = Date.UTC(2025, 0, 1, 12);

it('reads signals as people type them', () => {
  expect(read('Time;Side;Confidence', '2025-01-01 13:00;SELL;72,5', '2025-01-01 12:00;Long;57%')).toMatchObject([
    { time: NOON, direction: 'long', confidence: 57, technical_view: 'bullish', closes: 'short' },
    { direction: 'short', confidence: 72.5, closes: 'long' },
  ]);
});

it('follows a given action, and applies a close to the side last opened', () => {
  const rows = ['12:00Z,short,70,Open Short', '13:00Z,long,90,hold', '14:00Z,none,,close'];
  expect(read(`${HEADER},action`, ...rows.map((row) => `2025-01-01T${row}`))).toMatchObject([
    { direction: 'short' },
    { direction: 'none', closes: null },
    { direction: 'none', closes: 'short' },
  ]);
});

it('lets a signal that has only a date count from the end of that day', () => {
  expect(read(HEADER, '2025-01-01,long,70')[0].time).toBe(Date.UTC(2025, 0, 2));
});

it.each([
  [['2025-01-01 12:00,sideways,70'], /line 2: the direction "sideways" is not one of long, short, none/],
  [['2025-01-01 12:00,long,170'], /line 2: the confidence 170 is not from 0 to 100/],
  [['2025-01-01 12:00,long,'], /line 2: the confidence is missing/],
  [['2025-01-01 12:00,long,0.7'], /looks like a fraction/],
  [['2025-01-01 12:00,long,70', '2025-01-01 12:00,short,70'], /line 3: line 2 gives another signal/],
  [[], /no signals/],
])('refuses %j', (rows, message) => {
  expect(() => read(HEADER, ...rows)).toThrow(message);
});
