import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { decimal, identifier, identifierOrBlank } from '../../fields.ts';
import type { Link } from '../../link.ts';
import type { Listing } from '../../listing.ts';
import type { Account } from '../../venue.ts';
import type { Origins } from './origins.ts';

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
  orders: z.array(z.object({ orderId: identifier, clientOrderId: z.string() })),
  stops: z.array(z.object({ clientAlgoId: z.string() })),
  positions: z.array(z.object({ symbol: z.string(), positionAmt: decimal, positionSide: z.string() })),
};

/** Stops live in a book of their own, behind the algo endpoints. */
export function trading(link: Link<Binance>, { id: symbol }: Listing, origins: Origins) {
  const { client } = link;
  return {
    async send({ id, side, contracts, reduceOnly }) {
      const order = { symbol, newClientOrderId: id, side: side.toUpperCase(), quantity: contracts, reduceOnly };
      const atMarket = { type: 'MARKET', newOrderRespType: 'RESULT' };
      const { orderId } = await link.write(replies.order, client.fapiPrivatePostOrder({ ...order, ...atMarket }));
      origins.note(orderId, id);
    },
    async order(by) {
      const key = 'id' in by ? { origClientOrderId: by.id } : { orderId: by.venueId };
      const { orderId, clientOrderId, executedQty, status } = await link.read(
        replies.order,
        client.fapiPrivateGetOrder({ symbol, ...key }),
      );
      origins.note(orderId, clientOrderId);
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
      return link.write(replies.stopAccepted, client.fapiPrivatePostAlgoOrder({ ...order, ...atMarket }));
    },
    async stop(id) {
      const stop = await link.read(replies.stop, client.fapiPrivateGetAlgoOrder({ clientAlgoId: id }));
      if (stop.algoStatus === 'NEW') return { state: 'resting', venueId: null };
      if (stop.actualOrderId) origins.note(stop.actualOrderId, id);
      const fired = stop.algoStatus === 'FINISHED' || stop.algoStatus.startsWith('TRIGGER');
      return { state: fired ? 'fired' : 'gone', venueId: stop.actualOrderId || null };
    },
    cancelStop: (id) => link.write(replies.stopAccepted, client.fapiPrivateDeleteAlgoOrder({ clientAlgoId: id })),
    openOrderIds: async () =>
      (await link.read(replies.orders, client.fapiPrivateGetOpenOrders({ symbol }))).map((row) => row.clientOrderId),
    restingStopIds: async () =>
      (await link.read(replies.stops, client.fapiPrivateGetOpenAlgoOrders({ symbol }))).map((row) => row.clientAlgoId),
    async positions() {
      const rows = await link.read(replies.positions, client.fapiPrivateV3GetPositionRisk({ symbol }));
      return rows
        .filter((row) => row.symbol === symbol)
        .map(({ positionAmt, positionSide }) => ({ contracts: positionAmt, reachable: positionSide === 'BOTH' }));
    },
  } satisfies Partial<Account>;
}
