import { describe, expect, it } from 'vitest';
import { NO_COSTS, replayOf, signal, warmedUp } from '../support/replay.ts';

const flat = (hours) => warmedUp(Array(hours).fill(100));
const blocks = ({ decisions }, count) => decisions.slice(0, count).map((decision) => decision.blocked_by);

describe('a signal', () => {
  it.each([
    ['conflict', signal('open_long', { news_view: 'bearish' })],
    ['conflict', signal('open_long', { technical_view: 'neutral', news_view: 'bullish' })],
    ['conflict', signal('open_short', { news_view: 'bullish' })],
    ['contradiction', signal('open_long', { direction: 'short' })],
    ['min_confidence', signal('open_long', { confidence: 64.9 })],
    ['position_mismatch', signal('add_long')],
    ['position_mismatch', signal('close')],
    ['analyst_failed', { ok: false, failure: 'invalid', detail: 'Cut off.', costUsd: 0, callId: null }],
    ['budget', { ok: false, failure: 'budget', detail: 'Spent.', costUsd: 0, callId: null }],
  ])('is stopped by %s', async (rule, given) => {
    const { decisions, trades } = await replayOf({ series: flat(2), script: [given] });
    expect(decisions[0]).toMatchObject({ blocked_by: rule, executed: false });
    expect(trades).toEqual([]);
  });

  it('opens with no news, at exactly the confidence floor, sized by its confidence', async () => {
    const script = [signal('open_long', { news_view: 'no_data', confidence: 65 })];
    const { trades, decisions } = await replayOf({ series: flat(2), script, config: NO_COSTS });
    expect(decisions[0]).toMatchObject({ executed: true, blocked_by: null });
    expect(trades[0].quantity).toBe(13);
  });

  it('may always close, whatever its views and confidence', async () => {
    const close = signal('close', { confidence: 0, technical_view: 'bullish', news_view: 'bearish' });
    const { trades } = await replayOf({ series: flat(3), script: ['open_long', close] });
    expect(trades[0].exit_reason).toBe('signal');
  });

  it('never reverses a position', async () => {
    const result = await replayOf({ series: flat(4), script: ['open_long', 'open_short', 'add_short', 'open_long'] });
    expect(blocks(result, 4)).toEqual([null, 'position_mismatch', 'position_mismatch', 'position_mismatch']);
  });

  it('is dropped when the next open has run too far', async () => {
    expect(blocks(await replayOf({ series: warmedUp([101.5, 101.5]), script: ['open_long'] }), 1)).toEqual([
      'price_moved',
    ]);
  });
});

describe('size', () => {
  it('is trimmed to the position cap, and then refused', async () => {
    const config = { ...NO_COSTS, limits: { max_single_pos_pct: 15 } };
    const result = await replayOf({ series: flat(4), script: ['open_long', 'add_long', 'add_long'], config });
    expect(blocks(result, 3)).toEqual([null, null, 'position_cap']);
    expect(result.trades[0].fills.map((fill) => fill.quantity)).toEqual([20, 10, 30]);
  });

  it('stops growing at the add cap', async () => {
    const config = { limits: { max_total_add_count: 1, max_single_pos_pct: 35 } };
    const result = await replayOf({ series: flat(4), script: ['open_long', 'add_long', 'add_long'], config });
    expect(blocks(result, 3)).toEqual([null, null, 'add_cap']);
  });

  it('is rounded down to the step', async () => {
    const config = { paper: { quantity_step: 7 } };
    expect((await replayOf({ series: flat(2), script: ['open_long'], config })).trades[0].quantity).toBe(14);
  });

  it('is skipped below the minimum, with the equity that it needs', async () => {
    const config = { paper: { equity: 100, min_quantity: 1 } };
    const { decisions } = await replayOf({ series: flat(2), script: ['open_long'], config });
    expect(decisions[0].blocked_by).toBe('min_order');
    expect(decisions[0].blocked_detail).toMatch(/equity of 500\.0\d USDT/);
  });
});

it('a replay goes on trading at one unchanging price', async () => {
  const { trades } = await replayOf({
    series: flat(60),
    config: NO_COSTS,
    script: ({ position }) => (position ? 'close' : 'open_long'),
  });
  expect(trades).toHaveLength(30);
});

describe('a breaker', () => {
  const openAlways = ({ position }) => (position ? 'hold' : 'open_long');
  const reopenedAt = ({ trades }, index) => trades[index].opened_at;

  it('on daily loss blocks new risk until midnight UTC', async () => {
    const series = warmedUp([100, ...Array(30).fill(80)]);
    const result = await replayOf({ series, script: openAlways, config: NO_COSTS });
    expect(result.decisions[2].blocked_by).toBe('daily_loss');
    expect(reopenedAt(result, 1)).toBe('2025-01-06T00:00:00Z');
  });

  it('counts an open loss, and still lets the position out', async () => {
    const config = { ...NO_COSTS, limits: { max_drawdown_pct: 0.2 } };
    const result = await replayOf({
      series: warmedUp([[100, 100, 98.5, 98.5], 98.5, 98.5]),
      script: ['open_long', 'add_long', 'close'],
      config,
    });
    expect(blocks(result, 3)).toEqual([null, 'drawdown', null]);
    expect(result.trades[0].exit_reason).toBe('signal');
  });

  it('on drawdown never lifts by itself, and the replay says when it tripped', async () => {
    const config = { ...NO_COSTS, limits: { max_drawdown_pct: 3.5 } };
    const result = await replayOf({ series: warmedUp([100, ...Array(72).fill(80)]), script: openAlways, config });
    expect(result.trades).toHaveLength(1);
    expect(result.summary.drawdown_tripped_at).toBe('2025-01-05T05:00:00Z');
    expect(result.decisions.at(-1)).toMatchObject({ action: 'open_long', blocked_by: 'drawdown' });
  });

  it('rests after a run of losses', async () => {
    const script = ({ position }) => (position ? 'close' : 'open_long');
    const result = await replayOf({ series: flat(24), script });
    expect(result.trades[3].closed_at).toBe('2025-01-05T11:00:00Z');
    expect(reopenedAt(result, 4)).toBe('2025-01-05T23:00:00Z');
    expect(result.events.filter(({ type }) => type === 'breaker').map(({ on }) => on)).toEqual([true, false]);
  });
});
