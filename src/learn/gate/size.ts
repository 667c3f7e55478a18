// Decides changes of position size. Size scales gains and losses alike, so it depends on whether the strategy makes
// money.

import type { Params } from '../../domain/parameters.ts';
import { round4 } from '../../domain/parameters.ts';
import type { TrackRecord } from '../../domain/playbook-records.ts';
import type { Setup } from '../../domain/setup.ts';
import { sizeOrder } from '../../domain/sizing.ts';
import { count, signed } from '../../lib/format.ts';
import { tStatistic } from '../../lib/statistics.ts';
import { recordText } from './measure.ts';

const RAISE = { days: 60, trades: 30, t: 2.5, sharpe: 1, drawdownPct: 20 };
const CUT = { trades: 30, t: -1 };

/** A cut leaves room for the price to rise, or equity to fall, by this much before orders become too small. */
const MIN_ORDER_ROOM = 1.25;

export interface SizeCase {
  params: Params;
  wanted: number;
  /** The parameters in force, replayed at their own size. */
  record: TrackRecord;
  realProfits: readonly number[];
  equity: number;
  price: number;
}

/** Returns the size to use from now on, and the reason. */
export function evaluateSize(sizeCase: SizeCase, setup: Setup): { size: number; reason: string } {
  const { params, wanted, record } = sizeCase;
  const current = params.base_pos_pct;
  const { size, why } = wanted > current ? raise(sizeCase, setup) : cut(sizeCase, setup);
  const verdict = size === current ? `stays at ${current}, not ${wanted}` : `goes to ${size}`;
  return { size, reason: `Size ${verdict}: ${why}.\nReplayed, the strategy made ${recordText(record)}.` };
}

function raise({ params, wanted, record, realProfits }: SizeCase, setup: Setup) {
  const current = params.base_pos_pct;
  const { start } = setup.playbook.params.base_pos_pct;
  const drawdownLimit = Math.min(RAISE.drawdownPct, setup.limits.max_drawdown_pct);
  const deepestPct = (record.max_drawdown_pct * wanted) / current;
  const proven = record.days >= RAISE.days && record.t > RAISE.t && record.sharpe >= RAISE.sharpe;
  // The stops were chosen on the replayed days, which flatters them. Real trades were made before their outcome was known.
  const realT = tStatistic(realProfits);
  const real = `${count(realProfits.length, 'real trade')} with t ${signed(realT, 1)}`;

  let lack: string | null = null;
  if (!proven) lack = `${RAISE.days} days, t above ${RAISE.t} and Sharpe ${RAISE.sharpe}`;
  else if (deepestPct > drawdownLimit) lack = `a drawdown within ${drawdownLimit}% at the new size`;
  else if (realProfits.length < RAISE.trades || realT <= RAISE.t) {
    lack = `${RAISE.trades} real trades with t above ${RAISE.t}, and it has ${real}`;
  }
  if (!lack) return { size: wanted, why: `it is earned, by ${real}` };
  if (current >= start) return { size: current, why: `going above its start needs ${lack}` };
  return record.t > 0
    ? { size: Math.min(wanted, start), why: 'it may return to its start now that t is positive' }
    : { size: current, why: 'a return to its start needs a positive t' };
}

function cut(sizeCase: SizeCase, setup: Setup) {
  const { params, wanted, record } = sizeCase;
  const current = params.base_pos_pct;
  const { start } = setup.playbook.params.base_pos_pct;
  const losing = record.trades >= CUT.trades && record.t < CUT.t;
  if (!losing && (current <= start || record.t > RAISE.t)) {
    return { size: current, why: `a cut needs ${CUT.trades} trades and t below ${CUT.t}` };
  }

  const allowed = losing ? wanted : Math.max(wanted, start);
  const size = Math.min(current, Math.max(allowed, smallestSize(sizeCase, setup)));
  if (size > allowed) return { size, why: "any less would not cover the venue's smallest order" };
  return { size, why: losing ? 'the record is clearly a loss' : 'the record no longer earns more than its start' };
}

/** The least `base_pos_pct` at which the weakest signal that passes the floor still makes an order. */
function smallestSize({ params, equity, price }: SizeCase, { limits, contract }: Setup): number {
  // With no equity every order is too small, and the refusal names the equity that a size of 1% would need.
  const request = { equity: 0, freeMargin: 0, price, confidence: params.min_confidence, basePosPct: 1, held: 0 };
  const refusal = sizeOrder(request, limits, contract);
  return 'equityNeeded' in refusal ? round4((refusal.equityNeeded / equity) * MIN_ORDER_ROOM) : 0;
}
