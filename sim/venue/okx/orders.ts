import { amendOrder, placeOrder } from '../engine/orders.ts';
import { averagePrice, fillsOf, type Order, type OrderRequest, openOrders, sizeIn } from '../engine/records.ts';
import type { View, World } from '../engine/world.ts';
import { DAY_MS, decimal, HOUR_MS, sum } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';
import { readExits, readInstruction } from './instruction.ts';
import {
  clientIdIn,
  coinsIn,
  instrument,
  LEGS,
  listingIn,
  MARGIN_MODES,
  type OrderRoutes,
  optional,
  page,
  type Routes,
  selects,
  toContracts,
} from './route.ts';

const ORDER_TYPES = { market: 'gtc', limit: 'gtc', ioc: 'ioc', fok: 'fok', post_only: 'post-only' } as const;
const TYPE_NAMES = { gtc: 'limit', ioc: 'ioc', fok: 'fok', 'post-only': 'post_only' };
const CATEGORIES = { api: 'normal', hand: 'normal', liquidation: 'full_liquidation', adl: 'adl' };

function readOrder(world: World, params: Params): OrderRequest {
  const instruction = readInstruction(world, params);
  const quantity = coinsIn(params, 'sz', world.listing(instruction.coin)) ?? params.missing('sz');
  const order = {
    ...instruction,
    quantity,
    clientId: clientIdIn(params, 'clOrdId'),
    timeInForce: params.choice('ordType', ORDER_TYPES) ?? params.missing('ordType'),
    limitPrice: params.text('ordType') === 'market' ? undefined : (params.number('px') ?? params.missing('px')),
  };
  const [exits] = params.list('attachAlgoOrds');
  if (!exits) return order;
  const side = order.side === 'buy' ? 'sell' : 'buy';
  const terms = { reduceOnly: true, wholePosition: false, cancelWhenFlat: true, side, quantity } as const;
  const clientId = clientIdIn(exits, 'attachAlgoClOrdId');
  return { ...order, attached: { ...instruction, ...terms, ...readExits(exits), clientId } };
}

/** A stop's child order carries the stop's id as `algoClOrdId`, and has no `clOrdId`. */
function clOrdIdOf(order: Order): string {
  return order.stopId ? '' : order.clientId;
}

function stateOf({ status, filledQuantity }: Order): string {
  if (status === 'open') return filledQuantity > 0 ? 'partially_filled' : 'live';
  return status === 'filled' ? 'filled' : 'canceled';
}

function orderRow({ world, records }: View, order: Order) {
  const fills = fillsOf(records, order.id);
  const last = fills.at(-1);
  return {
    ...instrument(order),
    ordId: order.id,
    clOrdId: clOrdIdOf(order),
    algoId: order.stopId ?? '',
    algoClOrdId: order.stopId ? order.clientId : '',
    attachAlgoClOrdId: order.attached?.clientId ?? '',
    source: order.stopId ? '7' : '',
    category: CATEGORIES[order.origin],
    tag: '',
    state: stateOf(order),
    ordType: order.limitPrice === undefined ? 'market' : TYPE_NAMES[order.timeInForce ?? 'gtc'],
    side: order.side,
    posSide: order.leg,
    tdMode: order.marginMode,
    lever: decimal(world.leverage(order, records)),
    reduceOnly: String(order.reduceOnly),
    px: optional(order.limitPrice),
    sz: toContracts(world, order.coin, order.quantity),
    accFillSz: toContracts(world, order.coin, order.filledQuantity),
    avgPx: last ? decimal(averagePrice(fills)) : '',
    fillSz: toContracts(world, order.coin, last?.quantity ?? 0),
    fillPx: optional(last?.price),
    fillTime: optional(last?.timeMs),
    tradeId: last?.id ?? '',
    pnl: decimal(sum(fills, (fill) => fill.realizedPnl)),
    fee: decimal(sum(fills, (fill) => -fill.fee)),
    feeCcy: 'USDT',
    cTime: String(order.createdMs),
    uTime: String(order.updatedMs),
  };
}

/** Orders that ended without a fill are forgotten after two hours. */
function remembered({ records, timeMs }: View): Order[] {
  return records.orders.filter(
    (order) => order.status === 'open' || order.filledQuantity > 0 || order.updatedMs > timeMs - 2 * HOUR_MS,
  );
}

/** A client id that was used twice finds only the later order. */
function find(world: World, orders: Order[], params: Params, notFoundCode: number): Order {
  const { coin } = listingIn(world, params);
  const id = params.text('ordId');
  const clientId = id ? undefined : (params.text('clOrdId') ?? params.missing('ordId'));
  const order = orders.findLast((each) => each.coin === coin && (each.id === id || clOrdIdOf(each) === clientId));
  if (!order) throw new ApiError(notFoundCode);
  return order;
}

function list(view: View, params: Params, orders: Order[]) {
  const filters = ['ordType', 'state', 'category'] as const;
  const rows = orders
    .filter((order) => selects(params, order))
    .map((order) => orderRow(view, order))
    .filter((row) => filters.every((name) => params.admits(name, row[name])));
  return page(rows, params, (row) => [row.ordId, Number(row.cTime)]);
}

function history(view: View, params: Params, days: number) {
  if (!params.text('instType')) params.missing('instType');
  const sinceMs = view.timeMs - days * DAY_MS;
  const ended = remembered(view).filter((order) => order.status !== 'open' && order.updatedMs > sinceMs);
  return list(view, params, ended);
}

function receipt(order: Order) {
  return { ordId: order.id, clOrdId: clOrdIdOf(order), ts: String(order.updatedMs) };
}

function place(world: World, params: Params) {
  return { ...receipt(placeOrder(world, readOrder(world, params))), tag: params.text('tag') ?? '' };
}

function cancel(world: World, params: Params) {
  const order = find(world, openOrders(world.records), params, 51400);
  world.updateOrder(order, { status: 'canceled' });
  return receipt(world.current(order));
}

export const orderWrites: OrderRoutes = {
  'POST trade/order': place,
  'POST trade/batch-orders': place,
  'POST trade/cancel-order': cancel,
  'POST trade/cancel-batch-orders': cancel,
  'POST trade/amend-order': (world, params) => {
    const order = find(world, openOrders(world.records), params, 51503);
    const quantity = coinsIn(params, 'newSz', world.listing(order.coin)) ?? order.quantity;
    return receipt(amendOrder(world, order, quantity, params.number('newPx') ?? order.limitPrice));
  },
};

export const orderRoutes: Routes = {
  'GET trade/order': (view, params) => [orderRow(view, find(view.world, remembered(view), params, 51603))],
  'GET trade/orders-pending': (view, params) => list(view, params, openOrders(view.records)),
  'GET trade/orders-history': (view, params) => history(view, params, 7),
  'GET trade/orders-history-archive': (view, params) => history(view, params, 92),
  'POST trade/close-position': ({ world }, params) => {
    const { coin, id: instId } = listingIn(world, params);
    const marginMode = params.choice('mgnMode', MARGIN_MODES) ?? params.missing('mgnMode');
    const slot = { coin, marginMode, leg: params.choice('posSide', LEGS) ?? 'net' };
    const size = sizeIn(world.records, slot);
    if (size === 0) throw new ApiError(51023);
    const clientId = clientIdIn(params, 'clOrdId');
    const side = size > 0 ? 'sell' : 'buy';
    placeOrder(world, {
      ...slot,
      side,
      quantity: Math.abs(size),
      reduceOnly: true,
      closesPosition: true,
      origin: 'api',
      clientId,
    });
    return [{ instId, posSide: slot.leg, clOrdId: clientId, tag: params.text('tag') ?? '' }];
  },
};
