import { onTestFinished } from 'vitest';
import { createClaudeSim } from '../../../sim/claude/index.ts';
import { createModel } from '../../../src/adapters/models/index.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { setupOf } from '../../../src/config/setup.ts';
import { decisionQuestion } from '../../../src/decide/prompt.ts';
import { Alerts } from '../../../src/domain/events.ts';
import { CallStore } from '../../../src/journal/calls.ts';
import { Journal } from '../../../src/journal/journal.ts';
import { HOUR_MS } from '../../../src/lib/time.ts';

export const MIDNIGHT = Date.UTC(2026, 11, 1);
export const setup = setupOf(parseConfig({}));

export const snapshotAt = (price) => ({
  time: MIDNIGHT - HOUR_MS,
  price,
  trend: { ema_fast: price * 0.996, ema_slow: price * 0.991, macd_hist: price * 0.0004321, macd_hist_rising: true },
  momentum: { rsi14: 58.27, kdj_k: 71.44, kdj_d: 64.02 },
  volatility: { boll_upper: price * 1.012, boll_lower: price * 0.975, atr_pct: 0.6123 },
  volume: { vol_ratio_to_ma20: 1.31 },
});

export const headline = (title, hoursAgo = 1) => ({
  time: MIDNIGHT - hoursAgo * HOUR_MS,
  title,
  source: 'Wire',
  url: 'https://news.example/story',
});

export const params = {
  min_confidence: 65,
  base_pos_pct: 10,
  hard_stop_pct: 2,
  trail_activate_pct: 2,
  trail_giveback_pct: 1,
};

export const inputWith = (overrides = {}) => ({
  time: MIDNIGHT,
  snapshot: snapshotAt(60_000),
  fundingRate: 0.0001,
  news: { status: 'ok', headlines: [headline('Bitcoin funds take in money for a fifth day')] },
  position: null,
  playbook: { version: 1, params, rules: [] },
  ...overrides,
});

export const positionAt = (price, overrides = {}) => ({
  side: 'long',
  quantity: 0.03,
  entryPrice: price,
  stopPrice: price * 0.98,
  bestPrice: price * 1.015,
  worstPrice: price * 0.995,
  trailing: false,
  adds: 1,
  tradeId: 1,
  openedAt: MIDNIGHT - 5 * HOUR_MS,
  thesis: 'Breakout on volume; wrong below the slow average.',
  ...overrides,
});

export const signal = {
  action: 'open_long',
  direction: 'long',
  confidence: 70,
  technical_view: 'bullish',
  news_view: 'neutral',
  reason: 'Breakout on volume.',
};

export const decisionWith = (overrides = {}) => ({
  time: MIDNIGHT,
  analyst: 'rules',
  answered: true,
  signal,
  input: inputWith(),
  executed: false,
  block: null,
  playbookVersion: 1,
  costUsd: 0,
  callId: null,
  ...overrides,
});

export const trade = {
  id: 1,
  side: 'long',
  openedAt: MIDNIGHT,
  closedAt: MIDNIGHT + 7 * HOUR_MS,
  adds: 0,
  quantity: 0.02,
  entryPrice: 60_000,
  exitPrice: 58_800,
  bestPrice: 60_300,
  worstPrice: 58_800,
  fees: 1.19,
  funding: 0.12,
  netPnl: -25.31,
  exitReason: 'hard_stop',
  decisionTime: MIDNIGHT,
};

export const reviewInput = { trade, entries: [decisionWith()], bestPct: 0.5, worstPct: -2 };

export const question = (overrides = {}) => decisionQuestion(inputWith(overrides), setup, []);

/** The real adapter and SDK against the simulator, in process unless `env` says where it listens. */
export function rig({ settings = {}, sim = createClaudeSim(), journal = new Journal(), env, replay } = {}) {
  const config = parseConfig(settings);
  const clock = { time: MIDNIGHT, now: () => clock.time };
  const events = [];
  const alerts = new Alerts((event) => events.push(event));
  const wire = env ? { env } : { env: sim.env, fetch: sim.fetch };
  const model = createModel({ config, journal, clock, alerts, replay, ...wire });
  const told = () => events.map(({ trouble, on }) => `${trouble} ${on ? 'on' : 'off'}`);
  const ask = (asked = question()) => model.ask(asked);
  return { sim, journal, calls: journal.store(CallStore), config, clock, events, told, model, ask };
}

export async function loopbackRig(options = {}) {
  const sim = createClaudeSim();
  const { env, close } = await sim.listen();
  onTestFinished(close);
  return { ...rig({ sim, env, ...options }), env, close };
}
