import type { Account } from '../domain/account.ts';
import type { LedgerEntry, VenueFill } from '../domain/broker.ts';
import type { Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { signOf } from '../domain/position.ts';
import type { OrderManager, Ownership } from './order-manager.ts';

/** A fill within this fraction of a stop's level, or past it, may have come from that stop. */
const NEAR_STOP = 0.003;

/**
 * Decides whether each fill in the ledger is the bot's or someone else's. Look-ups can lag, so it waits when unsure: a
 * fill of the bot's that was taken for the owner's would get no stop.
 */
export class FillAttribution {
  /** The look-up results for fills that match no known order, by the venue's order id. */
  readonly #traced = new Map<string, Ownership>();
  readonly #account: Account;
  readonly #orderManager: OrderManager;
  readonly #clock: Clock;
  readonly #doubtMs: number;

  constructor(account: Account, orderManager: OrderManager, clock: Clock, doubtMs: number) {
    this.#account = account;
    this.#orderManager = orderManager;
    this.#clock = clock;
    this.#doubtMs = doubtMs;
  }

  orderOf(fill: VenueFill): Order | undefined {
    return this.#account.orders.find((order) => order.venueId === fill.venueId);
  }

  unmatched(entries: LedgerEntry[]): VenueFill[] {
    return entries.filter((entry) => entry.kind === 'fill').filter((fill) => !this.orderOf(fill));
  }

  /** Looks up who sent each unmatched fill. Results are kept, so a rate limit does not restart a long list. */
  async trace(entries: LedgerEntry[]): Promise<void> {
    for (const fill of this.unmatched(entries)) {
      if (fill.forced || this.orderOf(fill) || this.#traced.get(fill.venueId) === 'theirs') continue;
      this.#traced.set(fill.venueId, await this.#orderManager.trace(fill));
    }
  }

  forget(): void {
    if (this.#traced.size > 0) this.#traced.clear();
  }

  /** True if the entry cannot be booked yet. */
  mustWait(entry: LedgerEntry, among: LedgerEntry[]): boolean {
    if (entry.kind === 'fill') return !entry.forced && !this.orderOf(entry) && this.#mayBeOurs(entry);
    // A payment can show before the fill that opened the position which owed it.
    const { orders, position } = this.#account;
    const opening = !position && orders.some(({ role, createdAt }) => role === 'entry' && createdAt < entry.time);
    return opening && !among.some(({ kind }) => kind === 'fill');
  }

  #mayBeOurs(fill: VenueFill): boolean {
    const young = this.#clock.now() - fill.time < this.#doubtMs;
    const unfilled = this.#account.orders.filter(({ venueId, side }) => venueId === null && side === fill.side);
    if (this.#traced.get(fill.venueId) === 'unknown') return young || unfilled.some(({ role }) => role !== 'stop');
    // The order that a stop fires need not carry the stop's client id.
    const reached = (stop: Order) => stop.filled > 0 || signOf(stop.side) * (fill.price / stop.price - 1) > -NEAR_STOP;
    return young && unfilled.some((order) => order.role === 'stop' && reached(order));
  }
}
