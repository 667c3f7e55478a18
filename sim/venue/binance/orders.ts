import { amendOrder, placeOrder } from '../engine/orders.ts';
import { averagePrice, fillsOf, type Order, type OrderRequest, openOrders, reducible } from '../engine/records.ts';
import type { View, World } from '../engine/world.ts';
import { DAY_MS, decimal, sum } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';
import { clientIdOf, readInstruction } from './instruction.ts';
import { inSymbol, listingIn, money, POSITION_SIDES, type Routes, symbolOf, weekOf } from './route.ts';

const TIMES_IN_FORCE = { GTC: 'gtc', IOC: 'ioc', FOK: 'fok', GTX: 'post-only' } as const;

function readOrder(world: World, params: Params): OrderRequest {
  const type = params.text('type') ?? params.missing('type');
  if (/STOP|TAKE_PROFIT/.test(type)) throw new ApiError(-4120);
  if (type !== 'MARKET' && type !== 'LIMIT') throw new ApiError(-1116);
  const quantity = params.number('quantity') ?? params.missing('quantity');
  const order = { ...readInstruction(world, params, 'newClientOrderId'), quantity };
  if (type === 'MARKET') return order;
  const timeInForce = params.choice('timeInForce', TIMES_IN_FORCE) ?? params.missing('timeInForce');
  return { ...order, timeInForce, limitPrice: params.number('price') ?? params.missing('price') };
}

function checkNotBlocked({ records, settings }: World, order: OrderRequest): void {
  if (!settings.limitsBlockCloses || !order.reduceOnly) return;
  const rivals = openOrders(records).filter(
    ({ coin, side, reduceOnly, limitPrice }) => coin === order.coin && side === order.side && reduceOnly && limitPrice,
  );
  const claimed = sum(rivals, ({ quantity, filledQuantity }) => quantity - filledQuantity);
  if (claimed > 0 && claimed + order.quantity > reducible(records, order) + 1e-9) throw new ApiError(-2022);
}

function statusOf({ status, filledQuantity }: Order): string {
  if (status === 'open') return filledQuantity > 0 ? 'PARTIALLY_FILLED' : 'NEW';
  return status.toUpperCase();
}

/** The reply to a new or changed order. It has no average price or cost, which only a look-up gives. */
function receipt(order: Order) {
  const type = order.limitPrice === undefined ? 'MARKET' : 'LIMIT';
  return {
    orderId: order.id,
    clientOrderId: clientIdOf(order),
    symbol: symbolOf(order),
    status: statusOf(order),
    type,
    origType: type,
    side: order.side.toUpperCase(),
    positionSide: POSITION_SIDES[order.leg],
    timeInForce: order.timeInForce === 'post-only' ? 'GTX' : (order.timeInForce ?? 'gtc').toUpperCase(),
    price: decimal(order.limitPrice ?? 0),
    origQty: decimal(order.quantity),
    executedQty: decimal(order.filledQuantity),
    reduceOnly: order.reduceOnly,
    closePosition: false,
    stopPrice: '0',
    workingType: 'CONTRACT_PRICE',
    priceProtect: false,
    updateTime: order.updatedMs,
  };
}

function orderRow({ records }: View, order: Order) {
  const fills = fillsOf(records, order.id);
  const cost = sum(fills, (fill) => fill.quantity * fill.price);
  return { ...receipt(order), avgPrice: decimal(averagePrice(fills)), cumQuote: money(cost), time: order.createdMs };
}

/** Binance keeps an order for 90 days, or for three if it ended without a fill. */
function remembered({ records, timeMs }: View): Order[] {
  const keptMs = (order: Order) => (order.filledQuantity > 0 ? 90 : 3) * DAY_MS;
  return records.orders.filter((order) => order.status === 'open' || order.createdMs > timeMs - keptMs(order));
}

/** A client id that was used twice finds only the later order. */
function find(world: World, orders: Order[], params: Params, notFoundCode: number): Order {
  const { coin } = listingIn(world, params);
  const id = params.text('orderId');
  const clientId = id ? undefined : (params.text('origClientOrderId') ?? params.missing('orderId'));
  const order = orders.findLast((each) => each.coin === coin && (each.id === id || clientIdOf(each) === clientId));
  if (!order) throw new ApiError(notFoundCode);
  return order;
}

function recent(view: View, params: Params, orders: Order[]) {
  const matching = weekOf(view, params, inSymbol(view.world, params, orders), (order) => order.createdMs);
  return matching.map((order) => orderRow(view, order));
}

export const orderRoutes: Routes = {
  'POST v1/order': ({ world }, params) => {
    const request = readOrder(world, params);
    checkNotBlocked(world, request);
    const order = placeOrder(world, request);
    const acknowledged = params.text('newOrderRespType') !== 'RESULT';
    const reply = receipt(acknowledged ? { ...order, status: 'open', filledQuantity: 0 } : order);
    return { ...reply, cumQty: reply.executedQty };
  },
  'PUT v1/order': ({ world, records }, params) => {
    const order = find(world, openOrders(records), params, -2013);
    const quantity = params.number('quantity') ?? params.missing('quantity');
    return receipt(amendOrder(world, order, quantity, params.number('price') ?? params.missing('price')));
  },
  'DELETE v1/order': ({ world, records }, params) => {
    const order = find(world, openOrders(records), params, -2011);
    world.updateOrder(order, { status: 'canceled' });
    return receipt(world.current(order));
  },
  // Leaves the stops, which live in the algo book.
  'DELETE v1/allOpenOrders': ({ world, records }, params) => {
    listingIn(world, params);
    for (const order of inSymbol(world, params, openOrders(records))) world.updateOrder(order, { status: 'canceled' });
    return { code: 200, msg: 'The operation of cancel all open order is done.' };
  },
  'GET v1/order': (view, params) => orderRow(view, find(view.world, remembered(view), params, -2013)),
  'GET v1/openOrder': (view, params) => orderRow(view, find(view.world, openOrders(view.records), params, -2013)),
  'GET v1/openOrders': (view, params) =>
    inSymbol(view.world, params, openOrders(view.records)).map((order) => orderRow(view, order)),
  'GET v1/allOrders': (view, params) => {
    listingIn(view.world, params);
    const fromId = params.text('orderId')?.padStart(19, '0') ?? '';
    const orders = remembered(view).filter((order) => order.id >= fromId);
    return recent(view, params, orders);
  },
  'GET v1/forceOrders': (view, params) => {
    const forced = view.records.orders.filter(({ origin }) => origin === 'liquidation' || origin === 'adl');
    const asked = forced.filter(({ origin }) => params.admits('autoCloseType', origin.toUpperCase()));
    return recent(view, params, asked);
  },
};
