// Is a skilled challenger promoted soon, and is nobody promoted where nobody has skill? The analyst in charge has none.
import { plantedSignals } from '../../sim/learning/skill.ts';
import { START } from '../../sim/learning/worlds.ts';
import { print, table } from '../../src/cli/support/output.ts';
import type { Series } from '../../src/domain/candles.ts';
import { challengerToPromote, type Estimate, priorEstimate } from '../../src/domain/edge.ts';
import { Journal } from '../../src/journal/journal.ts';
import { ScorecardStore } from '../../src/journal/scorecards.ts';
import { Scorekeeper } from '../../src/learn/edge/scorekeeper.ts';
import { inForce, playbookOf } from '../../src/learn/versions.ts';
import { type Random, seededRandom } from '../../src/lib/random.ts';
import { DAY_MS, floorTo, YEAR_DAYS } from '../../src/lib/time.ts';
import { shareText } from './intervals.ts';
import { type BenchMarket, benchMarkets } from './markets.ts';
import { benchSetup, decisionOn } from './run.ts';

/** Each analyst is paid 7.20 USD a month, about what the default model costs. */
const USD_A_SIGNAL = 0.01;

/** Returns an analyst's estimate at the start of each day, as the product's scorekeeper stores it. */
async function dailyEstimates(series: Series, skill: number, random: Random): Promise<Estimate[]> {
  const [setup, journal] = [benchSetup(), new Journal()];
  const scorekeeper = new Scorekeeper(journal, setup, { series, funding: [] });
  const playbook = playbookOf(inForce(journal, setup), null);
  const estimates: Estimate[] = [];
  await journal.inBulk(async () => {
    for (const recorded of plantedSignals(series, [skill], random)) {
      const decision = decisionOn(recorded, playbook);
      decision.costUsd = USD_A_SIGNAL;
      scorekeeper.observe(decision, setup.analyst);
      if (!scorekeeper.due()) continue;
      await scorekeeper.update();
      const day = (floorTo(recorded.time, DAY_MS) - START) / DAY_MS;
      estimates[day] = journal.store(ScorecardStore).get(setup)?.estimate ?? priorEstimate();
    }
  });
  journal.close();
  return estimates;
}

/** Returns the first day on which anyone is promoted, and the place of that challenger in the list. */
function firstPromotion(inCharge: Estimate[], challengers: Estimate[][]): { day: number; place: number } | null {
  for (const [day, estimate] of inCharge.entries()) {
    const field = challengers.map((estimates, place) => ({ place, estimate: estimates[day] as Estimate }));
    const winner = challengerToPromote(estimate, field);
    if (winner) return { day, place: winner.place };
  }
  return null;
}

export async function benchPromotion(worlds: number, firstSeed: number): Promise<void> {
  const markets = benchMarkets();
  const results: { market: string; foundOnDay: number; mistaken: boolean }[] = [];
  for (let seed = firstSeed; seed < firstSeed + worlds; seed++) {
    const market = markets[seed % markets.length] as BenchMarket;
    const random = seededRandom(seed);
    const series = market.prices(random);
    const analyst = (skill: number) => dailyEstimates(series, skill, random);
    const [inCharge, skilled] = [await analyst(0), await analyst(market.good)];
    const unskilled = [await analyst(0), await analyst(0), await analyst(0)];
    // A world in which a lucky challenger is promoted first counts as one in which the skilled one was not found.
    const found = firstPromotion(inCharge, [skilled, ...unskilled.slice(1)]);
    const foundOnDay = found?.place === 0 ? found.day : Infinity;
    results.push({ market: market.name, foundOnDay, mistaken: firstPromotion(inCharge, unskilled) !== null });
  }

  const rows = [['all', results] as const, ...Map.groupBy(results, ({ market }) => market)].map(([name, some]) => {
    const days = some.map(({ foundOnDay }) => foundOnDay).sort((a, b) => a - b);
    const foundBy = (last: number) => shareText(days.filter((day) => day <= last).length, days.length);
    const mistakes = shareText(some.filter(({ mistaken }) => mistaken).length, some.length);
    return [name, foundBy(YEAR_DAYS), foundBy(100), String(days[days.length >> 1]), mistakes];
  });
  const header = ['prices', 'found in a year', 'by day 100', 'median day', 'no skill: any promotion'];
  print(`Promotion: ${worlds} two-year worlds of each kind`, ...table(header, rows), '');
}
