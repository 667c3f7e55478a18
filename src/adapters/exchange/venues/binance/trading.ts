import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import type { ExchangeClient } from '../../client/client.ts';
import { decimal, identifier, identifierOrBlank, positiveOrNull } from '../../client/fields.ts';
import type { MarketListing } from '../../client/listing.ts';
import type { VenueAccount } from '../../client/venue.ts';
import type { ForcedOrders } from './forced.ts';

const resting = z.object({
  side: z.enum(['BUY', 'SELL']).transform((side) => (side === 'BUY' ? 'buy' : 'sell')),
  reduceOnly: z.boolean().catch(false),
});

const replies = {
  order: z.object({
    orderId: identifier,
    clientOrderId: z.string().catch(''),
    executedQty: decimal,
    status: z.enum(['NEW', 'PARTIALLY_FILLED', 'FILLED', 'CANCELED', 'REJECTED', 'EXPIRED', 'EXPIRED_IN_MATCH']),
  }),
  stopAccepted: z.object({ algoId: identifier }),
  stop: z.object({
    algoStatus: z.enum(['NEW', 'TRIGGERING', 'TRIGGERED', 'FINISHED', 'CANCELED', 'REJECTED', 'EXPIRED']),
    actualOrderId: identifierOrBlank,
  }),
  orders: z.array(
    resting.extend({
      orderId: identifier,
      clientOrderId: z.string(),
      type: z.string().catch(''),
      price: positiveOrNull,
      origQty: decimal.catch(0),
      executedQty: decimal.catch(0),
    }),
  ),
  stops: z.array(
    resting.extend({
      algoId: identifier,
      clientAlgoId: z.string(),
      orderType: z.string().catch(''),
      triggerPrice: positiveOrNull,
      quantity: positiveOrNull,
    }),
  ),
  positions: z.array(z.object({ symbol: z.string(), positionAmt: decimal, positionSide: z.string() })),
};

/** Places and reads orders on Binance. Stops are kept apart from other orders, behind the algo endpoints. */
export function trading(client: ExchangeClient<Binance>, { id: symbol }: MarketListing, forcedOrders: ForcedOrders) {
  const { ccxt } = client;
  return {
    async send({ id, side, contracts, reduceOnly }) {
      const order = { symbol, newClientOrderId: id, side: side.toUpperCase(), quantity: contracts, reduceOnly };
      const atMarket = { type: 'MARKET', newOrderRespType: 'RESULT' };
      const { orderId } = await client.write(replies.order, ccxt.fapiPrivatePostOrder({ ...order, ...atMarket }));
      forcedOrders.note(orderId, id);
    },
    async order(by) {
      const key = 'id' in by ? { origClientOrderId: by.id } : { orderId: by.venueId };
      const { orderId, clientOrderId, executedQty, status } = await client.read(
        replies.order,
        ccxt.fapiPrivateGetOrder({ symbol, ...key }),
      );
      forcedOrders.note(orderId, clientOrderId);
      const working = status === 'NEW' || status === 'PARTIALLY_FILLED';
      return { venueId: orderId, clientId: clientOrderId, filled: executedQty, working };
    },
    placeStop({ id, side, contracts, price }) {
      const order = { symbol, clientAlgoId: id, side: side.toUpperCase(), quantity: contracts, reduceOnly: true };
      const atMarket = {
        algoType: 'CONDITIONAL',
        type: 'STOP_MARKET',
        triggerPrice: price,
        workingType: 'CONTRACT_PRICE',
      };
      return client.write(replies.stopAccepted, ccxt.fapiPrivatePostAlgoOrder({ ...order, ...atMarket }));
    },
    async stop(id) {
      const stop = await client.read(replies.stop, ccxt.fapiPrivateGetAlgoOrder({ clientAlgoId: id }));
      if (stop.algoStatus === 'NEW') return { state: 'resting', venueId: null };
      if (stop.actualOrderId) forcedOrders.note(stop.actualOrderId, id);
      const fired = stop.algoStatus === 'FINISHED' || stop.algoStatus.startsWith('TRIGGER');
      return { state: fired ? 'fired' : 'gone', venueId: stop.actualOrderId || null };
    },
    cancelStop: (id) => client.write(replies.stopAccepted, ccxt.fapiPrivateDeleteAlgoOrder({ clientAlgoId: id })),
    async openOrders() {
      return (await client.read(replies.orders, ccxt.fapiPrivateGetOpenOrders({ symbol }))).map((row) => ({
        id: row.clientOrderId,
        venueId: row.orderId,
        kind: row.type === 'LIMIT' ? 'limit' : 'other',
        side: row.side,
        price: row.price,
        quantity: row.origQty - row.executedQty,
        reduceOnly: row.reduceOnly,
      }));
    },
    async restingStops() {
      return (await client.read(replies.stops, ccxt.fapiPrivateGetOpenAlgoOrders({ symbol }))).map((row) => ({
        id: row.clientAlgoId,
        venueId: row.algoId,
        kind: row.orderType === 'STOP_MARKET' ? 'stop' : 'other',
        side: row.side,
        price: row.triggerPrice,
        quantity: row.quantity,
        reduceOnly: row.reduceOnly || row.quantity === null,
      }));
    },
    async positions() {
      const rows = await client.read(replies.positions, ccxt.fapiPrivateV3GetPositionRisk({ symbol }));
      return rows
        .filter((row) => row.symbol === symbol)
        .map(({ positionAmt, positionSide }) => ({
          contracts: positionAmt,
          reachable: positionSide === 'BOTH',
        }));
    },
  } satisfies Partial<VenueAccount>;
}
