import { ACCOUNT, equityBase, freshAccount, hasForeignActivity, openProfit, ownProfit } from '../../domain/account.ts';
import { dailyLossPct, drawdownPct, liftDrawdown, rebase } from '../../domain/breakers.ts';
import { riskBlockers } from '../../domain/entry-rules.ts';
import { restingLevel } from '../../domain/order.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { inForce } from '../../learn/versions.ts';
import { roundFloatError } from '../../lib/numbers.ts';
import { durationText, iso } from '../../lib/time.ts';
import { readControl } from '../../loop/control.ts';
import { DAEMON_HEALTH } from '../../loop/health.ts';

export type Status = ReturnType<typeof statusOf>;

/**
 * `active` may take new risk. `reducing` may only exit, for the reasons in `blocked_by`. `halted` can send no order
 * at all until a person fixes the key or the account.
 */
export function statusOf(journal: Journal, setup: Setup, now: number) {
  const account = journal.state.get(ACCOUNT) ?? freshAccount(now);
  const pulse = journal.state.get(DAEMON_HEALTH);
  const control = readControl(journal, now);
  const { position, breakers, price } = account;
  const troubles = pulse?.troubles ?? {};
  // A command that the guard has yet to pick up is shown as it will stand.
  if (control.resumes > account.obeyed.resumes) liftDrawdown(breakers);

  const at = setup.mode === 'replay' || setup.mode === 'demo' ? account.priceAt : now;
  const conditions = {
    time: at,
    breakers,
    paused: control.paused,
    newsDown: 'news' in troubles,
    staleData: 'market_data' in troubles,
    foreignActivity: hasForeignActivity(account) || 'second_daemon' in troubles,
    unsettled: 'books_disagree' in troubles || 'stray_stop' in troubles || 'stop_failed' in troubles,
    venueDown: 'venue' in troubles,
  };
  const blockedBy = riskBlockers(conditions, { ...setup, params: inForce(journal, setup).params, priceIntervalMs: 0 });
  const equity = equityBase(account, setup.capital) + ownProfit(account);
  rebase(breakers, equityBase(account, setup.capital));
  const base = breakers.base ?? setup.capital;
  const stopLevel = restingLevel(account.orders);
  const lastDecision = journal.decisions.lastTime();

  return {
    mode: setup.mode,
    venue: setup.venue,
    symbol: setup.symbol,
    timeframe: durationText(setup.timeframeMs),
    analyst: setup.analyst,
    state: troubles.venue_config !== undefined ? 'halted' : blockedBy.length > 0 ? 'reducing' : 'active',
    paused: control.paused,
    paused_until: control.until ? iso(control.until) : null,
    blocked_by: blockedBy,
    troubles,
    equity,
    capital: setup.capital,
    price: price || null,
    position: position && {
      side: position.side,
      quantity: position.quantity,
      entry_price: position.entryPrice,
      stop_price: stopLevel ?? position.stopPrice,
      stop_resting: stopLevel !== undefined,
      trailing: position.trailing,
      best_price: position.bestPrice,
      adds: position.adds,
      opened_at: iso(position.openedAt),
      open_pnl: openProfit(account),
      size_pct: ((position.quantity * price) / setup.limits.leverage / equity) * 100,
      thesis: position.thesis,
    },
    daily_loss_pct: at < breakers.dayEndsAt ? roundFloatError(dailyLossPct(breakers, base)) : 0,
    drawdown_pct: roundFloatError(drawdownPct(breakers, base)),
    losses_in_a_row: breakers.lossesInARow,
    reviews_waiting: journal.reviews.waiting(),
    last_guard_at: pulse ? iso(pulse.guardAt) : null,
    last_decision_at: lastDecision === null ? null : iso(lastDecision),
  };
}
