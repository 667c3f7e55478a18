import { print } from '../../src/cli/support/output.ts';
import { HOUR_MS, YEAR_DAYS } from '../../src/lib/time.ts';
import { startParams } from '../../src/playbook/bounds.ts';
import { compare, trialRun } from '../../src/playbook/gate/measure.ts';
import { type Cue, stretchOf } from '../../src/playbook/gate/tape.ts';
import type { Params } from '../../src/playbook/playbook.ts';
import { KINDS, type Kind, makeWorld, START } from './worlds.ts';
import { benchSetup } from './year.ts';

const TRIES = 200;

/** The worst case: a signal at every candle, so that a position is nearly always open, and a try over the whole year. */
export function benchTry(): void {
  const setup = benchSetup();
  const { series, cues: some } = makeWorld((KINDS[1] as Kind).natures, YEAR_DAYS, 1);
  const cues = Array.from(series.time, (time, hour) => ({
    ...(some[hour % some.length] as Cue),
    time,
    price: series.open[hour] as number,
  }));
  const run = (params: Params) => {
    const trial = trialRun(params, setup);
    trial.play(stretchOf({ series, funding: [] }, cues, START, START + cues.length * HOUR_MS));
    return trial.run();
  };

  const start = startParams(setup.playbook.params);
  const incumbent = run(start);
  const timesMs = Float64Array.from({ length: TRIES }, (_, index) => {
    const begun = performance.now();
    compare(run({ ...start, hard_stop_pct: 1 + index / 100 }), incumbent);
    return performance.now() - begun;
  }).sort();
  const at = (share: number) => timesMs[Math.floor(share * TRIES)]?.toFixed(1);
  print(
    `One gate try over ${cues.length} hourly signals and candles: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`,
    '',
  );
}
