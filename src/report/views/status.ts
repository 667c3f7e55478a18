import {
  ACCOUNT,
  type Account,
  equityBase,
  freshAccount,
  hasForeignActivity,
  openProfit,
  ownEquity,
  ownProfit,
} from '../../domain/account.ts';
import { dailyLossPct, drawdownPct, liftDrawdown, rebase } from '../../domain/breakers.ts';
import { riskBlockers } from '../../domain/entry-rules.ts';
import { netAtExit } from '../../domain/fills.ts';
import { isHistory, sendsOrders } from '../../domain/modes.ts';
import { restingLevel } from '../../domain/order.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { currentPlaybook } from '../../learn/history.ts';
import { roundFloatError } from '../../lib/numbers.ts';
import { durationText, floorTo, iso, SECOND_MS } from '../../lib/time.ts';
import { exitAsked, readControl } from '../../loop/control.ts';
import { DAEMON_HEALTH, type DaemonHealth } from '../../loop/health.ts';
import { analystOutage, askingSince } from './analyst-state.ts';

export type Status = ReturnType<typeof statusOf>;

/** The figures are stale once two guard rounds and this allowance have passed without news from the venue. */
const ROUND_ALLOWANCE_MS = 5 * SECOND_MS;

const isoOrNull = (time: number | null | undefined) => (time ? iso(time) : null);

/**
 * The bot's present state. `active` may take new risk. `reducing` may only exit, for the reasons in `blocked_by`.
 * `cannot_decide` gets no signal from its analyst, so only stops and a person can close. `halted` can send no order
 * at all until a person fixes the key or the account.
 *
 * Give `guardEveryMs` if a daemon is running. Old figures then mean that it has lost the venue, well before the
 * requests that hang have timed out and raised an alert.
 */
export function statusOf(journal: Journal, setup: Setup, now: number, guardEveryMs = Number.POSITIVE_INFINITY) {
  const account = journal.state.get(ACCOUNT) ?? freshAccount(now);
  const health = journal.state.get(DAEMON_HEALTH);
  const control = readControl(journal, now);
  const { breakers, obeyed } = account;
  const { capital, limits, timeframeMs } = setup;
  const history = isHistory(setup.mode);
  // A command that the guard has yet to pick up is shown as it will stand.
  if (control.resumes > obeyed.resumes) liftDrawdown(breakers);

  const outage = history ? null : analystOutage(journal, setup, now);
  const troubles: DaemonHealth['troubles'] = { ...(outage && { [outage.alert]: outage.detail }), ...health?.troubles };
  const cannotDecide = outage?.alert === 'budget' ? 'budget' : 'model' in troubles ? 'analyst_failed' : null;
  const isStale = (time: number) => now - time > 2 * guardEveryMs + ROUND_ALLOWANCE_MS;
  const venueReadAt = (sendsOrders(setup.mode) && health?.venueReadAt) || account.priceAt;
  const asOf = Math.min(account.priceAt, venueReadAt);

  const at = history ? account.priceAt : now;
  const conditions = {
    time: at,
    breakers,
    paused: control.paused,
    newsDown: 'news' in troubles,
    staleData: 'market_data' in troubles || isStale(account.priceAt),
    foreignActivity: hasForeignActivity(account) || 'second_daemon' in troubles,
    unsettled: 'books_disagree' in troubles || 'stray_stop' in troubles || 'stop_failed' in troubles,
    venueDown: 'venue' in troubles || (sendsOrders(setup.mode) && isStale(venueReadAt)),
  };
  const blockedBy = riskBlockers(conditions, {
    ...setup,
    params: currentPlaybook(journal, setup).params,
    priceIntervalMs: 0,
  });
  const mayTrade = blockedBy.length > 0 ? 'reducing' : 'active';
  const equity = equityBase(account, capital) + ownProfit(account);
  rebase(breakers, equityBase(account, capital));
  const base = breakers.base ?? capital;
  const lastDecision = journal.decisions.lastTime();
  const lastClose = floorTo(now, timeframeMs);
  const nextDecision = (lastDecision ?? 0) < lastClose ? lastClose : lastClose + timeframeMs;

  return {
    mode: setup.mode,
    venue: setup.venue,
    symbol: setup.symbol,
    timeframe: durationText(timeframeMs),
    analyst: setup.analyst,
    state: 'venue_config' in troubles ? 'halted' : cannotDecide ? 'cannot_decide' : mayTrade,
    paused: control.paused,
    paused_until: isoOrNull(control.until),
    /** Why the position is being closed, from the moment that is asked for until the venue shows it done. */
    closing: exitAsked(obeyed, control) ?? account.exitWanted?.reason ?? null,
    blocked_by: [...(cannotDecide ? ([cannotDecide] as const) : []), ...blockedBy],
    troubles,
    cannot_decide_since: isoOrNull(outage?.since),
    equity,
    capital,
    return_pct: (ownEquity(account, capital) / capital - 1) * 100,
    price: account.price || null,
    /** The older of the last price's time and the last reading of the position on the venue. */
    as_of: isoOrNull(asOf),
    stale: isStale(asOf),
    position: positionOf(journal, setup, account, health, equity),
    daily_loss_pct: at < breakers.dayEndsAt ? roundFloatError(dailyLossPct(breakers, base)) : 0,
    drawdown_pct: roundFloatError(drawdownPct(breakers, base)),
    losses_in_a_row: breakers.lossesInARow,
    limits: {
      max_single_pos_pct: limits.max_single_pos_pct,
      max_total_add_count: limits.max_total_add_count,
      max_daily_loss_pct: limits.max_daily_loss_pct,
      max_drawdown_pct: limits.max_drawdown_pct,
      loss_streak_trades: limits.loss_streak.trades,
    },
    reviews_waiting: journal.reviews.waiting(),
    last_guard_at: isoOrNull(health?.guardAt),
    last_decision_at: isoOrNull(lastDecision),
    next_decision_at: history ? null : iso(nextDecision),
    asking_since: history ? null : isoOrNull(askingSince(journal, setup, nextDecision, now)),
  };
}

function positionOf(
  journal: Journal,
  setup: Setup,
  account: Account,
  health: DaemonHealth | undefined,
  equity: number,
) {
  const { leverage } = setup.limits;
  const { position, price, orders } = account;
  if (!position) return null;
  const stopLevel = restingLevel(orders);
  const stopPrice = stopLevel ?? position.stopPrice;
  const stop = orders.findLast((order) => order.role === 'stop' && order.price === stopLevel);
  const value = position.quantity * price;
  return {
    side: position.side,
    quantity: position.quantity,
    entry_price: position.entryPrice,
    stop_price: stopPrice,
    stop_resting: stopLevel !== undefined,
    stop_confirmed_at: isoOrNull(stop && Math.max(stop.sentAt, health?.stopSeenAt ?? 0)),
    /** The trade's result if the stop fills at its level, after fees and funding. Its negative is the money at risk. */
    stop_pnl: netAtExit(
      position,
      journal.trades.get(position.tradeId)?.netPnl ?? 0,
      stopPrice,
      setup.contract.takerFeePct,
    ),
    trailing: position.trailing,
    best_price: position.bestPrice,
    adds: position.adds,
    opened_at: iso(position.openedAt),
    open_pnl: openProfit(account),
    value,
    margin: (position.quantity * position.entryPrice) / leverage,
    leverage,
    size_pct: (value / leverage / equity) * 100,
    thesis: position.thesis,
  };
}
