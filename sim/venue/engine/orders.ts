import { floorToStep, round8, roundToStep } from '../numbers.ts';
import { checkOrder, checkPrice, checkQuantity } from './checks.ts';
import { bookFill } from './ledger.ts';
import {
  type Order,
  OrderRefused,
  type OrderRequest,
  onlyReduces,
  openOrders,
  type Position,
  reducible,
  type Stop,
  signOf,
  type Trigger,
} from './records.ts';
import { checkTriggers, restStop } from './stops.ts';
import type { World } from './world.ts';

function record(world: World, request: OrderRequest): Order {
  const stamps = { id: world.nextId('order'), createdMs: world.timeMs, updatedMs: world.timeMs };
  const order: Order = { ...request, ...stamps, status: 'open', filledQuantity: 0 };
  world.commit({ orders: [...world.records.orders, order] });
  return order;
}

function takerPrice(world: World, { coin, side, limitPrice }: OrderRequest, ticksWorse = 0): number {
  const tick = Math.min(world.listing(coin).tick, world.path.rows.tick);
  const slip = (world.price * world.settings.slippagePct) / 100 + ticksWorse * world.listing(coin).tick;
  const price = slip === 0 ? world.price : roundToStep(world.price + signOf(side) * slip, tick);
  if (limitPrice === undefined) return price;
  return side === 'buy' ? Math.min(price, limitPrice) : Math.max(price, limitPrice);
}

function isMarketable(world: World, { side, limitPrice }: OrderRequest): boolean {
  return limitPrice === undefined || signOf(side) * (limitPrice - world.price) >= 0;
}

function take(world: World, order: Order, quantity: number): void {
  const { step } = world.listing(order.coin);
  const rows = Math.min(world.settings.fillRows, Math.max(Math.sign(quantity), Math.floor(round8(quantity / step))));
  const each = floorToStep(quantity / rows, step);
  for (let row = 0; row < rows; row++) {
    const rowQuantity = row < rows - 1 ? each : round8(quantity - each * row);
    bookFill(world, order, rowQuantity, takerPrice(world, order, row), false);
  }
}

function dropRest(world: World, order: Order): void {
  if (world.current(order).status === 'open') world.updateOrder(order, { status: 'expired' });
}

/** Fills what is left of an open order, as far as reduce-only still allows. */
export function fillRest(world: World, placed: Order, role: 'maker' | 'taker'): void {
  const order = world.current(placed);
  if (order.status !== 'open') return;
  const rest = round8(order.quantity - order.filledQuantity);
  const quantity = onlyReduces(order) ? Math.min(rest, reducible(world.records, order)) : rest;
  if (role === 'taker') take(world, order, quantity);
  else if (quantity > 0) bookFill(world, order, quantity, order.limitPrice ?? world.price, true);
  dropRest(world, order);
  if (order.attached && quantity === rest) restStop(world, order.attached);
}

function execute(world: World, order: Order): void {
  const steerable = order.origin === 'api' && order.stopId === undefined;
  const partial = steerable ? world.partialFills.shift() : undefined;
  if (!partial || partial.fraction >= 1) {
    fillRest(world, order, 'taker');
    return;
  }
  take(world, order, floorToStep(order.quantity * partial.fraction, world.listing(order.coin).step));
  if (partial.restAfterMs === undefined) dropRest(world, order);
  else world.schedule(world.timeMs + partial.restAfterMs, () => fillRest(world, order, 'taker'));
}

export function placeOrder(world: World, request: OrderRequest): Order {
  const marketable = isMarketable(world, request);
  const expectedPrice = marketable ? takerPrice(world, request) : (request.limitPrice ?? world.price);
  const quantity = checkOrder(world, request, expectedPrice);
  if (request.attached) checkTriggers(world, request.attached);
  if (request.attached && world.settings.rejectStops) throw new OrderRefused('too-many-stops');

  const order = record(world, { ...request, quantity });
  const { timeInForce = 'gtc' } = order;
  if (marketable && timeInForce !== 'post-only') execute(world, order);
  else if (marketable || timeInForce === 'ioc' || timeInForce === 'fok') dropRest(world, order);
  return world.current(order);
}

export function amendOrder(world: World, order: Order, quantity: number, limitPrice: number | undefined): Order {
  checkQuantity(world.listing(order.coin), quantity);
  checkPrice(world.listing(order.coin), limitPrice);
  world.updateOrder(order, quantity > order.filledQuantity ? { quantity, limitPrice } : { status: 'canceled' });
  if (isMarketable(world, world.current(order))) fillRest(world, order, 'taker');
  return world.current(order);
}

/** Sends a stop's child order, which is checked like any other and so can fail. */
export function fireStop(world: World, stop: Stop, trigger: Trigger): void {
  world.updateStop(stop, { status: 'triggered' });
  try {
    if (world.settings.failTriggeredStops) throw new OrderRefused('margin');
    const { coin, marginMode, leg, side, origin, clientId } = stop;
    const child = placeOrder(world, {
      ...{ coin, marginMode, leg, side, origin, clientId },
      quantity: stop.wholePosition ? reducible(world.records, stop) : stop.quantity,
      reduceOnly: stop.reduceOnly || stop.wholePosition,
      limitPrice: trigger.limitPrice,
      stopId: stop.id,
    });
    world.updateStop(stop, { childOrderId: child.id });
  } catch (error) {
    if (!(error instanceof OrderRefused)) throw error;
    world.updateStop(stop, { status: 'failed', failure: error.reason });
  }
}

/** Force-closes a position and cancels its plain orders. Its stops are treated as after any other close. */
export function forceClose(world: World, position: Position, price: number, origin: 'liquidation' | 'adl'): void {
  const { coin, marginMode, leg, size } = position;
  for (const order of openOrders(world.records)) {
    if (order.coin === coin) world.updateOrder(order, { status: 'expired' });
  }
  const side = size > 0 ? 'sell' : 'buy';
  const quantity = Math.abs(size);
  const order = record(world, { coin, marginMode, leg, side, quantity, origin, clientId: '', reduceOnly: true });
  bookFill(world, order, quantity, price, false);
}
