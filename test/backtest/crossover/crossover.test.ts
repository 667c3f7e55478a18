import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readPrices } from '../../../src/adapters/files/prices.ts';
import { rulesWindows } from '../../../src/adapters/rules/windows.ts';
import { backtest } from '../../../src/backtest/crossover/backtest.ts';
import { runCrossoverGate, splitPrices } from '../../../src/backtest/crossover/gate.ts';
import { evaluateWindows } from '../../../src/backtest/crossover/verdict.ts';
import { allWindows, areValid } from '../../../src/backtest/crossover/windows.ts';
import { packagePath } from '../../../src/lib/paths.ts';
import { hasShared, shared } from '../../support/shared.ts';

const TERMS = { costPct: 0.2, periodsPerYear: 252, maxDrawdownPct: 20, minSharpe: 1 };
const prices = readPrices(packagePath('gate/prices.csv'));

it.skipIf(!hasShared)('agrees with an independent implementation on all 1,711 pairs', () => {
  const rows = readFileSync(shared('gate/expected.csv'), 'utf8').trim().split('\n').slice(1);
  expect(rows).toHaveLength(allWindows().length);
  for (const row of rows) {
    const [short, long, totalReturn, maxDrawdown, sharpe, passed] = JSON.parse(`[${row}]`);
    const near = (value) => expect.closeTo(value, 9);
    expect(evaluateWindows(prices, { short, long }, TERMS), row).toMatchObject({
      passed,
      score: { totalReturn: near(totalReturn), maxDrawdown: near(maxDrawdown), sharpe: near(sharpe) },
    });
  }
});

it('pays to enter, earns from the next price, and pays to leave', () => {
  const score = backtest(Float64Array.of(1, 2, 4, 8, 10, 2, 1), { short: 2, long: 3 }, TERMS);
  expect(score.totalReturn).toBeCloseTo(0.998 * 1.25 * 0.2 * 0.498 - 1, 12);
  expect(score.maxDrawdown).toBeCloseTo(1 - 0.2 * 0.498, 12);
});

it('never takes rounding for a crossing in a flat market', () => {
  const flat = new Float64Array(1000).fill(0.1);
  for (const windows of allWindows(20)) {
    expect(backtest(flat, windows, TERMS)).toEqual({ totalReturn: 0, maxDrawdown: 0, sharpe: 0 });
  }
});

it('checks drawdown before Sharpe', () => {
  expect(evaluateWindows(prices, { short: 2, long: 3 }, { ...TERMS, maxDrawdownPct: 1, minSharpe: 9 }).failed).toBe(
    'drawdown',
  );
});

it.each([
  [1, 5],
  [5, 5],
  [9, 5],
  [5, 61],
  [2.5, 10],
  [Number.NaN, 10],
])('fails windows %d and %d with the rule', (short, long) => {
  expect(evaluateWindows(prices, { short, long }, TERMS)).toMatchObject({
    passed: false,
    feedback: expect.stringContaining('integers with 2 <= short_window < long_window <= 60'),
  });
});

it('says exactly how many prices are needed', () => {
  const sample = (count, holdoutPct) => () => splitPrices('p.csv', prices.subarray(0, count), 60, holdoutPct);
  expect(sample(60, 0)).toThrow('p.csv has 60 prices, but a long window of 60 needs at least 61.');
  expect(sample(61, 0)()).toMatchObject({ inSample: 61 });
  expect(sample(120, 50)).toThrow('needs at least 121.');
  expect(sample(121, 50)()).toMatchObject({ inSample: 61 });
});

it('keeps the held-out prices from the loop, and scores the winner on them', async () => {
  const run = (series) => runCrossoverGate(splitPrices('', series, 60, 25), TERMS, rulesWindows);
  const crashing = prices.map((price, day) => (day < 189 ? price : 100 * 1.01 ** (day - 189) * (day < 240 ? 1 : 0.3)));
  const [calm, crashed] = [await run(prices), await run(crashing)];
  expect(crashed.turns).toEqual(calm.turns);
  expect(crashed.heldOut.passed).toBe(false);
  expect(crashed.heldOut.score.totalReturn).toBeLessThan(calm.heldOut.score.totalReturn);
});

it.each([{ minSharpe: 99 }, { maxDrawdownPct: 0.001 }])(
  'has rules propose only new, valid pairs under %j',
  async (bar) => {
    const { turns } = await runCrossoverGate(
      splitPrices('', prices, 60),
      { ...TERMS, minSharpe: 99, ...bar },
      { ...rulesWindows, maxTries: 100 },
    );
    const pairs = turns.map(({ proposal }) => proposal);
    expect(pairs.every(areValid)).toBe(true);
    expect(new Set(pairs.map(({ short, long }) => `${short}/${long}`)).size).toBe(100);
  },
);
