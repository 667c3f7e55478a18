// Gives each loop event its log level and its structured log fields.

import type { PositionTerms } from '../../domain/actions.ts';
import type { LoopEvent } from '../../domain/events.ts';
import { iso } from '../../lib/time.ts';
import { isUrgent } from '../../messages/urgency.ts';

export function levelOf(event: LoopEvent): 'info' | 'warn' | 'error' {
  if (isUrgent(event)) return 'error';
  if (event.type === 'trouble' || event.type === 'breaker' || event.type === 'challenger')
    return event.on ? 'warn' : 'info';
  if (event.type === 'pending') return 'warn';
  return event.type === 'decision' && !event.decision.answered ? 'warn' : 'info';
}

/** Picks the fields that a script would filter or sum on. Inputs and untrusted text are left to the journal. */
export function fieldsOf(event: LoopEvent): Record<string, string | number | boolean | null | undefined> {
  switch (event.type) {
    case 'started': {
      const { venue, symbol, timeframe, analyst, equity } = event;
      return { venue, symbol, timeframe, analyst, equity };
    }
    case 'stopped':
      return { trade_id: event.position?.tradeId };
    case 'decision': {
      const { decision, order } = event;
      return {
        candle: iso(decision.time),
        analyst: decision.analyst,
        action: decision.signal.action,
        confidence: decision.signal.confidence,
        executed: decision.executed,
        blocked_by: decision.block?.rule ?? null,
        price: order?.price ?? decision.input?.snapshot.price,
        quantity: order?.quantity,
        stop_price: order?.stopPrice,
        cost_usd: decision.costUsd,
      };
    }
    case 'fill': {
      const { side, quantity, price, fee } = event.fill;
      return { trade_id: event.tradeId, role: event.role, side, quantity, price, fee, stop_price: event.stopPrice };
    }
    case 'entry':
      return { role: event.role, ...event.lot, ...termFields(event.terms) };
    case 'reduce':
      return { ...event.lot, ...termFields(event.terms) };
    case 'stop':
      return { change: event.change, previous_stop_price: event.from, ...termFields(event.terms) };
    case 'pending':
      return { role: event.role, side: event.side, quantity: event.quantity };
    case 'unfilled':
      return {};
    case 'close': {
      const { id, side, exitReason, netPnl } = event.trade;
      return { trade_id: id, side, exit_reason: exitReason, net_pnl: netPnl, equity: event.equity };
    }
    case 'review': {
      const { outcome, mistake_type } = event.review;
      return { trade_id: event.trade.id, analyst: event.analyst, outcome, mistake_type };
    }
    case 'playbook':
      return { outcome: event.outcome, version: event.version };
    case 'size':
      return { from_pct: event.from, to_pct: event.to };
    case 'promotion':
      return { outcome: event.outcome, analyst: event.name, replaced: event.replaced, by: event.by };
    case 'challenger':
      return { analyst: event.name, on: event.on };
    case 'breaker':
      return { breaker: event.breaker, on: event.on, until: event.until === null ? null : iso(event.until) };
    case 'control':
      return { command: event.command };
    case 'trouble':
      return { trouble: event.trouble, on: event.on };
  }
}

const termFields = (terms: PositionTerms) => ({
  trade_id: terms.tradeId,
  side: terms.side,
  held: terms.quantity,
  stop_price: terms.stopPrice,
  net_at_stop: terms.netAtStop,
  trails_from: terms.trailsFrom,
  take_profit: terms.takeProfit,
  closes_at: terms.closesAt === null ? null : iso(terms.closesAt),
});
