import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { PARAM_NAMES } from '../../src/domain/parameters.ts';
import { signalSchema } from '../../src/domain/signal.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { answer, replayOf, signal } from '../support/replay.ts';

const field = (name) => fc.constantFrom(...signalSchema.shape[name].options);
const confidence = fc.integer({ min: 0, max: 100 });
const anyReply = fc.oneof(
  {
    weight: 3,
    arbitrary: fc
      .tuple(field('action'), fc.integer({ min: 50, max: 100 }))
      .map(([action, confidence]) => signal(action, { confidence })),
  },
  fc.record({
    action: field('action'),
    direction: field('direction'),
    confidence,
    technical_view: field('technical_view'),
    news_view: field('news_view'),
    reason: fc.string(),
  }),
  fc.constant({ ok: false, failure: 'invalid', detail: 'Not JSON.', costUsd: 0, callId: null }),
);
const anyNumber = fc.oneof(fc.double(), fc.double({ min: 0, max: 100 }));
const anyWorld = fc.record({
  seed: fc.nat(),
  replies: fc.array(anyReply, { minLength: 30, maxLength: 90 }),
  proposals: fc.array(fc.record(Object.fromEntries(PARAM_NAMES.map((name) => [name, anyNumber]))), {
    minLength: 1,
    maxLength: 5,
  }),
  limits: fc.record({
    leverage: fc.integer({ min: 1, max: 3 }),
    max_single_pos_pct: fc.integer({ min: 5, max: 24 }),
    max_total_add_count: fc.integer({ min: 0, max: 3 }),
  }),
  step: fc.constantFrom(0, 0.001),
});

function run({ seed, replies, proposals, limits, step }, change = (history) => history) {
  const seen = [];
  let asked = 0;
  const result = replayOf({
    ...change(syntheticMarket({ seed, days: 16, stepMs: HOUR_MS })),
    config: { limits, paper: { quantity_step: step }, playbook: { update: { reviews: 3, every: '1d' } } },
    script: (input) => replies[seen.push(input) % replies.length],
    proposer: {
      name: 'scripted',
      propose: async () => answer({ rules: [], params: proposals[asked++ % proposals.length] }),
    },
    adoptAll: true,
  });
  return result.then((outcome) => ({ ...outcome, seen }));
}

// Shrinking would replay thousands of worlds, so a failure is reported as it was found.
const holds = (check, extra = []) =>
  fc.assert(fc.property(anyWorld, ...extra, check), { seed: 2, numRuns: 30, endOnFailure: true });

it('no run of model replies breaks a cap, a bound or the conflict rule', async () => {
  let entries = 0;
  const versions = new Set();
  await holds(async (world) => {
    const { seen, decisions, trades, events, setup, journal } = await run(world);
    for (const { playbook } of seen) {
      versions.add(playbook.version);
      for (const [name, { min, max }] of Object.entries(setup.playbook.params)) {
        if (!(playbook.params[name] >= min && playbook.params[name] <= max)) expect.fail(`${name} is out of bounds`);
      }
    }
    for (const [index, { action, executed, technical_view, news_view, confidence }] of decisions.entries()) {
      if (!executed || action === 'close') continue;
      const long = action.endsWith('long');
      expect(technical_view).toBe(long ? 'bullish' : 'bearish');
      expect(news_view).not.toBe(long ? 'bearish' : 'bullish');
      expect(confidence).toBeGreaterThanOrEqual(seen[index].playbook.params.min_confidence);
    }
    const equityAt = new Map(journal.equity.all().map(({ time, equity }) => [time, equity]));
    for (const { decision, order } of events.filter((event) => event.order)) {
      entries++;
      // An opening can follow a stop at the same open, so the position that the analyst saw counts only for an add.
      const held = decision.signal.action.startsWith('add') ? decision.input.position.quantity : 0;
      const margin = ((order.quantity + held) * order.price) / world.limits.leverage;
      // Funding can fall due between the close and the fill.
      expect(margin / equityAt.get(decision.time)).toBeLessThanOrEqual(world.limits.max_single_pos_pct / 100 + 1e-4);
    }
    for (const trade of trades) {
      expect(trade.adds).toBeLessThanOrEqual(world.limits.max_total_add_count);
      const sign = trade.side === 'long' ? 1 : -1;
      const stops = journal.orders
        .ofTrade(trade.id)
        .filter(({ role, status }) => role === 'stop' && status !== 'failed');
      const levels = stops.map(({ price }) => sign * price);
      expect(levels).toEqual(levels.toSorted((a, b) => a - b));
    }
  });
  expect(entries).toBeGreaterThan(500);
  expect(versions.size).toBeGreaterThan(5);
});

it('the books balance: fills explain each trade, and trades explain equity', () =>
  holds(async (world) => {
    const { trades, summary, broker } = await run(world);
    for (const { fills, net_pnl, fees, funding } of trades) {
      const sum = (value) => fills.reduce((total, fill) => total + value(fill, fill.side === 'buy' ? 1 : -1), 0);
      expect(sum((fill, sign) => sign * fill.quantity)).toBeCloseTo(0, 9);
      expect(sum((fill) => fill.fee)).toBeCloseTo(fees, 9);
      expect(sum((fill, sign) => -sign * fill.quantity * fill.price) - fees - funding).toBeCloseTo(net_pnl, 6);
    }
    expect(summary.end_equity).toBeCloseTo(
      trades.reduce((equity, trade) => equity + trade.net_pnl, 10_000),
      6,
    );
    expect((await broker.balance()).total).toBeCloseTo(summary.end_equity, 6);
    expect(await broker.book()).toMatchObject({ position: 0, orders: [] });
    expect(summary.reviews).toBe(trades.length);
  }));

it('changing the future changes no earlier decision', () =>
  holds(
    async (world, cut) => {
      const cutAt = Date.UTC(2025, 0, 1) + cut * HOUR_MS;
      const original = await run(world);
      const changed = await run(world, ({ series, headlines, funding }) => {
        for (const name of ['open', 'high', 'low', 'close', 'volume']) {
          series[name] = series[name].map((value, index) => (index < cut ? value : value * 1.3));
        }
        return {
          series,
          headlines: headlines.map((headline) =>
            headline.time > cutAt ? { ...headline, title: 'Bitcoin crashes' } : headline,
          ),
          funding: funding.map((rate) => (rate.time > cutAt ? { ...rate, rate: 0.01 } : rate)),
        };
      });
      // The decision at the cut sees the same past; only its fill lies in the changed future.
      expect(changed.seen.slice(0, cut - 99)).toEqual(original.seen.slice(0, cut - 99));
      expect(changed.decisions.slice(0, cut - 100)).toEqual(original.decisions.slice(0, cut - 100));
      expect(changed.seen[cut - 99].snapshot).not.toEqual(original.seen[cut - 99].snapshot);
    },
    [fc.integer({ min: 110, max: 370 })],
  ));

it('a lean replay gives the same result as one that journals everything', async () => {
  const history = syntheticMarket({ seed: 5, days: 120, stepMs: HOUR_MS / 4 });
  const [full, lean] = [await replayOf(history), await replayOf({ ...history, lean: true })];
  expect(full.trades.length).toBeGreaterThan(30);
  expect(lean.trades).toEqual(full.trades);
  expect({ ...lean.summary, ...lean.tally }).toEqual({ ...full.summary, ...full.tally });
});

it.each([1e-10, 1e-6, 1e-3])('prices scaled by %d make the same trades', async (scale) => {
  const { series } = syntheticMarket({ seed: 6, days: 200, stepMs: HOUR_MS });
  const scaled = { ...series };
  for (const name of ['open', 'high', 'low', 'close']) scaled[name] = series[name].map((price) => price * scale);
  const [plain, small] = [await replayOf({ series, frozen: true }), await replayOf({ series: scaled, frozen: true })];
  expect(small.tally).toEqual(plain.tally);
  expect(small.summary.trades).toBe(plain.summary.trades);
  expect(small.summary.end_equity).toBeCloseTo(plain.summary.end_equity, 2);
});
