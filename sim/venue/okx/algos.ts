import { averagePrice, fillsOf, restingStops, type Stop, type StopRequest, type Trigger } from '../engine/records.ts';
import { amendStop, placeStop } from '../engine/stops.ts';
import type { View, World } from '../engine/world.ts';
import { decimal, sum } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';
import { REFUSAL_CODES } from './errors.ts';
import { limitPriceOf, readExits, readInstruction, readTrigger, WATCHED_PRICES } from './instruction.ts';
import {
  clientIdIn,
  coinsIn,
  instrument,
  listingIn,
  type OrderRoutes,
  optional,
  page,
  type Routes,
  selects,
  toContracts,
} from './route.ts';

const STATES = {
  resting: 'live',
  triggered: 'effective',
  failed: 'order_failed',
  canceled: 'canceled',
  expired: 'canceled',
};

function readTriggers(params: Params) {
  switch (params.text('ordType')) {
    // Given both a stop-loss and a take-profit, a conditional order keeps only the stop-loss.
    case 'conditional':
      return { ...readExits(params), alternative: undefined };
    case 'oco':
      return readExits(params);
    case 'trigger':
      return readTrigger(params, 'entry') ?? params.missing('triggerPx');
    default:
      throw params.invalid('ordType');
  }
}

function readStop(world: World, params: Params): StopRequest {
  const instruction = readInstruction(world, params);
  if (world.settings.accountLevel === 3 && instruction.marginMode === 'isolated') throw new ApiError(50072);
  const wholePosition = params.choice('closeFraction', { 1: true }) ?? false;
  const cancelWhenFlat = wholePosition || params.flag('cxlOnClosePos');
  const quantity = coinsIn(params, 'sz', world.listing(instruction.coin));
  if (wholePosition === (quantity !== undefined)) throw params.invalid('sz');
  if (cancelWhenFlat && instruction.leg === 'net' && !instruction.reduceOnly) throw params.invalid('reduceOnly');
  const clientId = clientIdIn(params, 'algoClOrdId');
  return { ...instruction, ...readTriggers(params), quantity: quantity ?? 0, clientId, wholePosition, cancelWhenFlat };
}

function triggerFields(stop: Stop, kind: Trigger['kind'], level: string, order: string) {
  const trigger = [stop, stop.alternative].find((each) => each?.kind === kind);
  return {
    [level]: optional(trigger?.triggerPrice),
    [`${level}Type`]: trigger?.watches ?? '',
    [order]: trigger ? decimal(trigger.limitPrice ?? -1) : '',
  };
}

function typeOf(stop: Stop): string {
  if (stop.kind === 'entry') return 'trigger';
  return stop.alternative ? 'oco' : 'conditional';
}

function stopRow({ world, records, price }: View, stop: Stop) {
  const fills = fillsOf(records, stop.childOrderId);
  const fired = stop.status === 'triggered' || stop.status === 'failed';
  const filled = sum(fills, (fill) => fill.quantity);
  return {
    ...instrument(stop),
    ...triggerFields(stop, 'loss', 'slTriggerPx', 'slOrdPx'),
    ...triggerFields(stop, 'profit', 'tpTriggerPx', 'tpOrdPx'),
    ...triggerFields(stop, 'entry', 'triggerPx', 'ordPx'),
    algoId: stop.id,
    algoClOrdId: stop.clientId,
    clOrdId: '',
    ordId: stop.childOrderId ?? '',
    ordIdList: stop.childOrderId ? [stop.childOrderId] : [],
    ordType: typeOf(stop),
    state: STATES[stop.status],
    failCode: stop.failure ? String(REFUSAL_CODES[stop.failure]) : '',
    side: stop.side,
    posSide: stop.leg,
    tdMode: stop.marginMode,
    lever: decimal(world.leverage(stop, records)),
    reduceOnly: String(stop.reduceOnly),
    sz: stop.wholePosition ? '' : toContracts(world, stop.coin, stop.quantity),
    closeFraction: stop.wholePosition ? '1' : '',
    actualSz: toContracts(world, stop.coin, filled),
    actualPx: filled > 0 ? decimal(averagePrice(fills)) : '',
    last: decimal(price),
    triggerTime: fired ? String(stop.updatedMs) : '',
    cTime: String(stop.createdMs),
    uTime: String(stop.updatedMs),
  };
}

function find(stops: readonly Stop[], params: Params, notFoundCode: number): Stop {
  const id = params.text('algoId');
  const clientId = id ? undefined : (params.text('algoClOrdId') ?? params.missing('algoId'));
  const stop = stops.findLast((each) => selects(params, each) && (each.id === id || each.clientId === clientId));
  if (!stop) throw new ApiError(notFoundCode);
  return stop;
}

/** `ordType` is required, and a list for the wrong one is simply empty. */
function list(view: View, params: Params, stops: readonly Stop[]) {
  if (!params.text('ordType')) params.missing('ordType');
  const filters = ['ordType', 'state', 'algoId', 'algoClOrdId'] as const;
  const rows = stops
    .filter((stop) => selects(params, stop))
    .map((stop) => stopRow(view, stop))
    .filter((row) => filters.every((name) => params.admits(name, row[name])));
  return page(rows, params, (row) => [row.algoId, Number(row.cTime)]);
}

function amended({ kind, triggerPrice, watches, limitPrice }: Trigger, params: Params): Trigger {
  const prefix = { loss: 'newSl', profit: 'newTp', entry: 'new' }[kind];
  if ((params.choice(`${prefix}TriggerPxType`, WATCHED_PRICES) ?? watches) !== watches) throw new ApiError(51528);
  return {
    kind,
    watches,
    triggerPrice: params.number(`${prefix}TriggerPx`) ?? triggerPrice,
    limitPrice: limitPriceOf(params.number(`${prefix}OrdPx`) ?? limitPrice ?? -1),
  };
}

function receipt(stop: Stop) {
  return { algoId: stop.id, algoClOrdId: stop.clientId };
}

export const algoWrites: OrderRoutes = {
  'POST trade/order-algo': (world, params) => ({
    ...receipt(placeStop(world, readStop(world, params))),
    clOrdId: params.text('clOrdId') ?? '',
    tag: params.text('tag') ?? '',
  }),
  'POST trade/cancel-algos': (world, params) => {
    listingIn(world, params);
    if (world.settings.denyCancels) throw new ApiError(51400);
    const stop = find(world.records.stops, params, 51400);
    if (stop.status !== 'resting') throw new ApiError(stop.status === 'triggered' ? 51416 : 51400);
    world.updateStop(stop, { status: 'canceled' });
    return receipt(stop);
  },
  'POST trade/amend-algos': (world, params) => {
    const quantity = coinsIn(params, 'newSz', listingIn(world, params));
    const stop = find(restingStops(world.records), params, 51527);
    if (quantity !== undefined && stop.wholePosition) throw params.invalid('newSz');
    const triggers = { ...amended(stop, params), alternative: stop.alternative && amended(stop.alternative, params) };
    amendStop(world, stop, quantity === undefined ? triggers : { ...triggers, quantity });
    return { ...receipt(stop), reqId: params.text('reqId') ?? '' };
  },
};

export const algoRoutes: Routes = {
  'GET trade/order-algo': (view, params) => [stopRow(view, find(view.records.stops, params, 51603))],
  'GET trade/orders-algo-pending': (view, params) => list(view, params, restingStops(view.records)),
  'GET trade/orders-algo-history': (view, params) => {
    if (!params.text('state') && !params.text('algoId')) params.missing('state');
    const ended = view.records.stops.filter((stop) => stop.status !== 'resting');
    return list(view, params, ended);
  },
};
