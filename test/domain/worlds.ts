// Arbitrary markets, settings and analyst replies for the property tests of the trading rules.
import * as fc from 'fast-check';
import { randomCandle } from '../../src/backtest/synthetic.ts';
import { seriesOf } from '../../src/domain/candles.ts';
import { NO_NEWS } from '../../src/domain/news.ts';
import { signalSchema } from '../../src/domain/signal.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { DAY_MS, durationMs, HOUR_MS, iso } from '../../src/lib/time.ts';
import { replayOf, START, signal } from '../support/replay.ts';

const DECISIONS = 200;
const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

const int = (min, max) => fc.integer({ min, max });
const tenths = (min, max) => int(min * 10, max * 10).map((value) => value / 10);
const orOff = (arbitrary) => fc.oneof(fc.constant(0), arbitrary);
const field = (name) => fc.constantFrom(...signalSchema.shape[name].options);

const anyReply = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.tuple(field('action'), int(55, 100)).map(([action, confidence]) => signal(action, { confidence })),
  },
  fc.record({
    action: field('action'),
    direction: field('direction'),
    confidence: int(0, 100),
    technical_view: field('technical_view'),
    news_view: field('news_view'),
    reason: fc.constant(''),
  }),
  fc.constantFrom('open_long', 'open_short').map((action) => ({ ...signal(action), action: 'hold' })),
  fc.constant({ ok: false, failure: 'invalid', detail: 'Not JSON.', costUsd: 0, callId: null }),
);

export const anyWorld = fc.record({
  seed: fc.nat(),
  candles: fc.constantFrom(['1h', '1h'], ['15m', '1h'], ['1m', '5m'], ['4h', '4h'], ['1d', '1d']),
  shutAtWeekends: fc.boolean(),
  jumpPct: fc.constantFrom(0, 2, 15),
  newsDownEvery: fc.constantFrom(0, 2, 5),
  replies: fc.array(anyReply, { minLength: 20, maxLength: 60 }),
  blackouts: fc.array(
    fc.record({ at: int(0, 4 * DECISIONS), lasts: int(1, 20), weekly: fc.boolean(), flat: fc.boolean() }),
    { maxLength: 3 },
  ),
  limits: fc.record({
    leverage: fc.constantFrom(1, 2, 10),
    max_total_add_count: int(0, 3),
    max_drawdown_pct: fc.constantFrom(3, 15, 100),
    max_entry_drift_pct: fc.constantFrom(1, 20),
    loss_streak: fc.record({ trades: int(1, 5), pause: fc.constantFrom('0s', '30m', '12h') }),
    sides: fc.constantFrom('both', 'both', 'long', 'short'),
  }),
  params: fc.record({
    min_confidence: int(55, 85),
    hard_stop_pct: tenths(0.8, 4),
    trail_activate_pct: tenths(0.5, 6),
    trail_giveback_pct: tenths(0.3, 3),
    take_profit_pct: orOff(tenths(0.2, 5)),
    max_hold_candles: orOff(int(1, 12)),
    cooldown_candles: orOff(int(1, 6)),
  }),
  contract: fc.record({
    quantityStep: fc.constantFrom(0, 0.001, 0.01),
    minQuantity: fc.constant(0),
    maxQuantity: fc.constantFrom(0, 0.1),
    minValue: fc.constantFrom(0, 100),
    priceStep: fc.constantFrom(0, 0.1, 50),
    takerFeePct: fc.constantFrom(0, 0.05),
  }),
  slippagePct: fc.constantFrom(0, 0.02, 0.02, 1),
});

function marketOf({ seed, shutAtWeekends, jumpPct }, stepMs, timeframeMs) {
  const random = seededRandom(seed);
  const end = START + (100 + DECISIONS) * timeframeMs;
  const candles = [];
  const funding = [];
  for (let time = START; time < end; time += stepMs) {
    if (shutAtWeekends && new Date(time).getUTCDay() === 6) continue;
    const jump = random.next() < stepMs / timeframeMs / 20 ? ((2 * random.next() - 1) * jumpPct) / 100 : 0;
    const open = (candles.at(-1)?.close ?? 60_000) * (1 + jump);
    candles.push(randomCandle(time, open, 0, 0.01 * Math.sqrt(stepMs / timeframeMs), random));
  }
  // Venues date some funding payments a few milliseconds after the hour.
  for (let time = START; time < end; time += 8 * HOUR_MS)
    funding.push({ time: time + (random.next() < 0.3 ? 3 : 0), rate: random.normal() * 0.0003 });
  return { series: seriesOf(candles, stepMs), funding };
}

/** Runs the whole loop over a world. `windows` lists each occurrence of its blackouts, worked out independently. */
export async function runWorld(world) {
  const { replies, limits, params, contract, slippagePct, newsDownEvery } = world;
  const [stepMs, timeframeMs] = world.candles.map(durationMs);
  const history = marketOf(world, stepMs, timeframeMs);
  const windows = [];
  const blackouts = world.blackouts.map(({ at, lasts, weekly, flat }) => {
    const from = START + 100 * timeframeMs + at * Math.max(60_000, Math.floor(timeframeMs / 240_000) * 60_000);
    const to = from + Math.min(lasts * timeframeMs, 3 * DAY_MS);
    for (let week = weekly ? -45 : 0; week <= (weekly ? 45 : 0); week++)
      windows.push({ from: from + week * 7 * DAY_MS, to: to + week * 7 * DAY_MS, flat });
    const text = (time) => (weekly ? `${WEEKDAYS[new Date(time).getUTCDay()]} ${iso(time).slice(11, 16)}` : iso(time));
    return { from: text(from), to: text(to), flat };
  });
  const isDown = (time) => newsDownEvery > 0 && Math.floor(time / timeframeMs / 10) % newsDownEvery === 0;
  const asked = [];
  const run = await replayOf({
    ...history,
    config: {
      timeframe: world.candles[1],
      limits: { ...limits, blackouts, max_daily_loss_pct: limits.leverage * 0.85 },
      playbook: { params },
    },
    contract,
    slippagePct,
    news: { at: (time) => (isDown(time) ? { ...NO_NEWS, status: 'down' } : NO_NEWS) },
    script: (input) => replies[asked.push(input) % replies.length],
    frozen: true,
  });
  return { ...run, ...history, windows, asked };
}
