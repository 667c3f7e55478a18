// Made-up markets whose signals have a known edge, for checking the luck test against the truth.
import { compareVariants } from '../src/backtest/compare/compare.ts';
import { Sweep } from '../src/backtest/compare/sweep.ts';
import { oppositeOf, recordedSignal } from '../src/backtest/recorded-signals.ts';
import { randomCandle } from '../src/backtest/synthetic.ts';
import { gridOf, Overrides } from '../src/cli/support/overrides.ts';
import { parseConfig } from '../src/config/load.ts';
import { setupOf } from '../src/config/setup.ts';
import { type Candle, seriesOf } from '../src/domain/candles.ts';
import { startParams } from '../src/domain/parameters.ts';
import type { RecordedSignal } from '../src/domain/recorded-signal.ts';
import { seededRandom } from '../src/lib/random.ts';
import { DAY_MS, YEAR_DAYS } from '../src/lib/time.ts';

const START = Date.UTC(2023, 0, 1);
const DAILY_VOLATILITY = 0.02;
const DAYS_ON_A_SIDE = 3;

interface World {
  seed: number;
  /** The yearly Sharpe ratio of always holding the side that the signals name. */
  edge: number;
  days: number;
  stepMs: number;
  grid: Record<string, number[]>;
}

/** Compares a grid on a random walk with clustered volatility. There are no costs, so no edge means no expected return. */
export function compareInWorld({ seed, edge, days, stepMs, grid }: World) {
  const random = seededRandom(seed);
  const stepDays = stepMs / DAY_MS;
  const candles: Candle[] = [];
  const signals: RecordedSignal[] = [];
  let long = random.next() < 0.5;
  let heat = 0;
  for (let time = START; time < START + days * DAY_MS; time += stepMs) {
    const open = candles.at(-1)?.close ?? 100;
    if (random.next() < stepDays / DAYS_ON_A_SIDE) long = !long;
    const [direction, view] = long ? (['long', 'bullish'] as const) : (['short', 'bearish'] as const);
    const confidence = 60 + 30 * random.next();
    const signal = {
      action: 'hold',
      direction,
      confidence,
      technical_view: view,
      news_view: 'no_data',
      reason: '',
    } as const;
    signals.push(recordedSignal(signal, oppositeOf(direction), time, open));

    heat += -heat * (stepDays / 10) + 0.1 * Math.sqrt(stepDays) * random.normal();
    const volatility = DAILY_VOLATILITY * Math.exp(heat) * Math.sqrt(stepDays);
    const drift = (long ? 1 : -1) * edge * volatility * Math.sqrt(stepDays / YEAR_DAYS);
    candles.push(randomCandle(time, open, drift, volatility, random));
  }

  const written = { paper: { fee_pct: 0, slippage_pct: 0 } };
  const overrides = new Overrides(parseConfig(written), written);
  const variantOf = (given: Record<string, unknown>) => {
    const setup = setupOf(overrides.apply(given), { timeframeMs: stepMs });
    return { given, params: startParams(setup.playbook.params), settings: setup };
  };
  const times = Array.from({ length: days + 1 }, (_, day) => START + day * DAY_MS);
  return compareVariants({
    sweep: new Sweep({ series: seriesOf(candles, stepMs), funding: [], signals, times }),
    variants: gridOf(Object.entries(grid).map(([key, values]) => ({ key, values }))).map(variantOf),
    today: variantOf({}),
    prices: times.map((_, day) => (candles[day / stepDays] ?? (candles.at(-1) as Candle)).open),
    analyst: 'made up',
  }).comparison;
}
