// Places and reads orders, stops and positions on OKX.
import type { okx as Okx } from 'ccxt';
import * as z from 'zod';
import type { RestingOrder } from '../../../../domain/broker.ts';
import { MINUTE_MS } from '../../../../lib/time.ts';
import type { ExchangeClient } from '../../client/client.ts';
import { decimal, identifier, positiveOrNull } from '../../client/fields.ts';
import type { MarketListing } from '../../client/listing.ts';
import type { VenueAccount } from '../../client/venue.ts';
import { firstOf, rowsOf } from './envelope.ts';

const resting = z.object({
  side: z.enum(['buy', 'sell']),
  sz: positiveOrNull,
  reduceOnly: z.union([z.boolean(), z.stringbool()]).catch(false),
  algoClOrdId: z.string().catch(''),
});

const replies = {
  accepted: firstOf(z.object({ sCode: z.literal('0') })),
  order: firstOf(
    z.object({
      ordId: identifier,
      clOrdId: z.string().catch(''),
      algoClOrdId: z.string().catch(''),
      accFillSz: decimal,
      state: z.enum(['live', 'partially_filled', 'filled', 'canceled', 'mmp_canceled']),
    }),
  ),
  stop: firstOf(
    z.object({
      state: z.enum([
        'live',
        'pause',
        'effective',
        'partially_effective',
        'canceled',
        'order_failed',
        'partially_failed',
      ]),
      ordId: z.string().optional(),
      ordIdList: z.array(identifier).optional(),
    }),
  ),
  orders: rowsOf(
    resting.extend({ ordId: identifier, clOrdId: z.string(), px: positiveOrNull, accFillSz: decimal.catch(0) }),
  ),
  stops: rowsOf(
    resting.extend({
      algoId: identifier,
      slTriggerPx: positiveOrNull,
      slOrdPx: positiveOrNull,
      tpTriggerPx: positiveOrNull,
      triggerPx: positiveOrNull,
    }),
  ),
  positions: rowsOf(z.object({ instId: z.string(), pos: decimal, mgnMode: z.string(), posSide: z.string() })),
};

export function trading(client: ExchangeClient<Okx>, { id: instId }: MarketListing) {
  const { ccxt } = client;
  // The margin mode belongs to each order, and cross is the default.
  const ours = { instId, tdMode: 'isolated' };
  const stopsOf = async (ordType: string): Promise<RestingOrder[]> => {
    const stops = await client.read(replies.stops, ccxt.privateGetTradeOrdersAlgoPending({ instId, ordType }));
    return stops.map((row) => ({
      id: row.algoClOrdId,
      venueId: row.algoId,
      // An order price of -1, which means at market, is read as null.
      kind: row.slTriggerPx && !row.slOrdPx ? 'stop' : 'other',
      side: row.side,
      price: row.slTriggerPx ?? row.tpTriggerPx ?? row.triggerPx,
      quantity: row.sz,
      reduceOnly: row.reduceOnly,
    }));
  };
  let otherKinds = { stops: [] as RestingOrder[], readAt: Number.NEGATIVE_INFINITY };

  return {
    send({ id, side, contracts, reduceOnly }) {
      const order = { ...ours, clOrdId: id, side, sz: contracts, ordType: 'market', reduceOnly };
      return client.write(replies.accepted, ccxt.privatePostTradeOrder(order));
    },
    async order(by) {
      const key = 'id' in by ? { clOrdId: by.id } : { ordId: by.venueId };
      const { ordId, clOrdId, algoClOrdId, accFillSz, state } = await client.read(
        replies.order,
        ccxt.privateGetTradeOrder({ instId, ...key }),
      );
      const working = state === 'live' || state === 'partially_filled';
      return { venueId: ordId, clientId: algoClOrdId || clOrdId, filled: accFillSz, working };
    },
    placeStop({ id, side, contracts, price }) {
      // Look-ups go by `algoClOrdId`; without `clOrdId` as well, ccxt would make one up.
      const order = {
        ...ours,
        algoClOrdId: id,
        clOrdId: id,
        side,
        sz: contracts,
        reduceOnly: true,
        cxlOnClosePos: true,
      };
      const atMarket = { ordType: 'conditional', slTriggerPx: price, slTriggerPxType: 'last', slOrdPx: '-1' };
      return client.write(replies.accepted, ccxt.privatePostTradeOrderAlgo({ ...order, ...atMarket }));
    },
    async stop(id) {
      const stop = await client.read(replies.stop, ccxt.privateGetTradeOrderAlgo({ algoClOrdId: id }));
      if (stop.state === 'live' || stop.state === 'pause') return { state: 'resting', venueId: null };
      const venueId = [...(stop.ordIdList ?? []), stop.ordId].find((each) => Number(each) > 0) ?? null;
      return { state: stop.state.endsWith('effective') ? 'fired' : 'gone', venueId };
    },
    cancelStop: (id) => client.write(replies.accepted, ccxt.privatePostTradeCancelAlgos([{ instId, algoClOrdId: id }])),
    amendStop({ id, contracts, price }) {
      const change = {
        instId,
        algoClOrdId: id,
        newSz: contracts,
        newSlTriggerPx: price,
        newSlOrdPx: '-1',
        cxlOnFail: false,
      };
      return client.write(replies.accepted, ccxt.privatePostTradeAmendAlgos(change));
    },
    closePosition(id) {
      const position = { instId, mgnMode: 'isolated', clOrdId: id };
      return client.write(firstOf(z.object({ instId: z.string() })), ccxt.privatePostTradeClosePosition(position));
    },
    async openOrders() {
      const orders = await client.read(replies.orders, ccxt.privateGetTradeOrdersPending({ instId }));
      return orders.map((row) => ({
        id: row.algoClOrdId || row.clOrdId,
        venueId: row.ordId,
        kind: row.px ? 'limit' : 'other',
        side: row.side,
        price: row.px,
        quantity: row.sz && row.sz - row.accFillSz,
        reduceOnly: row.reduceOnly,
      }));
    },
    async restingStops() {
      // Trigger and trailing orders are never ours and need a request each, so once a minute will do.
      if (Math.abs(client.clock.monotonic() - otherKinds.readAt) >= MINUTE_MS) {
        const stops = [...(await stopsOf('trigger')), ...(await stopsOf('move_order_stop'))];
        otherKinds = { stops, readAt: client.clock.monotonic() };
      }
      return [...(await stopsOf('conditional,oco')), ...otherKinds.stops];
    },
    async positions() {
      const rows = await client.read(replies.positions, ccxt.privateGetAccountPositions({ instId }));
      return rows
        .filter((row) => row.instId === instId)
        .map(({ pos, mgnMode, posSide }) => ({
          contracts: pos,
          reachable: mgnMode === 'isolated' && posSide === 'net',
        }));
    },
  } satisfies Partial<VenueAccount>;
}
