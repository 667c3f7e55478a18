import { PaperBroker } from '../../src/adapters/paper/broker.ts';
import { rulesAnalyst } from '../../src/adapters/rules/analyst.ts';
import { rulesProposer } from '../../src/adapters/rules/proposer.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { replay } from '../../src/backtest/replay.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { seriesOf } from '../../src/domain/candles.ts';
import { Alerts } from '../../src/domain/events.ts';
import { Journal } from '../../src/journal/journal.ts';
import { createLearner } from '../../src/learn/learner.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { archivedNews } from '../../src/perceive/archive.ts';
import { summaryOf } from '../../src/report/figures/summary.ts';
import { decisionsOf } from '../../src/report/views/decisions.ts';
import { tradesOf } from '../../src/report/views/trades.ts';

export const START = Date.UTC(2025, 0, 1);
/** When the first candle after a `warmedUp` stretch opens: 04:00 UTC. */
export const FIRST = START + 100 * HOUR_MS;

export const answer = (value) => ({ ok: true, value, costUsd: 0, callId: null });

/** A signal that agrees with itself. */
export function signal(action, overrides = {}) {
  const side = action.split('_')[1] ?? 'none';
  const view = { long: 'bullish', short: 'bearish', none: 'neutral' }[side];
  return {
    action,
    direction: side,
    confidence: 100,
    technical_view: view,
    news_view: 'neutral',
    reason: 'Scripted.',
    ...overrides,
  };
}

/** Gives these signals or actions in turn, then holds. A function is asked each time instead. */
export function scripted(script, setup) {
  const queue = Array.isArray(script) ? [...script] : null;
  return {
    ...rulesAnalyst(setup),
    name: 'scripted',
    async decide(input) {
      const next = (queue ? queue.shift() : await script(input)) ?? 'hold';
      if (typeof next === 'string') return answer(signal(next));
      return 'ok' in next ? next : answer(next);
    },
  };
}

/** 100 quiet hours at 100, then these rows: `[open, high, low, close]`, or one price. */
export function warmedUp(rows) {
  const all = [...Array(100).fill(100), ...rows].map((row) => (Array.isArray(row) ? row : [row, row, row, row]));
  const candles = all.map(([open, high, low, close], index) => ({
    time: START + index * HOUR_MS,
    open,
    high,
    low,
    close,
    volume: 1,
  }));
  return seriesOf(candles, HOUR_MS);
}

export const NO_COSTS = { paper: { fee_pct: 0, slippage_pct: 0 } };

/** The real replay. Without a `script`, the rules analyst decides. `before` may prepare the journal. */
export async function replayOf({
  series,
  headlines = [],
  news = undefined,
  funding = [],
  config = {},
  script,
  proposer,
  frozen = false,
  lean = false,
  adoptAll = false,
  before = () => {},
  ...overrides
}) {
  const setup = setupOf(parseConfig(config), { mode: 'replay', analyst: 'rules', ...overrides });
  const journal = new Journal();
  const clock = new ReplayClock();
  clock.time = series.time[0];
  before({ journal, setup });
  const events = [];
  const emit = (event) => events.push(structuredClone(event));
  const broker = new PaperBroker(setup);
  const history = { series, funding };
  const tally = await replay({
    ...{ setup, journal, clock, series, funding, emit, broker, frozen, lean },
    alerts: new Alerts(emit),
    analyst: script ? scripted(script, setup) : rulesAnalyst(setup),
    news: news ?? archivedNews(headlines, setup.symbol),
    learner: createLearner({
      setup,
      journal,
      clock,
      emit,
      history,
      frozen,
      adoptAll,
      proposer: proposer ?? rulesProposer(setup),
    }),
  });
  const summary = summaryOf(journal, setup);
  return { setup, journal, events, broker, tally, summary, trades: tradesOf(journal), decisions: decisionsOf(journal) };
}
