import { isOnStep } from '../numbers.ts';
import { balances } from './margin.ts';
import { OrderRefused, type OrderRequest, onlyReduces, openOrders, reducible, signOf, sizeIn } from './records.ts';
import { type Listing, MAX_POSITION_VALUE } from './rules.ts';
import type { World } from './world.ts';

export function checkTradable({ settings }: World, { leg }: Pick<OrderRequest, 'leg'>): void {
  if (!settings.marketOpen) throw new OrderRefused('market-closed');
  if (settings.hedgeMode === (leg === 'net')) throw new OrderRefused('position-mode');
}

export function checkQuantity(listing: Listing, quantity: number): void {
  if (!(quantity > 0)) throw new OrderRefused('size-not-positive');
  if (quantity < listing.step || !isOnStep(quantity, listing.step)) throw new OrderRefused('size-step');
  if (quantity > listing.maxQuantity) throw new OrderRefused('size-too-large');
}

export function checkPrice(listing: Listing, price: number | undefined): void {
  if (price !== undefined && !(price > 0 && isOnStep(price, listing.tick))) throw new OrderRefused('price-step');
}

/** Returns the quantity that the venue accepts. */
export function checkOrder(world: World, order: OrderRequest, expectedPrice: number): number {
  const listing = world.listing(order.coin);
  checkTradable(world, order);
  // What was accepted under an older size step can still be closed by its stop, or as a whole.
  if (order.stopId === undefined && !order.closesPosition) checkQuantity(listing, order.quantity);
  checkPrice(listing, order.limitPrice);
  // Only open orders count, which is why sending a filled market order again trades twice.
  if (order.clientId && openOrders(world.records).some(({ clientId }) => clientId === order.clientId)) {
    throw new OrderRefused('duplicate-id');
  }
  if (onlyReduces(order)) return checkReduction(world, order);
  if (order.quantity * expectedPrice < listing.minValue) throw new OrderRefused('value-too-small');
  checkMargin(world, order, expectedPrice);
  return order.quantity;
}

function checkReduction(world: World, order: OrderRequest): number {
  const held = reducible(world.records, order);
  if (held === 0) throw new OrderRefused('nothing-to-reduce');
  const trims = world.rules.trimsOversizeClose || order.stopId !== undefined;
  if (order.quantity > held && !trims) throw new OrderRefused('reduces-too-much');
  return Math.min(order.quantity, held);
}

function checkMargin(world: World, order: OrderRequest, price: number): void {
  const closing = Math.min(order.quantity, reducible(world.records, order));
  if (closing === order.quantity) return;
  const sizeAfter = sizeIn(world.records, order) + signOf(order.side) * order.quantity;
  const addedMargin = ((order.quantity - 2 * closing) * price) / world.leverage(order);
  const fee = (order.quantity * price * world.settings.takerFeePct) / 100;
  if (addedMargin + fee > balances(world).available + 1e-8) throw new OrderRefused('margin');
  if (Math.abs(sizeAfter) * price > MAX_POSITION_VALUE) throw new OrderRefused('position-limit');
}
