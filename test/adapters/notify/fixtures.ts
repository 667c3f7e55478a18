import { PassThrough } from 'node:stream';
import { parseConfig } from '../../../src/config/load.ts';
import { setupOf } from '../../../src/config/setup.ts';

export const START = Date.UTC(2025, 2, 1, 14);
export const setupWith = (given = {}, overrides = {}) => setupOf(parseConfig(given), overrides);

export const trade = {
  id: 3,
  side: 'long',
  openedAt: START - 3_600_000,
  closedAt: START,
  adds: 0,
  quantity: 0.02,
  entryPrice: 60_000,
  exitPrice: 58_800,
  bestPrice: 60_100,
  worstPrice: 58_800,
  fees: 1.19,
  funding: 0,
  netPnl: -25.19,
  exitReason: 'hard_stop',
  decisionTime: null,
};

export const position = { ...trade, tradeId: 3, stopPrice: 58_800, trailing: false, thesis: 'A breakout.' };

export function decision(signal = {}, rest = {}, order = null) {
  const views = { technical_view: 'bullish', news_view: 'neutral' };
  return {
    type: 'decision',
    order,
    decision: {
      time: START,
      analyst: 'claude-sonnet-5-6',
      answered: true,
      signal: { action: 'open_long', direction: 'long', confidence: 72, ...views, reason: 'A breakout.', ...signal },
      input: { snapshot: { price: 60_000 }, news: { headlines: ['a headline'] }, playbook: { version: 1, params: {} } },
      executed: order !== null,
      block: null,
      playbookVersion: 1,
      costUsd: 0.01,
      callId: null,
      ...rest,
    },
  };
}

export const opening = (signal = {}) => decision(signal, {}, { quantity: 0.02, price: 60_000, stopPrice: 58_800 });
export const blocked = (rule, detail?) => decision({}, { block: { rule, detail } });
export const trouble = (name, on, detail = '') => ({ type: 'trouble', trouble: name, on, detail });
export const close = (fields = {}) => ({ type: 'close', trade: { ...trade, ...fields }, equity: 9974.81 });

export const fill = (tradeId = 3) => ({
  type: 'fill',
  role: 'open',
  tradeId,
  fill: { time: START, side: 'buy', quantity: 0.02, price: 60_000, fee: 0.6 },
  stopPrice: 58_800,
});

export const terms = {
  ...{ tradeId: 3, side: 'long', quantity: 0.02, entryPrice: 60_000, stopPrice: 58_800, stopRests: true },
  ...{ netAtStop: -25.19, trailsFrom: 61_200, givebackPct: 1, takeProfit: null, closesAt: null, equity: 10_000 },
};

export const entry = (tradeId = 3) => ({
  type: 'entry',
  role: 'open',
  time: START,
  lot: { quantity: 0.02, price: 60_000 },
  partial: null,
  terms: { ...terms, tradeId },
  decision: opening().decision,
});

export const stop = (stopPrice = 60_588, change = 'moved') => ({
  type: 'stop',
  change,
  from: 58_800,
  terms: { ...terms, stopPrice, trailsFrom: null, netAtStop: 10.55 },
});

export const review = (lesson = 'Wait for a pullback.') => ({
  type: 'review',
  trade,
  analyst: 'rules',
  review: { outcome: 'loss', mistake_type: 'chased_move', lesson, tags: [] },
});

export const playbook = (outcome) => ({
  type: 'playbook',
  outcome,
  version: 4,
  changes: ['hard_stop_pct 2 → 2.5', '+ avoid: buying above RSI 75'],
  reason: 'It did better on held-out signals.',
});

export const started = {
  type: 'started',
  mode: 'paper',
  venue: 'okx',
  symbol: 'BTC/USDT:USDT',
  timeframe: '1h',
  analyst: 'rules',
  equity: 10_000,
};

/** A stand-in for stdout. */
export function output(isTTY = false) {
  const lines = [];
  const out = Object.assign(new PassThrough(), { isTTY });
  out.write = (line) => lines.push(line) > 0;
  return { out, lines, records: () => lines.map((line) => JSON.parse(line)) };
}
