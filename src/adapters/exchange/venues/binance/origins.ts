import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { VenueError } from '../../../../execute/broker.ts';
import { MINUTE_MS } from '../../../../lib/time.ts';
import { identifier, positive } from '../../fields.ts';
import type { Link } from '../../link.ts';
import { readForward } from '../../paging.ts';
import { unless } from '../../refusal.ts';
import { remember } from '../../remember.ts';

const ORDERS_KEPT = 10_000;
const PAGE_SIZE = 100;
/** The client ids that Binance gives to the orders that it places itself. */
const FORCED_ID = /^(adl_|settlement_)?autoclose/;

const replies = {
  forced: z.array(z.object({ orderId: identifier, time: positive })),
  order: z.object({ clientOrderId: z.string() }),
};

/** Tells which orders Binance forced, since a fill does not say. */
export class Origins {
  /** Whether it was forced, for each order whose client id has been seen. */
  private readonly known = new Map<string, boolean>();
  readonly #link: Link<Binance>;
  readonly #symbol: string;

  constructor(link: Link<Binance>, symbol: string) {
    this.#link = link;
    this.#symbol = symbol;
  }

  note(orderId: string, clientId: string): void {
    remember(this.known, orderId, FORCED_ID.test(clientId), ORDERS_KEPT);
  }

  /** `fills` come oldest first. The venue is asked only about orders that have not been seen. */
  async forcedAmong(fills: { orderId: string; time: number }[]): Promise<Set<string>> {
    const strangers = fills.filter(({ orderId }) => !this.known.has(orderId));
    const listed = strangers[0] ? await this.listedSince(strangers[0].time - MINUTE_MS) : [];
    // A stop that has just fired is a stranger too, and its fill must not wait for the list to come back.
    if (!listed) for (const orderId of new Set(strangers.map((fill) => fill.orderId))) await this.lookUp(orderId);
    const named = fills.map(({ orderId }) => orderId).filter((orderId) => this.known.get(orderId));
    return new Set([...(listed ?? []), ...named]);
  }

  /** Null if the list cannot be read. */
  private async listedSince(since: number): Promise<string[] | null> {
    const [link, symbol] = [this.#link, this.#symbol];
    try {
      const orders = await readForward({ since, now: link.venueTime(), pageSize: PAGE_SIZE }, async (window) => {
        const reply = link.client.fapiPrivateGetForceOrders({ symbol, limit: PAGE_SIZE, ...window });
        return (await link.read(replies.forced, reply)).map(({ orderId, time }) => ({ id: orderId, time }));
      });
      return orders.map(({ id }) => id);
    } catch (error) {
      if (error instanceof VenueError) return null;
      throw error;
    }
  }

  private async lookUp(orderId: string): Promise<void> {
    const [link, symbol] = [this.#link, this.#symbol];
    const order = await unless(
      'not_found',
      link.read(replies.order, link.client.fapiPrivateGetOrder({ symbol, orderId })),
    );
    if (order) this.note(orderId, order.clientOrderId);
  }
}
