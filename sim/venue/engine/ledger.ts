import { HOUR_MS, round8 } from '../numbers.ts';
import { balances } from './margin.ts';
import {
  type Coin,
  type Fill,
  type MarginMode,
  type Order,
  OrderRefused,
  openPositions,
  type Payment,
  type Position,
  restingStops,
  type Slot,
  sameSlot,
  signOf,
} from './records.ts';
import type { World } from './world.ts';

interface Trade {
  order: Order;
  quantity: number;
  price: number;
  feeRate: number;
}

function storePosition(world: World, position: Position): void {
  const others = world.records.positions.filter((other) => !sameSlot(other, position));
  world.commit({ positions: [...others, position] });
}

function heldIn(world: World, slot: Slot): Position | undefined {
  return openPositions(world.records).find((position) => sameSlot(position, slot));
}

function emptyPosition(world: World, { coin, marginMode, leg, side, origin }: Order): Position {
  const totals = { largestQuantity: 0, closedQuantity: 0, closedValue: 0, realizedPnl: 0, fees: 0, funding: 0 };
  return {
    id: world.nextId('position'),
    coin,
    marginMode,
    leg,
    size: 0,
    entryPrice: 0,
    isolatedMargin: 0,
    openedMs: world.timeMs,
    updatedMs: world.timeMs,
    trip: { direction: side === 'buy' ? 'long' : 'short', lastOrigin: origin, ...totals },
  };
}

function increase(world: World, { order, quantity, price, feeRate }: Trade): void {
  const held = heldIn(world, order) ?? emptyPosition(world, order);
  const value = quantity * price;
  const total = round8(Math.abs(held.size) + quantity);
  const posted = order.marginMode === 'isolated' ? value / world.leverage(order) : 0;
  storePosition(world, {
    ...held,
    size: signOf(order.side) * total,
    entryPrice: Number(((Math.abs(held.size) * held.entryPrice + value) / total).toPrecision(14)),
    isolatedMargin: round8(held.isolatedMargin + posted),
    updatedMs: world.timeMs,
    trip: {
      ...held.trip,
      largestQuantity: Math.max(held.trip.largestQuantity, total),
      fees: round8(held.trip.fees + value * feeRate),
    },
  });
}

/** Returns the realised profit. */
function decrease(world: World, held: Position, { order, quantity, price, feeRate }: Trade): number {
  const realizedPnl = round8(Math.sign(held.size) * quantity * (price - held.entryPrice));
  const size = round8(held.size + signOf(order.side) * quantity);
  const position = {
    ...held,
    size,
    isolatedMargin: round8((held.isolatedMargin * size) / held.size),
    updatedMs: world.timeMs,
    trip: {
      ...held.trip,
      closedQuantity: round8(held.trip.closedQuantity + quantity),
      closedValue: held.trip.closedValue + quantity * price,
      realizedPnl: round8(held.trip.realizedPnl + realizedPnl),
      fees: round8(held.trip.fees + quantity * price * feeRate),
      lastOrigin: order.origin,
    },
  };
  storePosition(world, position);
  if (size === 0) retire(world, position);
  return realizedPnl;
}

function retire(world: World, position: Position): void {
  world.commit({ closedPositions: [...world.records.closedPositions, position] });
  for (const stop of restingStops(world.records)) {
    if (stop.cancelWhenFlat && sameSlot(stop, position)) world.updateStop(stop, { status: 'expired' });
  }
}

/** AccountRecords one fill row: position, profit, fee and the order's progress. */
export function bookFill(world: World, order: Order, quantity: number, price: number, maker: boolean): void {
  const feeRate = (maker ? world.settings.makerFeePct : world.settings.takerFeePct) / 100;
  const held = heldIn(world, order);
  const closed = Math.min(quantity, Math.max(0, -signOf(order.side) * (held?.size ?? 0)));
  const realizedPnl = held && closed > 0 ? decrease(world, held, { order, quantity: closed, price, feeRate }) : 0;
  if (quantity > closed) increase(world, { order, quantity: round8(quantity - closed), price, feeRate });

  const fee = round8(quantity * price * feeRate);
  const wallet = round8(world.records.wallet + realizedPnl - fee);
  const fill: Fill = {
    id: world.nextId('fill'),
    billId: world.nextId('bill'),
    orderId: order.id,
    clientId: order.clientId,
    stopId: order.stopId,
    origin: order.origin,
    coin: order.coin,
    marginMode: order.marginMode,
    leg: order.leg,
    timeMs: world.timeMs,
    side: order.side,
    quantity,
    price,
    maker,
    fee,
    realizedPnl,
    sizeAfter: heldIn(world, order)?.size ?? 0,
    closing: closed > 0,
    walletAfter: wallet,
  };
  world.commit({ wallet, fills: [...world.records.fills, fill] });
  const filledQuantity = round8(world.current(order).filledQuantity + quantity);
  world.updateOrder(order, { filledQuantity, status: filledQuantity >= order.quantity ? 'filled' : 'open' });
}

function pay(world: World, payment: Pick<Payment, 'kind' | 'amount' | 'position'>): void {
  const wallet = round8(world.records.wallet + payment.amount);
  const record = { ...payment, id: world.nextId('bill'), timeMs: world.timeMs, walletAfter: wallet };
  world.commit({ wallet, payments: [...world.records.payments, record] });
}

/** Positive for a deposit. */
export function transfer(world: World, amount: number): void {
  if (-amount > balances(world).available) throw new OrderRefused('margin');
  pay(world, { kind: 'transfer', amount });
}

/** Charges each position whose funding falls due at this very moment. */
export function settleFunding(world: World): void {
  for (const position of openPositions(world.records)) {
    if (world.timeMs % (world.listing(position.coin).fundingHours * HOUR_MS) !== 0) continue;
    const amount = round8(-position.size * world.markOf(world.price) * world.settings.fundingRate);
    if (amount === 0) continue;
    storePosition(world, {
      ...position,
      isolatedMargin: position.marginMode === 'isolated' ? round8(position.isolatedMargin + amount) : 0,
      trip: { ...position.trip, funding: round8(position.trip.funding - amount) },
    });
    pay(world, { kind: 'funding', amount, position });
  }
}

/** Applies to later orders; margin already posted to an isolated position stays as it is. */
export function setLeverage(world: World, coin: Coin, marginMode: MarginMode, leverage: number): void {
  world.commit({ leverage: { ...world.records.leverage, [`${coin}-${marginMode}`]: leverage } });
}
