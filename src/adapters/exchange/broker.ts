import {
  type Book,
  type Broker,
  type LedgerEntry,
  type MarketOrder,
  type OrderStatus,
  type StopOrder,
  type StopStatus,
  VenueError,
  type VenueFill,
} from '../../execute/broker.ts';
import type { Contract } from '../../execute/sizing.ts';
import { figure } from '../../lib/format.ts';
import { DAY_MS, SECOND_MS } from '../../lib/time.ts';
import { type Link, SIGN_AGAIN_WITHIN_MS } from './link.ts';
import { coinsOf, contractsOf, type Listing } from './listing.ts';
import { unless } from './refusal.ts';
import type { Account, AccountFill, Ticket } from './venue.ts';

/** For error in the clock offset, and for look-ups that lag behind the order book. */
const DOUBT_MARGIN_MS = 5 * SECOND_MS;
/** Both venues keep three months. */
const LEDGER_KEPT_MS = 89 * DAY_MS;

/** Turns a venue's contracts, clock and error codes into the loop's coins, time and sure answers. */
export class VenueBroker implements Broker {
  readonly doubtMs: number;
  readonly #link: Link;
  readonly #account: Account;
  readonly #listing: Listing;
  readonly contract: Contract;

  constructor(link: Link, account: Account, listing: Listing, contract: Contract) {
    this.#link = link;
    this.#account = account;
    this.#listing = listing;
    this.contract = contract;
    this.doubtMs = link.venue.requestWindowMs + SIGN_AGAIN_WITHIN_MS + DOUBT_MARGIN_MS;
  }

  async send(order: MarketOrder): Promise<void> {
    await this.#account.send({ ...this.ticket(order), reduceOnly: order.reduceOnly });
  }

  async findOrder(id: string): Promise<OrderStatus | null> {
    const order = await unless('not_found', this.#account.order({ id }));
    return order && { venueId: order.venueId, filled: coinsOf(this.#listing, order.filled), working: order.working };
  }

  async clientIdOf(venueId: string): Promise<string | null> {
    return (await unless('not_found', this.#account.order({ venueId })))?.clientId ?? null;
  }

  async placeStop(stop: StopOrder): Promise<void> {
    if (!(stop.price >= this.contract.priceStep)) throw new VenueError('rejected', `${stop.price} is not a price`);
    const price = String(this.#link.client.priceToPrecision(this.#listing.symbol, stop.price));
    await unless('duplicate', this.#account.placeStop({ ...this.ticket(stop), price }));
  }

  async findStop(id: string): Promise<StopStatus | null> {
    const stop = await unless('not_found', this.#account.stop(id));
    // A look-up has been known to deny a stop that is live, so the list gets a say too.
    if (!stop) return (await this.#account.restingStopIds()).includes(id) ? { state: 'resting', venueId: null } : null;
    if (stop.venueId === null) return stop;

    // The stop's own state does not say whether the order that it fired was filled.
    const fired = await unless('not_found', this.#account.order({ venueId: stop.venueId }));
    if (!fired) return stop;
    return fired.working || fired.filled > 0 ? { ...stop, state: 'fired' } : { state: 'gone', venueId: null };
  }

  async cancelStop(id: string): Promise<void> {
    await unless('not_found', this.#account.cancelStop(id));
  }

  /** One request at a time, so that none follows a rate limit; the position comes last, to be the freshest. */
  async book(): Promise<Book> {
    const orderIds = await this.#account.openOrderIds();
    const stopIds = await this.#account.restingStopIds();
    const held = (await this.#account.positions()).filter(({ contracts }) => contracts !== 0);
    // Netting another position with ours could hide both. As a nameless order it blocks new risk, and is left alone.
    const others = held.filter(({ reachable }) => !reachable).map(() => '');
    const contracts = held.find(({ reachable }) => reachable)?.contracts ?? 0;
    return { position: coinsOf(this.#listing, contracts), restingIds: [...stopIds, ...orderIds, ...others] };
  }

  async ledger(since: number): Promise<LedgerEntry[]> {
    const { offsetMs } = this.#link;
    const from = Math.floor(Math.max(since + offsetMs, this.#link.venueTime() - LEDGER_KEPT_MS));
    const activity = await this.#account.activity(from);
    const fills = activity.fills.map((fill) => this.inCoinsAndUsdt(fill));
    await this.chargePenalties(fills.filter(({ forced }) => forced));

    return [...fills, ...activity.payments]
      .filter(({ time }) => time >= from)
      .map((entry) => ({ ...entry, time: entry.time - offsetMs }))
      .sort((a, b) => a.time - b.time || a.id.length - b.id.length || (a.id < b.id ? -1 : 1));
  }

  balance(): Promise<{ total: number; free: number }> {
    return this.#account.balance();
  }

  private ticket({ id, side, quantity }: MarketOrder | StopOrder): Ticket {
    const contracts = contractsOf(this.#listing, quantity);
    if (!(contracts >= this.#listing.precision.amount)) {
      throw new VenueError(
        'rejected',
        `${figure(quantity)} is below the step of ${figure(this.contract.quantityStep)}`,
      );
    }
    return { id, side, contracts: String(this.#link.client.amountToPrecision(this.#listing.symbol, contracts)) };
  }

  /** A fee in an asset that the venue could not price is booked at our taker rate. */
  private inCoinsAndUsdt({ feeAsset, ...fill }: AccountFill): VenueFill {
    const quantity = coinsOf(this.#listing, fill.quantity);
    const known = feeAsset === 'USDT' || fill.fee === 0;
    return { ...fill, quantity, fee: known ? fill.fee : (quantity * fill.price * this.contract.takerFeePct) / 100 };
  }

  /** Adds each penalty to the fee of the forced fill nearest to it in time. */
  private async chargePenalties(forced: VenueFill[]): Promise<void> {
    if (forced.length === 0) return;
    const earliest = Math.min(...forced.map(({ time }) => time));
    for (const { time, amount } of await this.#account.penalties(earliest - SECOND_MS)) {
      const nearest = forced.reduce((a, b) => (Math.abs(b.time - time) < Math.abs(a.time - time) ? b : a));
      nearest.fee += amount;
    }
  }
}
