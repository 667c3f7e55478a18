// The circuit breakers block new risk after a day's loss, a drawdown or a run of losing trades.
import { DAY_MS } from '../lib/time.ts';
import type { Limits } from './limits.ts';

export type Breaker = 'daily_loss' | 'drawdown' | 'loss_streak';

/**
 * The breakers' state. It measures the bot's own profit, open losses included, so that a deposit, a withdrawal or a new
 * `limits.capital` counts as neither profit nor loss.
 */
export interface Breakers {
  profit: number;
  /** The equity, apart from profit, that the falls below were last measured against. */
  base?: number;
  dayEndsAt: number;
  dayStartProfit: number;
  dailyTripped: boolean;
  /** The peak that the drawdown breaker measures from; `resume` resets it. */
  peakProfit: number;
  drawdownTrippedAt: number | null;
  lossesInARow: number;
  restUntil: number;
  /** When the last trade closed, from which the cooldown counts. */
  lastExitAt?: number;
  /** The all-time peak and the deepest fall from it, which nothing resets. */
  recordProfit: number;
  maxDrawdownPct: number;
}

export function freshBreakers(): Breakers {
  return {
    profit: 0,
    dayEndsAt: 0,
    dayStartProfit: 0,
    dailyTripped: false,
    peakProfit: 0,
    drawdownTrippedAt: null,
    lossesInARow: 0,
    restUntil: 0,
    lastExitAt: undefined,
    recordProfit: 0,
    maxDrawdownPct: 0,
  };
}

const fallPct = (capital: number, from: number, to: number): number => ((from - to) / (capital + from)) * 100;
const afterFall = (capital: number, from: number, pct: number): number => from - ((capital + from) * pct) / 100;

export const dailyLossPct = (state: Breakers, capital: number): number =>
  Math.max(0, fallPct(capital, state.dayStartProfit, state.profit));

export const drawdownPct = (state: Breakers, capital: number): number =>
  fallPct(capital, state.peakProfit, state.profit);

/** When equity changes for a reason other than trading, each fall so far stays the same share of it. */
export function rebase(state: Breakers, base: number): void {
  const { profit } = state;
  if (base === state.base || base + profit <= 0) return;
  const before = (state.base ?? base) + profit;
  state.base = base;
  if (before <= 0) return;
  for (const mark of ['dayStartProfit', 'peakProfit', 'recordProfit'] as const)
    state[mark] += (state[mark] - profit) * ((base + profit) / before - 1);
}

export function markProfit(state: Breakers, time: number, profit: number, capital: number, limits: Limits): void {
  if (time >= state.dayEndsAt) {
    state.dayEndsAt = (Math.floor(time / DAY_MS) + 1) * DAY_MS;
    state.dayStartProfit = state.profit;
    state.dailyTripped = false;
  }
  state.profit = profit;
  if (profit > state.peakProfit) state.peakProfit = profit;
  if (profit > state.recordProfit) state.recordProfit = profit;
  state.maxDrawdownPct = Math.max(state.maxDrawdownPct, fallPct(capital, state.recordProfit, profit));

  if (dailyLossPct(state, capital) >= limits.max_daily_loss_pct) state.dailyTripped = true;
  if (drawdownPct(state, capital) >= limits.max_drawdown_pct) state.drawdownTrippedAt ??= time;
}

/** Returns the profit above which, for the rest of the day, `markProfit` finds no deeper drawdown and trips nothing. */
export function harmlessProfit(state: Breakers, capital: number, limits: Limits): number {
  return Math.max(
    afterFall(capital, state.recordProfit, state.maxDrawdownPct),
    state.dailyTripped ? -Infinity : afterFall(capital, state.dayStartProfit, limits.max_daily_loss_pct),
    state.drawdownTrippedAt === null ? afterFall(capital, state.peakProfit, limits.max_drawdown_pct) : -Infinity,
  );
}

export function countTrade(state: Breakers, time: number, netPnl: number, limits: Limits): void {
  state.lastExitAt = time;
  state.lossesInARow = netPnl < 0 ? state.lossesInARow + 1 : 0;
  if (state.lossesInARow < limits.loss_streak.trades) return;
  state.lossesInARow = 0;
  state.restUntil = time + limits.loss_streak.pause;
}

/** A person's `resume` lifts a tripped drawdown breaker and measures afresh from here. The others lift with time. */
export function liftDrawdown(state: Breakers): void {
  if (state.drawdownTrippedAt === null) return;
  state.drawdownTrippedAt = null;
  state.peakProfit = state.profit;
}

export function activeBreaker(state: Breakers, time: number): Breaker | null {
  if (state.drawdownTrippedAt !== null) return 'drawdown';
  if (state.dailyTripped && time < state.dayEndsAt) return 'daily_loss';
  return time < state.restUntil ? 'loss_streak' : null;
}
