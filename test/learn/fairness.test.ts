// With no costs, signals that know nothing must earn nothing, however long the candles are.
import { describe, expect, it } from 'vitest';
import { readCandles } from '../../src/adapters/files/candles.ts';
import { randomCandle } from '../../src/backtest/synthetic.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { firstAtOrAfter, seriesOf } from '../../src/domain/candles.ts';
import { startParams } from '../../src/domain/parameters.ts';
import { signOf } from '../../src/domain/position.ts';
import { trialRun } from '../../src/learn/gate/measure.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { mean } from '../../src/lib/statistics.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, YEAR_DAYS } from '../../src/lib/time.ts';
import { resample } from '../../src/perceive/merge.ts';
import { paperDaemon } from '../support/daemon.ts';
import { NO_COSTS, replayOf, START, signal } from '../support/replay.ts';
import { hasShared, shared } from '../support/shared.ts';

const setup = setupOf(parseConfig(NO_COSTS), { mode: 'replay' });
const params = startParams(setup.playbook.params);
const OPENINGS = [signal('open_long'), signal('open_short')];

const seeds = (count) => Array.from({ length: count }, (_, seed) => seed + 1);
const toss = (random) => OPENINGS[Math.floor(random.next() * 2)];
const pointsAYear = (profit, { time, stepMs }) =>
  (100 * profit * YEAR_DAYS * DAY_MS) / (setup.capital * time.length * stepMs);

function randomWalk(stepMs, days, random) {
  const candles = [];
  for (let time = START; time < START + days * DAY_MS; time += stepMs)
    candles.push(randomCandle(time, candles.at(-1)?.close ?? 60_000, 0, 0.025 * Math.sqrt(stepMs / DAY_MS), random));
  return seriesOf(candles, stepMs);
}

const cueOf = ({ action, direction, confidence, technical_view, news_view, reason }, time, price) => {
  return { time, price, action, direction, confidence, technical_view, news_view, reason, closes: null };
};

/** The trades of the signal backtest, with a coin tossed every four hours. */
function tossedTrades(candles, random, changes = {}) {
  const signals = [];
  for (let index = 0; index < candles.time.length; index += (4 * HOUR_MS) / candles.stepMs)
    signals.push(cueOf(toss(random), candles.time[index], candles.open[index]));
  const trial = trialRun({ ...params, ...changes }, setup);
  trial.play({ candles, signals, funding: [] });
  return trial.run().trades;
}

/**
 * Holding each trade until its last candle closes earns nothing on average on a random walk, and is nearly all of the
 * noise. What the trades made beyond that has the same mean as their profit, and needs far fewer seeds to show it.
 */
function expectedPoints(trades, series) {
  const beyondHolding = trades.map(({ side, quantity, entryPrice, closedAt, netPnl }) => {
    const close = series.close[firstAtOrAfter(series.time, closedAt + 1) - 1];
    return netPnl - signOf(side) * quantity * (close - entryPrice);
  });
  return pointsAYear(mean(beyondHolding) * beyondHolding.length, series);
}

describe('coin-toss signals with no costs', () => {
  it('earn nothing on random walks of 1m, 1h and 4h candles in the signal backtest', () => {
    const points = [
      [MINUTE_MS, 30, 4],
      [HOUR_MS, 365, 40],
      [4 * HOUR_MS, 365, 150],
    ].map(([stepMs, days, count]) =>
      mean(
        seeds(count).map((seed) => {
          const random = seededRandom(seed);
          const series = randomWalk(stepMs, days, random);
          const trades = tossedTrades(series, random).map((trade) => Object.assign(trade.position, trade));
          return expectedPoints(trades, series);
        }),
      ),
    );
    expect(Math.max(0, ...points) - Math.min(0, ...points)).toBeLessThan(1);
  });

  it.each([
    [0.8, 0.3],
    [0.3, 0.8],
  ])(
    'earn nothing with a stop of %d%% and a take-profit of %d%%, which long candles often both touch',
    (stop, target) => {
      for (const stepMs of [15 * MINUTE_MS, HOUR_MS, 4 * HOUR_MS]) {
        const trades = seeds(8).flatMap((seed) => {
          const random = seededRandom(seed);
          return tossedTrades(randomWalk(stepMs, 365, random), random, {
            hard_stop_pct: stop,
            take_profit_pct: target,
          });
        });
        // A fair game reaches the target first with these odds. Taking the stop first misses them by 0.1 on 4h candles.
        const won = mean(trades.map(({ exitReason }) => Number(exitReason === 'take_profit')));
        expect(Math.abs(won - stop / (stop + target))).toBeLessThan(0.012);
      }
    },
  );

  it('earn nothing on hourly candles in the whole loop', async () => {
    const points = [];
    for (const seed of seeds(3)) {
      const random = seededRandom(seed);
      const series = randomWalk(HOUR_MS, 365, random);
      const { journal } = await replayOf({
        series,
        script: ({ position }) => (position ? 'hold' : toss(random)),
        config: { ...NO_COSTS, limits: { max_drawdown_pct: 50 } },
        frozen: true,
        lean: true,
      });
      points.push(expectedPoints(journal.trades.closed(), series));
    }
    // Three years leave a standard error of 1.2 points. Another test holds the signal backtest to the loop's trades.
    expect(Math.abs(mean(points))).toBeLessThan(3);
  });

  it.skipIf(!hasShared)('earn the same on real BTC as 5m and as 1h candles', () => {
    const fine = readCandles(shared('market/btc-5m.csv'));
    const [onFine, onHourly] = [fine, resample(fine, HOUR_MS)].map((series) => {
      const profits = seeds(1000).map((seed) =>
        tossedTrades(series, seededRandom(seed)).reduce((sum, { netPnl }) => sum + netPnl, 0),
      );
      return pointsAYear(mean(profits), series);
    });
    expect(Math.abs(onFine - onHourly)).toBeLessThan(1);
  });
});

it.each([
  ['a swept stop at its level', [45_000, 50_000], 49_000],
  ['a stop that the high moved at the close', [55_000, 52_500], 52_500],
])('a paper daemon that catches up on missed minutes fills %s', async (_, prices, exitPrice) => {
  const rig = await paperDaemon({ startAt: START + 20 * SECOND_MS, venue: { price: 50_000 }, config: NO_COSTS });
  rig.venue.setPrice(50_000);
  rig.claude.next('decide', { answer: signal('open_long') });
  await rig.turn();
  rig.clock.advance(2 * MINUTE_MS);
  for (const price of prices) {
    rig.venue.setPrice(price);
    rig.clock.advance(10 * SECOND_MS);
  }
  await rig.restart(3 * MINUTE_MS);
  await rig.turn();
  expect(rig.trades()).toMatchObject([{ entry_price: 50_000, exit_price: exitPrice }]);
});
