// A year in one world, lived by the product's own learner, reviews and proposer. The signal replay does the trading.
import { rulesAnalyst } from '../../src/adapters/rules/analyst.ts';
import { rulesProposer } from '../../src/adapters/rules/proposer.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { parseConfig } from '../../src/config/load.ts';
import type { Decision } from '../../src/decide/decision.ts';
import type { Signal } from '../../src/decide/signal.ts';
import { gainPct } from '../../src/execute/position.ts';
import { Journal } from '../../src/journal/journal.ts';
import { DAY_MS, HOUR_MS } from '../../src/lib/time.ts';
import { type Setup, setupOf } from '../../src/loop/setup.ts';
import { NO_NEWS } from '../../src/perceive/headline.ts';
import type { Snapshot } from '../../src/perceive/snapshot.ts';
import { atSizeOf, startParams } from '../../src/playbook/bounds.ts';
import { type Change, changesSince } from '../../src/playbook/forward.ts';
import { Rehearsal, type RehearsedTrade } from '../../src/playbook/gate/rehearsal.ts';
import { type Cue, stretchOf } from '../../src/playbook/gate/tape.ts';
import { createLearner } from '../../src/playbook/learner.ts';
import type { Params, Playbook } from '../../src/playbook/playbook.ts';
import { START, type World } from './worlds.ts';

export const WAYS = ['frozen', 'adopt-all', 'gated'] as const;
export type Way = (typeof WAYS)[number];

/** The defaults, but for the starts, and with no drawdown breaker: nobody is there to resume after it. */
export function benchSetup(start: Partial<Params> = {}): Setup {
  const params = Object.fromEntries(Object.entries(start).map(([name, value]) => [name, { start: value }]));
  const config = parseConfig({ analyst: { kind: 'rules' }, limits: { max_drawdown_pct: 100 }, playbook: { params } });
  return setupOf(config, { mode: 'replay' });
}

export function decisionOf(time: number, signal: Signal, snapshot: Snapshot, playbook: Playbook): Decision {
  const input = { time, snapshot, fundingRate: null, news: NO_NEWS, position: null, playbook };
  const outcome = { executed: false, block: null, playbookVersion: playbook.version, costUsd: 0, callId: null };
  return { time, analyst: 'rules', answered: true, signal, input, ...outcome };
}

/** These worlds have no chart to read, so every indicator is at rest. */
export const plainSnapshot = ({ time, price }: Pick<Cue, 'time' | 'price'>): Snapshot => ({
  time: time - HOUR_MS,
  price,
  trend: { ema_fast: price, ema_slow: price, macd_hist: 0, macd_hist_rising: false },
  momentum: { rsi14: 50, kdj_k: 50, kdj_d: 50 },
  volatility: { boll_upper: price * 1.02, boll_lower: price * 0.98, atr_pct: 0.45 },
  volume: { vol_ratio_to_ma20: 1 },
});

export interface Year {
  profitPct: number;
  /** The same stops and floor, always at the starting size. */
  equalSizeProfitPct: number;
  changes: Change[];
}

export async function liveYear({ series, cues }: World, setup: Setup, way: Way): Promise<Year> {
  const start = startParams(setup.playbook.params);
  const [account, equalSize] = [new Rehearsal(start, setup), new Rehearsal(start, setup)];
  const profitPct = ({ books }: Rehearsal) => (books.breakers.profit / setup.capital) * 100;
  if (way === 'frozen') {
    account.play({ candles: series, cues, funding: [] });
    return { profitPct: profitPct(account), equalSizeProfitPct: profitPct(account), changes: [] };
  }

  const journal = new Journal();
  const clock = new ReplayClock();
  clock.time = START;
  const history = { series, funding: [] };
  const adoptAll = way === 'adopt-all';
  const learner = createLearner({
    setup,
    journal,
    clock,
    history,
    adoptAll,
    proposer: rulesProposer(setup),
    emit() {},
  });
  const decisions = new Map<number, Decision>();

  while (clock.time < START + series.time.length * HOUR_MS) {
    const day = stretchOf(history, cues, clock.time, clock.time + DAY_MS);
    const playbook = learner.playbook();
    for (const cue of day.cues) {
      const decision = decisionOf(cue.time, cue, plainSnapshot(cue), playbook);
      decisions.set(cue.time, decision);
      learner.observe(decision);
    }
    account.params = playbook.params;
    equalSize.params = atSizeOf(playbook.params, start);
    account.play(day);
    equalSize.play(day);

    clock.time += DAY_MS;
    for (const trade of account.trades.splice(0)) {
      await storeReviewed(journal, setup, trade, decisions.get(trade.openedAt) as Decision);
      learner.reviewed();
    }
    if (learner.due()) await learner.update();
  }

  const changes = changesSince(journal, setup, 0);
  journal.close();
  return { profitPct: profitPct(account), equalSizeProfitPct: profitPct(equalSize), changes };
}

async function storeReviewed(journal: Journal, setup: Setup, rehearsed: RehearsedTrade, entry: Decision) {
  const { position, ...ending } = rehearsed;
  const trade = { ...position, ...ending, id: journal.trades.nextId(), fees: 0, funding: 0, decisionTime: entry.time };
  const [bestPct, worstPct] = [gainPct(trade, trade.bestPrice), gainPct(trade, trade.worstPrice)];
  const review = await rulesAnalyst(setup).review({ trade, entries: [entry], bestPct, worstPct });
  if (!review.ok) throw new Error(review.detail);

  journal.transaction(() => {
    journal.decisions.add(entry, setup.timeframeMs);
    journal.trades.save(trade);
    journal.reviews.add({
      ...review.value,
      tradeId: trade.id,
      createdAt: trade.closedAt,
      analyst: 'rules',
      costUsd: 0,
    });
  });
}
