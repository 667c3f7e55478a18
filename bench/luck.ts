// Measures how often the luck test of `compare` calls the best variant real, in worlds with and without an edge.
import { compareInWorld } from '../sim/worlds.ts';
import { print, table } from '../src/cli/support/output.ts';
import { percent } from '../src/lib/format.ts';
import { HOUR_MS } from '../src/lib/time.ts';
import { median } from './measure.ts';

/** There are more variants than the luck test samples, so its allowance for the others is measured too. */
const GRID = { hard_stop_pct: [1, 2, 3, 4], trail_activate_pct: [1, 2, 4, 6], trail_giveback_pct: [0.5, 1, 2, 3] };

export function benchLuck({ quick }: { quick: boolean }): void {
  const worlds = quick ? 20 : 200;
  const rows = [0, 2].map((edge) => {
    const results = Array.from({ length: worlds }, (_, world) =>
      compareInWorld({ seed: 1000 * edge + world, edge, days: 730, stepMs: 4 * HOUR_MS, grid: GRID }),
    );
    return [
      String(edge),
      percent((100 * results.filter(({ luck }) => luck.verdict === 'real').length) / worlds),
      median(results.map(({ runs }) => runs[0]?.sharpe ?? 0)).toFixed(2),
      median(results.map(({ luck }) => luck.median_best_sharpe)).toFixed(2),
    ];
  });
  print(`${worlds} worlds for each row, each of two years of 4h candles and 64 variants.`);
  print(...table(['planted Sharpe', 'called real', 'median first row', 'median best on shifts'], rows));
}
