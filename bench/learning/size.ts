// Does the ceiling on size save most of what an analyst without skill would lose, and keep what a skilled one earns?
import { plantedSignals } from '../../sim/learning/skill.ts';
import { print, table } from '../../src/cli/support/output.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { mean } from '../../src/lib/statistics.ts';
import { meanText, ratioText, shareText } from './intervals.ts';
import { type BenchMarket, benchMarkets } from './markets.ts';
import { benchSetup, runWorld, type WorldResult } from './run.ts';

/**
 * `skills` are those of the first year and the second, and `min` is the lower bound of the size. To save time, a case
 * with a `share` runs on only that share of the worlds.
 */
const CASES = [
  { name: 'no skill', min: 2, skills: () => [0] },
  { name: 'no skill, min: 0', min: 0, share: 0.2, skills: () => [0] },
  { name: 'weak skill', min: 2, share: 0.2, skills: ({ weak }: BenchMarket) => [weak] },
  // A pinned playbook learns no parameters, which leaves what the ceiling alone costs.
  { name: 'weak skill, pinned', min: 2, pinned: true, skills: ({ weak }: BenchMarket) => [weak] },
  { name: 'good skill', min: 2, skills: ({ good }: BenchMarket) => [good] },
  { name: 'skill fades', min: 2, skills: ({ good }: BenchMarket) => [good, 0] },
];

type Pair = { market: string; frozen: WorldResult; gated: WorldResult };

/** The worlds of each case are shared evenly between the markets. */
export async function benchSize(worlds: number, firstSeed: number): Promise<void> {
  const markets = benchMarkets();
  const results = new Map(CASES.map((one) => [one, [] as Pair[]]));
  for (let seed = firstSeed; seed < firstSeed + worlds; seed++) {
    const market = markets[seed % markets.length] as BenchMarket;
    const series = market.prices(seededRandom(seed));
    for (const [{ min, skills, share = 1, pinned }, pairs] of results) {
      if (pairs.length >= share * worlds) continue;
      const world = { series, signals: plantedSignals(series, skills(market), seededRandom(-seed)) };
      const setup = benchSetup({ base_pos_pct: { min } });
      const [frozen, gated] = [await runWorld(world, setup, 'frozen'), await runWorld(world, setup, 'gated', pinned)];
      pairs.push({ market: market.name, frozen, gated });
    }
  }

  const rows = [...results].flatMap(([{ name }, pairs]) => [
    [name, `${pairs.length} worlds`, ...figuresOf(pairs)],
    ...[...Map.groupBy(pairs, ({ market }) => market)].map(([market, some]) => ['', market, ...figuresOf(some)]),
  ]);
  const header = ['world', 'prices', 'Sharpe', 'frozen %', 'learning %', 'lead', 'ratio', 'above start', 'moves'];
  print('Size: two-year worlds', ...table(header, rows), '');
}

function figuresOf(pairs: readonly Pair[]): string[] {
  const { start } = benchSetup().playbook.params.base_pos_pct;
  const frozen = pairs.map((pair) => pair.frozen.profitPct);
  const gated = pairs.map((pair) => pair.gated.profitPct);
  return [
    mean(pairs.map((pair) => pair.frozen.sharpe)).toFixed(1),
    meanText(frozen),
    meanText(gated),
    meanText(pairs.map((pair) => pair.gated.profitPct - pair.frozen.profitPct)),
    ratioText(gated, frozen),
    shareText(pairs.filter((pair) => pair.gated.largestSize > start).length, pairs.length),
    mean(pairs.map((pair) => pair.gated.ceilingMoves)).toFixed(1),
  ];
}
