import type { CallStore } from '../../journal/calls.ts';
import { clamp } from '../../lib/numbers.ts';
import { DAY_MS, floorTo } from '../../lib/time.ts';

/** A limit on spending. It counts from the journal, so it survives restarts and includes calls still under way. */
export interface Budget {
  leftUsd(now: number): number;
  /** When spending last started afresh. */
  period(now: number): number;
  /** What a person is told when it stops a call. */
  spent: string;
}

export function dailyBudget(calls: CallStore, capUsd: number): Budget {
  const period = (now: number) => floorTo(now, DAY_MS);
  return {
    period,
    leftUsd: (now) => capUsd - calls.totalCostUsd(period(now), period(now) + DAY_MS),
    spent: `the daily cap of ${capUsd} USD (analyst.max_daily_cost_usd) cannot pay for another call before 00:00 UTC`,
  };
}

export function totalBudget(calls: CallStore, budgetUsd: number): Budget {
  const earlierUsd = calls.paidUsd();
  return {
    period: () => 0,
    leftUsd: () => budgetUsd - (calls.paidUsd() - earlierUsd),
    spent: `this run's budget of ${budgetUsd} USD cannot pay for another call`,
  };
}

/** The most that a call can cost: its prompt, and then so much for each token of reply that it is allowed. */
export interface Quote {
  promptUsd: number;
  replyTokenUsd: number;
  wantedTokens: number;
  /** With less room than this, the call would likely be paid for and then cut off. */
  fewestTokens: number;
}

/** Near the limit a call gets a shorter leash rather than a refusal, so that a small budget can be used up. */
export function affordableTokens({ promptUsd, replyTokenUsd, wantedTokens }: Quote, leftUsd: number): number {
  if (leftUsd <= 0 || leftUsd < promptUsd) return 0;
  return replyTokenUsd === 0 ? wantedTokens : clamp(Math.floor((leftUsd - promptUsd) / replyTokenUsd), 0, wantedTokens);
}
