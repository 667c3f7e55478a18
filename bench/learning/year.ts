// Runs the product's learner, reviews and proposer through one synthetic year. The signal backtest does the trading.
import { decisionOf, plainSnapshot } from '../../sim/learning/decisions.ts';
import { START, type World } from '../../sim/learning/worlds.ts';
import { rulesAnalyst } from '../../src/adapters/rules/analyst.ts';
import { rulesProposer } from '../../src/adapters/rules/proposer.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import type { Decision } from '../../src/domain/decision.ts';
import type { Params } from '../../src/domain/parameters.ts';
import { atSizeOf, startParams } from '../../src/domain/parameters.ts';
import { gainPct } from '../../src/domain/position.ts';
import type { Setup } from '../../src/domain/setup.ts';
import { type BacktestTrade, SignalBacktest } from '../../src/domain/signal-backtest.ts';
import { Journal } from '../../src/journal/journal.ts';
import { type Change, changesSince } from '../../src/learn/forward.ts';
import { segmentOf } from '../../src/learn/gate/signal-history.ts';
import { createLearner } from '../../src/learn/learner.ts';
import { DAY_MS, HOUR_MS } from '../../src/lib/time.ts';

export const WAYS = ['frozen', 'adopt-all', 'gated'] as const;
export type Way = (typeof WAYS)[number];

/** Default settings with the given starting values. The drawdown breaker is off, since nobody would resume after it. */
export function benchSetup(start: Partial<Params> = {}): Setup {
  const params = Object.fromEntries(Object.entries(start).map(([name, value]) => [name, { start: value }]));
  const config = parseConfig({ analyst: { kind: 'rules' }, limits: { max_drawdown_pct: 100 }, playbook: { params } });
  return setupOf(config, { mode: 'replay' });
}

export interface Year {
  profitPct: number;
  /** The same stops and floor, always at the starting size. */
  equalSizeProfitPct: number;
  changes: Change[];
}

export async function liveYear({ series, signals }: World, setup: Setup, way: Way): Promise<Year> {
  const start = startParams(setup.playbook.params);
  const [account, equalSize] = [new SignalBacktest(start, setup), new SignalBacktest(start, setup)];
  const profitPct = ({ state }: SignalBacktest) => (state.breakers.profit / setup.capital) * 100;
  if (way === 'frozen') {
    account.play({ candles: series, signals, funding: [] });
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
    const day = segmentOf(history, signals, clock.time, clock.time + DAY_MS);
    const playbook = learner.playbook();
    for (const recorded of day.signals) {
      const decision = decisionOf(recorded.time, recorded, plainSnapshot(recorded), playbook);
      decisions.set(recorded.time, decision);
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

async function storeReviewed(journal: Journal, setup: Setup, rehearsed: BacktestTrade, entry: Decision) {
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
