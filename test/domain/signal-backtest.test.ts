import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { startParams } from '../../src/domain/parameters.ts';
import { SignalBacktest } from '../../src/domain/signal-backtest.ts';
import { EvidenceStore } from '../../src/journal/evidence.ts';
import { JournalSignalHistory } from '../../src/learn/gate/signal-history.ts';
import { DAY_MS, floorTo } from '../../src/lib/time.ts';
import { replayOf, warmedUp } from '../support/replay.ts';
import { anyWorld, runWorld } from './worlds.ts';

it("makes the loop's trades under any settings and signals, news outages included", async () => {
  const seen = new Set();
  const property = fc.property(anyWorld, async (world) => {
    const { setup, journal, series, funding, tally, summary } = await runWorld(world);
    const backtest = new SignalBacktest(startParams(setup.playbook.params), setup);
    const signals = journal.store(EvidenceStore).signals(null, 0, Number.MAX_SAFE_INTEGER);
    backtest.play({ candles: series, signals, funding });
    backtest.finish();

    const trades = journal.trades.closed();
    // A close signal on the very last candle ends a trade at the same time and price as the end of the data does.
    const end = backtest.state.lastClose.time;
    expect(backtest.trades).toHaveLength(trades.length);
    for (const [index, { position, ...trade }] of backtest.trades.entries()) {
      const { side, openedAt, closedAt, adds, exitReason, netPnl } = trades[index];
      const ending = closedAt < end - 1 && { closedAt, exitReason };
      expect({ ...position, ...trade }).toMatchObject({
        side,
        openedAt,
        adds,
        ...ending,
        netPnl: expect.closeTo(netPnl, 6),
      });
    }
    expect(backtest.state.equities.at(-1)).toBeCloseTo(summary.end_equity, 6);
    expect(backtest.state.breakers.maxDrawdownPct).toBeCloseTo(summary.max_drawdown_pct, 6);
    for (const name of [...trades.map(({ exitReason }) => exitReason), ...Object.keys(tally.blocked)]) seen.add(name);
  });
  await fc.assert(property, { seed: 1, numRuns: 60, endOnFailure: true });

  const exits = ['signal', 'hard_stop', 'trailing_stop', 'take_profit', 'max_hold', 'blackout', 'liquidation'];
  const blocks = ['news_down', 'side', 'cooldown', 'daily_loss', 'drawdown', 'loss_streak', 'price_moved', 'add_cap'];
  expect([...exits, ...blocks].filter((name) => !seen.has(name))).toEqual([]);
});

it.each([
  ['a market that shuts', { shutAtWeekends: true, blackouts: [] }],
  [
    'a blackout of three days',
    { shutAtWeekends: false, blackouts: [{ at: 80, lasts: 20, weekly: true, flat: false }] },
  ],
])('makes the same trades a day at a time from the journal as in one piece, through %s', async (_, closure) => {
  const property = fc.property(anyWorld, async (world) => {
    const { setup, journal, series, funding } = await runWorld({ ...world, ...closure, candles: ['4h', '4h'] });
    for (const rate of funding) journal.candles.addFunding(rate);
    // These exits keep a position open through days on which the recorded run was flat, and so asked for no signal.
    const params = { ...startParams(setup.playbook.params), hard_stop_pct: 4, take_profit_pct: 0, max_hold_candles: 0 };
    const [whole, daily] = [new SignalBacktest(params, setup), new SignalBacktest(params, setup)];
    const signals = journal.store(EvidenceStore).signals(null, 0, Number.MAX_SAFE_INTEGER);
    whole.play({ candles: series, signals, funding });
    const history = new JournalSignalHistory(journal, {
      analyst: journal.decisions.list(1)[0].analyst,
      timeframeMs: setup.timeframeMs,
    });
    await history.play(floorTo(series.time[0], DAY_MS), floorTo(series.time.at(-1), DAY_MS) + DAY_MS, [daily]);
    expect(daily.trades).toEqual(whole.trades);
  });
  await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
});

it('closes a position that the recorded run no longer held, when the analyst turns against it', async () => {
  const series = warmedUp([[100, 100, 97.5, 99], 99, 99, 99]);
  const { setup, journal, trades } = await replayOf({ series, script: ['open_long', 'open_short'], frozen: true });
  const wider = new SignalBacktest({ ...startParams(setup.playbook.params), hard_stop_pct: 4 }, setup);
  wider.play({ candles: series, signals: journal.store(EvidenceStore).signals(null, 0, Infinity), funding: [] });
  expect(trades[0].exit_reason).toBe('hard_stop');
  expect(wider.trades).toMatchObject([{ exitReason: 'signal', closedAt: series.time[101] }]);
});
