import { KINDS, type Kind, makeWorld, START } from '../../sim/learning/worlds.ts';
import { print } from '../../src/cli/support/output.ts';
import type { Params } from '../../src/domain/parameters.ts';
import { startParams } from '../../src/domain/parameters.ts';
import type { RecordedSignal } from '../../src/domain/signal-backtest.ts';
import { compare, trialRun } from '../../src/learn/gate/measure.ts';
import { segmentOf } from '../../src/learn/gate/signal-history.ts';
import { HOUR_MS, YEAR_DAYS } from '../../src/lib/time.ts';
import { benchSetup } from './run.ts';

const TRIES = 200;

/** The worst case: a signal at every candle, so that a position is nearly always open, and a try over the whole year. */
export function benchTry(): void {
  const setup = benchSetup();
  const { series, signals: some } = makeWorld((KINDS[1] as Kind).natures, YEAR_DAYS, 1);
  const signals = Array.from(series.time, (time, hour) => ({
    ...(some[hour % some.length] as RecordedSignal),
    time,
    price: series.open[hour] as number,
  }));
  const run = (params: Params) => {
    const trial = trialRun(params, setup);
    trial.play(segmentOf({ series, funding: [] }, signals, START, START + signals.length * HOUR_MS));
    return trial.run();
  };

  const start = startParams(setup.playbook.params);
  const incumbent = run(start);
  const begun = process.cpuUsage();
  for (let index = 0; index < TRIES; index++) compare(run({ ...start, hard_stop_pct: 1 + index / 100 }), incumbent);
  const { user, system } = process.cpuUsage(begun);
  const tryMs = (user + system) / 1000 / TRIES;
  print(`One gate try over ${signals.length} hourly signals and candles: ${tryMs.toFixed(1)} ms of CPU`, '');
}
