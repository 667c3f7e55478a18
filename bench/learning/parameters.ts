// Does the gate keep out harmful changes, and still let the helpful ones in?

import { KINDS, type Kind, makeWorld, type Nature, START } from '../../sim/learning/worlds.ts';
import { print, table } from '../../src/cli/support/output.ts';
import type { Params } from '../../src/domain/parameters.ts';
import { atSizeOf, startParams } from '../../src/domain/parameters.ts';
import type { Change } from '../../src/learn/forward.ts';
import { trialRun } from '../../src/learn/gate/measure.ts';
import { mean } from '../../src/lib/statistics.ts';
import { DAY_MS, YEAR_DAYS } from '../../src/lib/time.ts';
import { meanText, ratioText } from './intervals.ts';
import { benchSetup, runWorld, WORLD_DAYS, type WorldResult } from './run.ts';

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

function worthOf(nature: Nature, params: Params): number {
  return worths.getOrInsertComputed(nature, worthIn)(params);
}

/** Judged by the world as it was when the change was made. */
function isHarmful({ version, from, to }: Change, { natures }: Kind): boolean {
  const nature = natures[version.createdAt < START + (WORLD_DAYS * DAY_MS) / 2 ? 0 : 1];
  return worthOf(nature, to) < worthOf(nature, from);
}

export async function benchParameters(worlds: number, firstSeed: number): Promise<void> {
  const rows: string[][] = [];
  const all = { gated: [] as number[], adoptAll: [] as number[] };
  for (const [index, kind] of KINDS.entries()) {
    const setup = benchSetup(kind.start);
    const [frozen, adoptAll, gated]: [WorldResult[], WorldResult[], WorldResult[]] = [[], [], []];
    for (let seed = firstSeed; seed < firstSeed + worlds; seed++) {
      const world = makeWorld(kind.natures, WORLD_DAYS, seed * KINDS.length + index);
      frozen.push(await runWorld(world, setup, 'frozen'));
      adoptAll.push(await runWorld(world, setup, 'adopt-all'));
      gated.push(await runWorld(world, setup, 'gated'));
    }

    const harmful = (results: WorldResult[]) =>
      results.map(({ changes }) => changes.filter((change) => isHarmful(change, kind)).length);
    all.gated.push(...harmful(gated));
    all.adoptAll.push(...harmful(adoptAll));
    rows.push([
      kind.name,
      ...[frozen, adoptAll, gated].map((results) => meanText(results.map(({ profitPct }) => profitPct))),
      ...[adoptAll, gated].map((results) => meanText(harmful(results))),
      ratioText(harmful(gated), harmful(adoptAll)),
    ]);
  }

  const header = ['world', 'frozen %', 'adopt-all %', 'gated %', 'harmful, adopt-all', 'harmful, gated', 'ratio'];
  const total = ['all', '', '', '', '', '', ratioText(all.gated, all.adoptAll)];
  print(`Parameters: ${worlds} two-year worlds of each kind`, ...table(header, [...rows, total]), '');
}
