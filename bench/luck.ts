// Measures how often the luck test of `compare` calls the best variant real, in worlds with and without an edge.
import { compareInWorld } from '../sim/worlds.ts';
import { print } from '../src/cli/support/output.ts';
import { percent } from '../src/lib/format.ts';
import { DAY_MS } from '../src/lib/time.ts';
import { median } from './measure.ts';

const SMALL = { hard_stop_pct: [2, 3, 4], trail_giveback_pct: [1, 2, 3] };
/** This grid has more variants than the luck test samples, so its allowance for the others is measured too. */
const LARGE = { ...SMALL, trail_activate_pct: [1, 2, 4, 6], min_confidence: [55, 65] };

export function benchLuck({ quick }: { quick: boolean }): void {
  const worlds = quick ? 20 : 200;
  print(`${worlds} worlds for each line, each of two years of daily candles.`);
  for (const grid of [SMALL, LARGE]) for (const edge of [0, 2]) print(luckLine(worlds, grid, edge));
}

function luckLine(worlds: number, grid: Record<string, number[]>, edge: number): string {
  const results = Array.from({ length: worlds }, (_, world) =>
    compareInWorld({ seed: 1000 * edge + world, edge, days: 730, stepMs: DAY_MS, grid }),
  );
  const realPct = (100 * results.filter(({ luck }) => luck.verdict === 'real').length) / worlds;
  const sharpe = median(results.map(({ runs }) => runs[0]?.sharpe ?? 0));
  return (
    `${results[0]?.variants} variants, planted Sharpe ${edge}: called real in ${percent(realPct)}; ` +
    `the first row's median Sharpe is ${sharpe.toFixed(2)}.`
  );
}
