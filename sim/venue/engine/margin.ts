import { round8, sum } from '../numbers.ts';
import { type AccountRecords, onlyReduces, openOrders, openPositions, type Position } from './records.ts';
import { MAINTENANCE_RATE } from './rules.ts';
import type { View } from './world.ts';

/** A position's figures at the mark price. */
export function valuation({ world, records, price }: View, position: Position) {
  const markPrice = world.markOf(price);
  const value = round8(Math.abs(position.size) * markPrice);
  const leverage = world.leverage(position, records);
  return {
    markPrice,
    value,
    leverage,
    unrealizedPnl: round8(position.size * (markPrice - position.entryPrice)),
    initialMargin: round8(value / leverage),
    maintenanceMargin: round8(value * MAINTENANCE_RATE),
  };
}

export function balances(view: View) {
  const { world, records } = view;
  const positions = openPositions(records).map((position) => ({ ...position, ...valuation(view, position) }));
  const cross = positions.filter((position) => position.marginMode === 'cross');
  const unrealizedPnl = sum(positions, (position) => position.unrealizedPnl);
  const crossUnrealizedPnl = sum(cross, (position) => position.unrealizedPnl);
  const orderMargin = sum(
    openOrders(records).filter((order) => !onlyReduces(order)),
    (order) => ((order.quantity - order.filledQuantity) * (order.limitPrice ?? 0)) / world.leverage(order, records),
  );
  const free =
    crossWallet(records) + crossUnrealizedPnl - sum(cross, (position) => position.initialMargin) - orderMargin;
  return {
    wallet: records.wallet,
    equity: round8(records.wallet + unrealizedPnl),
    available: Math.max(0, round8(free)),
    unrealizedPnl,
    crossWallet: crossWallet(records),
    crossUnrealizedPnl,
    orderMargin,
    positionMargin: sum(positions, (position) => position.initialMargin),
    maintenanceMargin: sum(positions, (position) => position.maintenanceMargin),
  };
}

function crossWallet(records: AccountRecords): number {
  return round8(records.wallet - sum(records.positions, (position) => position.isolatedMargin));
}

/** Returns the positions that share margin with this one, and so are liquidated with it. */
export function sharingMargin(records: AccountRecords, position: Position): Position[] {
  if (position.marginMode === 'isolated') return [position];
  return openPositions(records).filter(({ marginMode }) => marginMode === 'cross');
}

/**
 * Returns the mark price at which a position's margin shrinks to `rate` of its value, and whether that price is above
 * or below. Every coin follows one price path, so cross positions can be summed.
 */
export function liquidationLevel(records: AccountRecords, position: Position, rate = MAINTENANCE_RATE) {
  const group = sharingMargin(records, position);
  const collateral = position.marginMode === 'isolated' ? position.isolatedMargin : crossWallet(records);
  const cost = group.reduce((total, { size, entryPrice }) => total + size * entryPrice, 0);
  const slope = group.reduce((total, { size }) => total + size - rate * Math.abs(size), 0);
  const price = slope === 0 ? 0 : Math.max(0, (cost - collateral) / slope);
  return { price: Number(price.toPrecision(12)), onRise: slope < 0 };
}
