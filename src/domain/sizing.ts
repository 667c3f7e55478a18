// Sizes an order from the playbook's base size and the signal's confidence, within the caps and the contract's rules.
import { ceilToStep, clamp, floorToStep, roundFloatError } from '../lib/numbers.ts';
import { marginPerCoin } from './fills.ts';
import type { Limits } from './limits.ts';

/** What may be traded, in coins whatever unit the venue counts in. Zero means no such constraint. */
export interface Contract {
  quantityStep: number;
  minQuantity: number;
  /** The largest market order; Infinity is written as 0, since contracts are stored as JSON. */
  maxQuantity: number;
  minValue: number;
  priceStep: number;
  takerFeePct: number;
}

export interface SizeRequest {
  equity: number;
  /** What the account can still post as margin. */
  freeMargin: number;
  price: number;
  confidence: number;
  basePosPct: number;
  held: number;
}

export type Size = { quantity: number } | { blocked: 'position_cap' } | { blocked: 'min_order'; equityNeeded: number };

/** Margin is checked at the venue's price, not ours, so a little of it is left free. */
const MARGIN_HEADROOM = 0.99;

/** Quantities are summed to nine decimals, so no order is finer than that. */
const floorToFinest = (quantity: number): number => roundFloatError(Math.floor(quantity / 1e-9 + 1e-6) * 1e-9);

export function sizeOrder(
  request: SizeRequest,
  limits: Pick<Limits, 'leverage' | 'max_single_pos_pct'>,
  contract: Contract,
): Size {
  const { equity, price, held } = request;
  const sizePct = request.basePosPct * clamp(request.confidence / 100, 0.4, 1);
  const coinsPerPct = (equity * limits.leverage) / 100 / price;
  const room = limits.max_single_pos_pct * coinsPerPct - held;
  const affordable =
    (request.freeMargin * MARGIN_HEADROOM) / marginPerCoin(price, limits.leverage, contract.takerFeePct);
  // The whole position must fit one market order, or its stop could not be filled.
  const venueRoom = contract.maxQuantity > 0 ? contract.maxQuantity - held : Number.POSITIVE_INFINITY;

  const smallest = smallestOrder(contract, price);
  const quantity = floorToStep(Math.min(sizePct * coinsPerPct, room, affordable, venueRoom), contract.quantityStep);
  if (quantity > 0 && quantity >= smallest) {
    const rounded = contract.quantityStep > 0 ? quantity : floorToFinest(quantity);
    return rounded > 0 ? { quantity: rounded } : { blocked: 'position_cap' };
  }
  if (held > 0 && Math.min(room, venueRoom) <= smallest) return { blocked: 'position_cap' };

  const usablePct = Math.min(sizePct, limits.max_single_pos_pct);
  return { blocked: 'min_order', equityNeeded: (smallest * price * 100) / (usablePct * limits.leverage) };
}

export function smallestOrder(contract: Contract, price: number): number {
  const { minQuantity, minValue, quantityStep } = contract;
  return Math.max(minQuantity, quantityStep, ceilToStep(minValue / price, quantityStep));
}
