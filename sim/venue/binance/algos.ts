import { averagePrice, fillsOf, restingStops, type Stop, type StopRequest } from '../engine/records.ts';
import { placeStop } from '../engine/stops.ts';
import type { View, World } from '../engine/world.ts';
import { decimal, sum } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';
import { clientIdOf, readInstruction } from './instruction.ts';
import { inSymbol, listingIn, POSITION_SIDES, type Routes, symbolOf, weekOf } from './route.ts';

const KINDS = { STOP: 'loss', STOP_MARKET: 'loss', TAKE_PROFIT: 'profit', TAKE_PROFIT_MARKET: 'profit' } as const;
const STATUSES = {
  resting: 'NEW',
  triggered: 'FINISHED',
  failed: 'REJECTED',
  canceled: 'CANCELED',
  expired: 'EXPIRED',
};

function readStop(world: World, params: Params): StopRequest {
  if (params.text('algoType') !== 'CONDITIONAL') params.missing('algoType');
  const instruction = readInstruction(world, params, 'clientAlgoId');
  const kind = params.choice('type', KINDS) ?? params.missing('type');
  const wholePosition = params.flag('closePosition');
  if (wholePosition && instruction.reduceOnly) throw new ApiError(-1106);
  if (wholePosition && params.text('quantity'))
    throw new ApiError(-1106, "Parameter 'quantity' sent when not required.");
  return {
    ...instruction,
    kind,
    wholePosition,
    cancelWhenFlat: wholePosition,
    quantity: wholePosition ? 0 : (params.number('quantity') ?? params.missing('quantity')),
    triggerPrice: params.number('triggerPrice') ?? params.missing('triggerPrice'),
    watches: params.choice('workingType', { CONTRACT_PRICE: 'last', MARK_PRICE: 'mark' } as const) ?? 'last',
    limitPrice: params.text('type')?.endsWith('_MARKET')
      ? undefined
      : (params.number('price') ?? params.missing('price')),
  };
}

function receipt(stop: Stop) {
  const fired = stop.status === 'triggered' || stop.status === 'failed';
  return {
    algoId: stop.id,
    clientAlgoId: clientIdOf(stop),
    algoType: 'CONDITIONAL',
    orderType: (stop.kind === 'profit' ? 'TAKE_PROFIT' : 'STOP') + (stop.limitPrice === undefined ? '_MARKET' : ''),
    symbol: symbolOf(stop),
    side: stop.side.toUpperCase(),
    positionSide: POSITION_SIDES[stop.leg],
    timeInForce: stop.wholePosition ? 'GTE_GTC' : 'GTC',
    quantity: decimal(stop.quantity),
    algoStatus: STATUSES[stop.status],
    triggerPrice: decimal(stop.triggerPrice),
    price: decimal(stop.limitPrice ?? 0),
    workingType: stop.watches === 'mark' ? 'MARK_PRICE' : 'CONTRACT_PRICE',
    closePosition: stop.wholePosition,
    priceProtect: false,
    reduceOnly: stop.reduceOnly || stop.wholePosition,
    createTime: stop.createdMs,
    updateTime: stop.updatedMs,
    triggerTime: fired ? stop.updatedMs : 0,
  };
}

function stopRow({ records }: View, stop: Stop) {
  const fills = fillsOf(records, stop.childOrderId);
  const working = records.orders.some(({ id, status }) => id === stop.childOrderId && status === 'open');
  return {
    ...receipt(stop),
    algoStatus: working ? 'TRIGGERED' : STATUSES[stop.status],
    actualOrderId: stop.childOrderId ?? '',
    actualPrice: decimal(averagePrice(fills)),
    actualQty: decimal(sum(fills, (fill) => fill.quantity)),
  };
}

function find(stops: readonly Stop[], params: Params, notFoundCode: number): Stop {
  const id = params.text('algoId');
  const clientId = id ? undefined : (params.text('clientAlgoId') ?? params.missing('algoId'));
  const stop = stops.findLast((each) => each.id === id || clientIdOf(each) === clientId);
  if (!stop) throw new ApiError(notFoundCode);
  return stop;
}

export const algoRoutes: Routes = {
  'POST v1/algoOrder': ({ world }, params) => receipt(placeStop(world, readStop(world, params))),
  'GET v1/algoOrder': (view, params) => stopRow(view, find(view.records.stops, params, -2013)),
  'DELETE v1/algoOrder': ({ world, records }, params) => {
    if (world.settings.denyCancels) throw new ApiError(-2011);
    const stop = find(restingStops(records), params, -2011);
    world.updateStop(stop, { status: 'canceled' });
    return { algoId: stop.id, clientAlgoId: clientIdOf(stop), code: '200', msg: 'success' };
  },
  'DELETE v1/algoOpenOrders': ({ world, records }, params) => {
    listingIn(world, params);
    for (const stop of inSymbol(world, params, restingStops(records))) world.updateStop(stop, { status: 'canceled' });
    return { code: 200, msg: 'The operation of cancel all open order is done.' };
  },
  'GET v1/openAlgoOrders': (view, params) =>
    inSymbol(view.world, params, restingStops(view.records)).map((stop) => stopRow(view, stop)),
  'GET v1/allAlgoOrders': (view, params) => {
    listingIn(view.world, params);
    const stops = weekOf(view, params, inSymbol(view.world, params, view.records.stops), (stop) => stop.createdMs);
    return stops.map((stop) => stopRow(view, stop));
  },
};
