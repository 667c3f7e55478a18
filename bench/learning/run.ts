// Runs the product's learner, reviews and proposer through one world. The signal backtest does the trading, under
// the playbook that the learner holds on each day.
import { decisionOf, plainSnapshot } from '../../sim/learning/decisions.ts';
import { START, type World } from '../../sim/learning/worlds.ts';
import { rulesAnalyst } from '../../src/adapters/rules/analyst.ts';
import { rulesProposer } from '../../src/adapters/rules/proposer.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import type { Decision } from '../../src/domain/decision.ts';
import { withAvoidingRule } from '../../src/domain/entry-rules.ts';
import type { Emit } from '../../src/domain/events.ts';
import { startParams } from '../../src/domain/parameters.ts';
import type { Playbook } from '../../src/domain/playbook.ts';
import { gainPct } from '../../src/domain/position.ts';
import { type RecordedSignal, recordedSignalOf } from '../../src/domain/recorded-signal.ts';
import type { Setup } from '../../src/domain/setup.ts';
import type { DecisionInput } from '../../src/domain/signal.ts';
import { type BacktestTrade, SignalBacktest } from '../../src/domain/signal-backtest.ts';
import { Journal } from '../../src/journal/journal.ts';
import { type Change, changesSince } from '../../src/learn/forward.ts';
import { segmentOf } from '../../src/learn/gate/signal-history.ts';
import { createLearner } from '../../src/learn/learner.ts';
import { PINNED } from '../../src/learn/versions.ts';
import { mean, returnsOf, sharpe } from '../../src/lib/statistics.ts';
import { DAY_MS, floorTo, HOUR_MS, YEAR_DAYS } from '../../src/lib/time.ts';

export const WORLD_DAYS = 2 * YEAR_DAYS;

export const WAYS = ['frozen', 'adopt-all', 'gated'] as const;
export type Way = (typeof WAYS)[number];

/** Default settings with the given parameters. The drawdown breaker is off, since nobody would resume after it. */
export function benchSetup(params: object = {}): Setup {
  const config = parseConfig({ analyst: { kind: 'rules' }, limits: { max_drawdown_pct: 100 }, playbook: { params } });
  return setupOf(config, { mode: 'replay' });
}

export interface WorldResult {
  /** The mean daily return, in percent a year. */
  profitPct: number;
  sharpe: number;
  /** The largest `base_pos_pct` that was in force on any day. */
  largestSize: number;
  ceilingMoves: number;
  changes: Change[];
}

function profitOf({ state }: SignalBacktest, { capital }: Setup) {
  const returns = returnsOf([capital, ...state.equities]);
  return { profitPct: mean(returns) * YEAR_DAYS * 100, sharpe: sharpe(returns, YEAR_DAYS) };
}

/** Returns the decision that the loop would record for a signal. */
export function decisionOn(recorded: RecordedSignal, playbook: Playbook): Decision {
  const decision = decisionOf(recorded.time, recorded, plainSnapshot(recorded), playbook);
  decision.input = withAvoidingRule(decision.input as DecisionInput, recorded);
  return decision;
}

export async function runWorld(
  { series, signals }: World,
  setup: Setup,
  way: Way,
  pinned = false,
): Promise<WorldResult> {
  const start = startParams(setup.playbook.params);
  const account = new SignalBacktest(start, setup);
  const history = { series, funding: [] };
  const result = { largestSize: 0, ceilingMoves: 0, changes: [] };
  if (way === 'frozen') {
    account.play({ candles: series, signals, funding: [] });
    return { ...result, ...profitOf(account, setup) };
  }

  const journal = new Journal();
  journal.state.set(PINNED, pinned);
  const clock = new ReplayClock();
  clock.time = START;
  const emit: Emit = ({ type }) => {
    if (type === 'size') result.ceilingMoves++;
  };
  const proposer = rulesProposer(setup);
  const learner = createLearner({ setup, journal, clock, history, proposer, emit, adoptAll: way === 'adopt-all' });
  const days = Map.groupBy(signals, ({ time }) => floorTo(time, DAY_MS));
  const decisions = new Map<number, Decision>();

  await journal.inBulk(async () => {
    for (; clock.time < START + series.time.length * HOUR_MS; clock.time += DAY_MS) {
      const tradedSignals = [];
      for (const recorded of days.get(clock.time) ?? []) {
        // A signal with no direction changes nothing, so only the one that begins the day is given.
        if (recorded.direction === 'none' && tradedSignals.length > 0) continue;
        const decision = decisionOn(recorded, learner.playbook());
        learner.observe(decision);
        if (tradedSignals.length === 0 && learner.due()) await learner.update();
        decisions.set(recorded.time, decision);
        tradedSignals.push(recordedSignalOf(decision) as RecordedSignal);
      }
      account.params = learner.playbook().params;
      result.largestSize = Math.max(result.largestSize, account.params.base_pos_pct);
      account.play(segmentOf(history, tradedSignals, clock.time, clock.time + DAY_MS));
      for (const trade of account.trades.splice(0)) {
        await storeReviewed(journal, setup, trade, decisions.get(trade.openedAt) as Decision);
        learner.reviewed();
      }
    }
  });

  const changes = changesSince(journal, setup, 0);
  journal.close();
  return { ...result, ...profitOf(account, setup), changes };
}

async function storeReviewed(journal: Journal, setup: Setup, closed: BacktestTrade, entry: Decision) {
  const { position, ...ending } = closed;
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
