import { describe, expect, it } from 'vitest';
import { compareInWorld } from '../../sim/worlds.ts';
import { figuresOf, splitAtCutoff } from '../../src/backtest/figures.ts';
import { DAY_MS } from '../../src/lib/time.ts';
import { variantsPage } from '../../src/report/compare/page.ts';

const world = { days: 200, stepMs: DAY_MS, grid: { hard_stop_pct: [1, 2, 4], trail_giveback_pct: [1, 3] } };
const calledReal = (edge, worlds) =>
  Array.from({ length: worlds }, (_, seed) => compareInWorld({ ...world, seed, edge })).filter(
    ({ luck }) => luck.verdict === 'real',
  ).length;

describe('the luck test', () => {
  it('seldom calls the best variant real where there is no edge, and usually does where there is one', () => {
    expect(calledReal(0, 40)).toBeLessThanOrEqual(3);
    expect(calledReal(5, 10)).toBeGreaterThanOrEqual(7);
  });

  it('gives no verdict on a few trades, however good they are', () => {
    expect(compareInWorld({ ...world, seed: 1, edge: 20, days: 25 }).luck.verdict).toBe('too_few');
  });
});

it('ranks on the earlier part alone, and the parts add up to the whole', () => {
  const { runs } = compareInWorld({ ...world, seed: 3, edge: 0 });
  const earlier = runs.map((run) => run.earlier.sharpe);
  expect(earlier).toEqual(earlier.toSorted((a, b) => b - a));
  for (const { earlier, later, trades, return_pct } of runs) {
    expect(earlier.trades + later.trades).toBe(trades);
    expect((1 + earlier.return_pct / 100) * (1 + later.return_pct / 100)).toBeCloseTo(1 + return_pct / 100, 12);
  }
});

it("splits a curve at the model's training cutoff", () => {
  const times = [-2, -1, 0, 1].map((day) => Date.UTC(2025, 2, 1) + day * DAY_MS);
  const curve = { times, equities: [100, 150, 200, 100], exits: [times[1], times[3]] };
  expect(splitAtCutoff('claude-haiku-4-5', () => curve)).toMatchObject({
    before: { days: 2, return_pct: 100, trades: 1 },
    after: { days: 1, return_pct: -50, trades: 1 },
  });
  expect(figuresOf(curve, times[3] + 1)).toEqual({ days: 0, return_pct: 0, sharpe: 0, trades: 0 });
});

it('writes outside text into the page as text', () => {
  const comparison = compareInWorld({ ...world, seed: 1, edge: 0, days: 20 });
  for (const run of comparison.runs) run.settings = { '<i>': `"><b id=${run.rank}>` };
  const page = variantsPage(comparison, ['<script>alert(1)</script>'], [0, DAY_MS], Array(3).fill([1, 2]));
  expect(page).not.toMatch(/<script|<i>|<b id/);
  expect(page).toContain('&#60;script&#62;');
});
