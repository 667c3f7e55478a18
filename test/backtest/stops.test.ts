import { describe, expect, it } from 'vitest';
import { HOUR_MS, iso } from '../../src/lib/time.ts';
import { FIRST, NO_COSTS, replayOf, warmedUp } from '../support/replay.ts';

// Entries fill at 100. The hard stop is 2% away; the trailing stop arms at +2% and follows 1% behind.
const cases = [
  ['a low that stops short of the stop leaves the trade open', 'open_long', [[100, 101, 98.01, 99]], 'end_of_data', 99],
  ['a touch of the hard stop fills at it', 'open_long', [[100, 101, 98, 99]], 'hard_stop', 98],
  ['a violent candle fills at the level too', 'open_long', [[100, 100, 88, 95]], 'hard_stop', 98],
  ['a gap through the stop fills at the gap', 'open_long', [100, [95, 99, 94, 99]], 'hard_stop', 95],
  ['a candle that reaches both ends is stopped first', 'open_long', [[100, 110, 98, 109]], 'hard_stop', 98],
  ['a gain below the activation does not trail', 'open_long', [[100, 101.9, 100, 100], 99], 'end_of_data', 99],
  ['a gain of exactly the activation trails', 'open_long', [[100, 102, 100, 100]], 'trailing_stop', 100],
  ['a high does not move the stop for the low beside it', 'open_long', [[100, 110, 99, 110]], 'end_of_data', 110],
  ['a close beyond the moved stop exits at the close', 'open_long', [[100, 110, 99, 105], 120], 'trailing_stop', 105],
  [
    'the next candle meets the moved stop',
    'open_long',
    [
      [100, 110, 99, 110],
      [110, 110, 100, 110],
    ],
    'trailing_stop',
    108.9,
  ],
  [
    'the trailing stop never retreats',
    'open_long',
    [100, 110, 109.5, [109.5, 109.5, 108.9, 109]],
    'trailing_stop',
    108.9,
  ],
  ['a short is stopped above its entry', 'open_short', [[100, 102, 99, 101]], 'hard_stop', 102],
  ['a short trails above its lowest price', 'open_short', [100, 90, [90, 90.9, 90, 90]], 'trailing_stop', 90.9],
  ['a gap past liquidation costs the margin and no more', 'open_long', [100, 30], 'liquidation', 50],
];

describe('a stop', () => {
  it.each(cases)('%s', async (_name, action, rows, reason, price) => {
    const { trades } = await replayOf({ series: warmedUp(rows), script: [action], config: NO_COSTS, frozen: true });
    expect(trades).toHaveLength(1);
    expect(trades[0].exit_reason).toBe(reason);
    expect(trades[0].exit_price).toBeCloseTo(price, 9);
  });

  it.each([
    ['twice when a candle sweeps it', [[100, 100, 90, 95]], 100.1 * 0.98 * 0.998],
    ['once at a gap', [100, 95], 95 * 0.999],
  ])('slips %s', async (_name, rows, price) => {
    const config = { paper: { slippage_pct: 0.1 } };
    const { trades } = await replayOf({ series: warmedUp(rows), script: ['open_long'], config });
    expect(trades[0].exit_price).toBeCloseTo(price, 9);
  });

  it('is 2% of price at 10x leverage, not of margin', async () => {
    const limits = { leverage: 10, max_single_pos_pct: 5 };
    const series = warmedUp([
      [100, 100, 98.5, 99],
      [99, 99, 98, 98],
    ]);
    const { trades } = await replayOf({ series, script: ['open_long'], config: { ...NO_COSTS, limits } });
    expect(trades).toMatchObject([{ exit_reason: 'hard_stop', exit_price: 98, quantity: 50, net_pnl: -100 }]);
  });

  it('is not loosened by an add at a worse price', async () => {
    const series = warmedUp([[100, 100, 99, 99], 99, [99, 99, 98, 98]]);
    const { trades } = await replayOf({ series, script: ['open_long', 'add_long'], config: NO_COSTS });
    expect(trades).toMatchObject([{ adds: 1, exit_reason: 'hard_stop', exit_price: 98 }]);
  });

  it('starts afresh after a big winner', async () => {
    const series = warmedUp([100, 150, 100, 100, 101, 99]);
    const { trades } = await replayOf({ series, script: ['open_long', 'hold', 'hold', 'open_long'], config: NO_COSTS });
    expect(trades.map((trade) => trade.exit_reason)).toEqual(['trailing_stop', 'end_of_data']);
  });
});

describe('a simulated trade', () => {
  it('fills at the next open, and pays slippage, fees and funding', async () => {
    const funding = [0, 1, 2, 3].map((hours) => ({ time: FIRST + hours * HOUR_MS, rate: 0.001 }));
    const series = warmedUp([100.5, 100.5, 101, 101]);
    const { trades, summary } = await replayOf({ series, funding, script: ['open_long', 'hold', 'close'] });

    const quantity = 2000 / 100.5;
    const [entry, exit] = [100.5 * 1.0002, 101 * 0.9998];
    const fees = quantity * (entry + exit) * 0.0005;
    const paid = quantity * (100.5 + 101) * 0.001;
    expect(trades[0]).toMatchObject({
      opened_at: iso(FIRST),
      closed_at: iso(FIRST + 2 * HOUR_MS),
      exit_reason: 'signal',
    });
    expect(trades[0].fills.map((fill) => fill.price)).toEqual([expect.closeTo(entry, 9), expect.closeTo(exit, 9)]);
    expect(trades[0].fees).toBeCloseTo(fees, 6);
    expect(trades[0].funding).toBeCloseTo(paid, 6);
    expect(summary.end_equity).toBeCloseTo(10_000 + quantity * (exit - entry) - fees - paid, 6);
  });

  it('is paid funding when short', async () => {
    const funding = [{ time: FIRST + HOUR_MS, rate: 0.001 }];
    const { summary } = await replayOf({
      series: warmedUp([100, 100]),
      funding,
      script: ['open_short'],
      config: NO_COSTS,
    });
    expect(summary.funding).toBeCloseTo(-2, 9);
  });

  it('pays every funding of a long gap', async () => {
    const series = warmedUp([100, 100]);
    series.time[101] += 59 * HOUR_MS;
    const funding = Array.from({ length: 60 }, (_, hour) => ({ time: FIRST + (hour + 1) * HOUR_MS, rate: 0.0001 }));
    const { summary } = await replayOf({ series, funding, script: ['open_long'], config: NO_COSTS });
    expect(summary.funding).toBeCloseTo(60 * 0.2, 9);
  });

  it('takes its outcome from net profit', async () => {
    const { trades } = await replayOf({ series: warmedUp([100, 100.05, 100.05]), script: ['open_long', 'close'] });
    expect(trades[0].exit_price).toBeGreaterThan(trades[0].entry_price);
    expect(trades[0].review.outcome).toBe('loss');
  });
});
