import type { Account } from '../domain/account.ts';
import type { LedgerEntry, VenueFill } from '../domain/broker.ts';
import type { Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { signOf } from '../domain/position.ts';
import type { OrderManager, Ownership } from './order-manager.ts';

/** A fill this near a stop's level, or past it, may be that stop's. */
const NEAR_STOP = 0.003;

/** Decides whose each ledger entry is. Look-ups lag, and taking our own fill for a stranger's would leave it unguarded. */
export class FillAttribution {
  /** By the venue's order id, for fills that none of our orders claims. */
  readonly #traced = new Map<string, Ownership>();
  readonly #account: Account;
  readonly #intents: OrderManager;
  readonly #clock: Clock;
  readonly #doubtMs: number;

  constructor(account: Account, intents: OrderManager, clock: Clock, doubtMs: number) {
    this.#account = account;
    this.#intents = intents;
    this.#clock = clock;
    this.#doubtMs = doubtMs;
  }

  ownerOf(fill: VenueFill): Order | undefined {
    return this.#account.orders.find((order) => order.venueId === fill.venueId);
  }

  ownerless(entries: LedgerEntry[]): VenueFill[] {
    return entries.filter((entry) => entry.kind === 'fill').filter((fill) => !this.ownerOf(fill));
  }

  /** What it learns is kept, so that a rate limit in the middle of many fills does not send it back to the first. */
  async trace(entries: LedgerEntry[]): Promise<void> {
    for (const fill of this.ownerless(entries)) {
      if (fill.forced || this.ownerOf(fill) || this.#traced.get(fill.venueId) === 'theirs') continue;
      this.#traced.set(fill.venueId, await this.#intents.trace(fill));
    }
  }

  forget(): void {
    if (this.#traced.size > 0) this.#traced.clear();
  }

  /** True if the entry cannot be booked yet. */
  mustWait(entry: LedgerEntry, among: LedgerEntry[]): boolean {
    if (entry.kind === 'fill') return !entry.forced && !this.ownerOf(entry) && this.#mayBeOurs(entry);
    // A payment can show before the fill that opened the position which owed it.
    const { orders, position } = this.#account;
    const opening = !position && orders.some(({ role, createdAt }) => role === 'entry' && createdAt < entry.time);
    return opening && !among.some(({ kind }) => kind === 'fill');
  }

  #mayBeOurs(fill: VenueFill): boolean {
    const young = this.#clock.now() - fill.time < this.#doubtMs;
    const unclaimed = this.#account.orders.filter(({ venueId, side }) => venueId === null && side === fill.side);
    if (this.#traced.get(fill.venueId) === 'unknown') return young || unclaimed.some(({ role }) => role !== 'stop');
    // The order that a stop fires need not carry the stop's client id.
    const reached = (stop: Order) => stop.filled > 0 || signOf(stop.side) * (fill.price / stop.price - 1) > -NEAR_STOP;
    return young && unclaimed.some((order) => order.role === 'stop' && reached(order));
  }
}
