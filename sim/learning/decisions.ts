// Builds the decision that the loop would record for a synthetic signal.
import type { Decision } from '../../src/domain/decision.ts';
import { NO_NEWS } from '../../src/domain/news.ts';
import type { Playbook } from '../../src/domain/playbook.ts';
import type { Signal } from '../../src/domain/signal.ts';
import type { RecordedSignal } from '../../src/domain/signal-backtest.ts';
import type { Snapshot } from '../../src/domain/snapshot.ts';
import { HOUR_MS } from '../../src/lib/time.ts';

export function decisionOf(time: number, signal: Signal, snapshot: Snapshot, playbook: Playbook): Decision {
  const input = { time, snapshot, fundingRate: null, news: NO_NEWS, position: null, playbook };
  const outcome = { executed: false, block: null, playbookVersion: playbook.version, costUsd: 0, callId: null };
  return { time, analyst: 'rules', answered: true, signal, input, ...outcome };
}

/** A snapshot with every indicator at a neutral value. */
export const plainSnapshot = ({ time, price }: Pick<RecordedSignal, 'time' | 'price'>): Snapshot => ({
  time: time - HOUR_MS,
  price,
  trend: { ema_fast: price, ema_slow: price, macd_hist: 0, macd_hist_rising: false },
  momentum: { rsi14: 50, kdj_k: 50, kdj_d: 50 },
  volatility: { boll_upper: price * 1.02, boll_lower: price * 0.98, atr_pct: 0.45 },
  volume: { vol_ratio_to_ma20: 1 },
});
