import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { VenueError } from '../../../../domain/broker.ts';
import { MINUTE_MS } from '../../../../lib/time.ts';
import type { ExchangeClient } from '../../client/client.ts';
import { identifier, positive } from '../../client/fields.ts';
import { readForward } from '../../client/paging.ts';
import { unless } from '../../client/refusal.ts';
import { remember } from '../../client/remember.ts';

const ORDERS_KEPT = 10_000;
const PAGE_SIZE = 100;
/** The client ids that Binance gives to the orders that it places itself. */
const FORCED_ID = /^(adl_|settlement_)?autoclose/;

const replies = {
  forced: z.array(z.object({ orderId: identifier, time: positive })),
  order: z.object({ clientOrderId: z.string() }),
};

/** Finds the orders that Binance forced by liquidation, deleveraging or settlement. A fill does not say so itself. */
export class ForcedOrders {
  /** Maps each order whose client id has been seen to whether it was forced. */
  private readonly known = new Map<string, boolean>();
  readonly #client: ExchangeClient<Binance>;
  readonly #symbol: string;

  constructor(client: ExchangeClient<Binance>, symbol: string) {
    this.#client = client;
    this.#symbol = symbol;
  }

  note(orderId: string, clientId: string): void {
    remember(this.known, orderId, FORCED_ID.test(clientId), ORDERS_KEPT);
  }

  /** `fills` come oldest first. The venue is asked only about orders that have not been seen. */
  async forcedAmong(fills: { orderId: string; time: number }[]): Promise<Set<string>> {
    const unseen = fills.filter(({ orderId }) => !this.known.has(orderId));
    const listed = unseen[0] ? await this.listedSince(unseen[0].time - MINUTE_MS) : [];
    // If the list is down, each order is looked up, so that the fill of a stop that has just fired is not delayed.
    if (!listed) for (const orderId of new Set(unseen.map((fill) => fill.orderId))) await this.lookUp(orderId);
    const named = fills.map(({ orderId }) => orderId).filter((orderId) => this.known.get(orderId));
    return new Set([...(listed ?? []), ...named]);
  }

  /** Returns the ids of forced orders, or null if the list cannot be read. */
  private async listedSince(since: number): Promise<string[] | null> {
    const [client, symbol] = [this.#client, this.#symbol];
    try {
      const orders = await readForward({ since, now: client.venueTime(), pageSize: PAGE_SIZE }, async (window) => {
        const reply = client.ccxt.fapiPrivateGetForceOrders({ symbol, limit: PAGE_SIZE, ...window });
        return (await client.read(replies.forced, reply)).map(({ orderId, time }) => ({ id: orderId, time }));
      });
      return orders.map(({ id }) => id);
    } catch (error) {
      if (error instanceof VenueError) return null;
      throw error;
    }
  }

  private async lookUp(orderId: string): Promise<void> {
    const [client, symbol] = [this.#client, this.#symbol];
    const order = await unless(
      'not_found',
      client.read(replies.order, client.ccxt.fapiPrivateGetOrder({ symbol, orderId })),
    );
    if (order) this.note(orderId, order.clientOrderId);
  }
}
