// The ordered checks between a signal and an order. The loop, the signal backtest and `status` all use these.
import { floorTo } from '../lib/time.ts';
import { inBlackout } from './blackouts.ts';
import { activeBreaker, type Breakers } from './breakers.ts';
import { holds } from './condition.ts';
import type { Blocker, RecordedInput } from './decision.ts';
import type { TradingRules } from './limits.ts';
import type { Exposure, Side } from './position.ts';
import type { DecisionInput, Signal } from './signal.ts';

/** Returns the side on which an action takes new risk, or null for hold and close. */
export function sideOf(action: Signal['action']): Side | null {
  if (action === 'open_long' || action === 'add_long') return 'long';
  return action === 'open_short' || action === 'add_short' ? 'short' : null;
}

export const isAdd = (action: Signal['action']): boolean => action === 'add_long' || action === 'add_short';

/** The facts that can block new risk whatever the signal says. A condition that is left out does not hold. */
export interface TradingConditions {
  time: number;
  breakers: Breakers;
  paused?: boolean;
  newsDown?: boolean;
  staleData?: boolean;
  foreignActivity?: boolean;
  unsettled?: boolean;
  venueDown?: boolean;
}

/** Everything that the checks know when a signal is to be executed. */
export interface EntryState extends TradingConditions {
  position: Exposure | null;
  /** How far price has moved since the signal's candle closed. */
  driftPct: number;
  /** True if a supported rule forbids an entry in the signal's direction. */
  avoided?: boolean;
}

/**
 * Notes in a decision's input which supported rule, if any, forbids an entry in the signal's direction. Backtests read
 * that note, so a rule binds there on just the days on which it bound in the loop.
 */
export function withAvoidingRule(input: DecisionInput, signal: Signal): DecisionInput & RecordedInput {
  const rule = input.playbook.rules.find(
    ({ blocks }) => blocks?.side === signal.direction && holds(blocks, { ...input, signal }),
  );
  return rule ? { ...input, avoidedBy: { id: rule.id, text: rule.text } } : input;
}

export const driftPct = (signalPrice: number, price: number): number => Math.abs(price / signalPrice - 1) * 100;

/** Returns the first rule that stops a signal, or null if it may go on to be sized. */
export function entryBlocker(signal: Signal, state: EntryState, rules: TradingRules): Blocker | null {
  const { position } = state;
  const { params, limits } = rules;
  const side = sideOf(signal.action);
  if (side === null) return signal.action === 'close' && !position ? 'position_mismatch' : null;

  if (isAdd(signal.action) ? position?.side !== side : position) return 'position_mismatch';
  if (!viewsAllow(side, signal)) return 'conflict';
  if (signal.direction !== side) return 'contradiction';
  if (limits.sides !== 'both' && limits.sides !== side) return 'side';
  if (signal.confidence < params.min_confidence) return 'min_confidence';
  if (state.avoided) return 'rule';
  if (position && position.adds >= limits.max_total_add_count) return 'add_cap';
  return riskBlockers(state, rules)[0] ?? (state.driftPct > limits.max_entry_drift_pct ? 'price_moved' : null);
}

/** Returns every reason why no new risk may be taken now, in the order in which a decision reports them. */
export function riskBlockers(conditions: TradingConditions, rules: TradingRules): Blocker[] {
  const { time, breakers } = conditions;
  const breaker = activeBreaker(breakers, time);
  const blockers: Blocker[] = [];
  if (conditions.paused) blockers.push('paused');
  if (breaker) blockers.push(breaker);
  if (inBlackout(rules.limits.blackouts, time, rules.priceIntervalMs)) blockers.push('blackout');
  if (time < cooldownEndsAt(breakers, rules)) blockers.push('cooldown');
  if (rules.params.base_pos_pct === 0) blockers.push('no_edge');
  if (conditions.newsDown) blockers.push('news_down');
  if (conditions.staleData) blockers.push('stale_data');
  if (conditions.foreignActivity) blockers.push('foreign_activity');
  if (conditions.unsettled) blockers.push('unsettled');
  if (conditions.venueDown) blockers.push('venue');
  return blockers;
}

/** The cooldown lasts for the rest of the exit's candle and then for `cooldown_candles` whole ones. */
export function cooldownEndsAt(
  { lastExitAt }: Pick<Breakers, 'lastExitAt'>,
  { params, timeframeMs }: Pick<TradingRules, 'params' | 'timeframeMs'>,
): number {
  if (lastExitAt === undefined || params.cooldown_candles === 0) return 0;
  return floorTo(lastExitAt, timeframeMs) + (params.cooldown_candles + 1) * timeframeMs;
}

/** The conflict rule: the chart must point this way, and the news must not point the other. */
function viewsAllow(side: Side, signal: Signal): boolean {
  return side === 'long'
    ? signal.technical_view === 'bullish' && signal.news_view !== 'bearish'
    : signal.technical_view === 'bearish' && signal.news_view !== 'bullish';
}
