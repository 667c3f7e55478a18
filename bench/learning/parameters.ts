// Does the gate keep out harmful changes, and still let the helpful ones in?

import { KINDS, type Kind, makeWorld, type Nature, START } from '../../sim/learning/worlds.ts';
import { print, table } from '../../src/cli/support/output.ts';
import type { Params } from '../../src/domain/parameters.ts';
import { atSizeOf, startParams } from '../../src/domain/parameters.ts';
import type { Change } from '../../src/learn/forward.ts';
import { trialRun } from '../../src/learn/gate/measure.ts';
import { mean } from '../../src/lib/statistics.ts';
import { DAY_MS, YEAR_DAYS } from '../../src/lib/time.ts';
import { meanText, ratioText, shareText } from './intervals.ts';
import { benchSetup, liveYear, WAYS, type Way, type Year } from './year.ts';

const FRESH_YEARS = 10;
const FRESH_SEED = 7;

/** Mean daily return on years that no learner saw. It is measured at one size and scaled, which lets runs be shared. */
function worthIn(nature: Nature): (params: Params) => number {
  const setup = benchSetup();
  const unit = startParams(setup.playbook.params);
  const { series, signals } = makeWorld([nature, nature], FRESH_YEARS * YEAR_DAYS, FRESH_SEED);
  const known = new Map<string, number>();
  return (params) => {
    const sized = atSizeOf(params, unit);
    const key = JSON.stringify(sized);
    if (!known.has(key)) {
      const trial = trialRun(sized, setup);
      trial.play({ candles: series, signals, funding: [] });
      known.set(key, mean(trial.run().returns));
    }
    return (known.get(key) ?? 0) * params.base_pos_pct;
  };
}

const worths = new Map<Nature, ReturnType<typeof worthIn>>();

export function worthOf(nature: Nature, params: Params): number {
  const worth = worths.get(nature) ?? worthIn(nature);
  worths.set(nature, worth);
  return worth(params);
}

/** Judged by the world as it was when the change was made. */
function isHarmful({ version, from, to }: Change, { natures }: Kind): boolean {
  const nature = natures[version.createdAt < START + (YEAR_DAYS * DAY_MS) / 2 ? 0 : 1];
  return worthOf(nature, to) < worthOf(nature, from);
}

export async function benchParameters(worlds: number, firstSeed: number): Promise<void> {
  const profits: string[][] = [];
  const verdicts: string[][] = [];

  for (const [index, kind] of KINDS.entries()) {
    const setup = benchSetup(kind.start);
    const years: Record<Way, Year[]> = { frozen: [], 'adopt-all': [], gated: [] };
    for (let seed = firstSeed; seed < firstSeed + worlds; seed++) {
      const world = makeWorld(kind.natures, YEAR_DAYS, seed * KINDS.length + index);
      for (const way of WAYS) years[way].push(await liveYear(world, setup, way));
    }

    const harmful = (way: Way) => years[way].map(({ changes }) => changes.filter((one) => isHarmful(one, kind)).length);
    const raised = ({ changes }: Year) =>
      changes.some(({ to }) => to.base_pos_pct > setup.playbook.params.base_pos_pct.start);
    const lead = (way: Way, key: 'profitPct' | 'equalSizeProfitPct') =>
      meanText(years.gated.map((year, world) => year[key] - (years[way][world]?.[key] ?? 0)));

    for (const way of WAYS) {
      profits.push([
        kind.name,
        way,
        meanText(years[way].map((year) => year.profitPct)),
        mean(years[way].map((year) => year.changes.length)).toFixed(1),
        meanText(harmful(way)),
        shareText(years[way].filter(raised).length, worlds),
      ]);
    }
    verdicts.push([
      kind.name,
      ratioText(harmful('gated'), harmful('adopt-all')),
      lead('adopt-all', 'profitPct'),
      lead('adopt-all', 'equalSizeProfitPct'),
      lead('frozen', 'equalSizeProfitPct'),
    ]);
  }

  print(
    `Parameters: ${worlds} one-year worlds of each kind, with 95% intervals`,
    ...table(['world', 'way', 'profit %', 'changes', 'harmful', 'size raised in'], profits),
    '',
    ...table(
      ['world', 'harmful, gated / adopt-all', 'gated - adopt-all', 'at equal size', 'gated - frozen, equal size'],
      verdicts,
    ),
    '',
  );
}
