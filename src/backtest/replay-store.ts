// The account stores that a replay plugs into the loop, in place of the daemon's.
import type { Decision } from '../domain/decision.ts';
import { isFinal, type Order } from '../domain/order.ts';
import { AccountStore } from '../execute/account-store.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';

/** A replay's account store. It skips the writes that only a restart would need, and stores the account at the end. */
export class ReplayStore extends AccountStore {
  protected override storeOrder(order: Order): void {
    if (isFinal(order) || !this.account.position) super.storeOrder(order);
  }

  protected override storeAccount(): void {}
}

/** The account store of a replay that keeps no journal. It records only trades, their decisions and daily equity. */
export class SummaryStore extends ReplayStore {
  #nextEquityAt = 0;

  override recordCandle(): void {}

  override recordEquity(time: number, price: number): void {
    if (time < this.#nextEquityAt) return;
    this.#nextEquityAt = floorTo(time, DAY_MS) + DAY_MS;
    super.recordEquity(time, price);
  }

  override recordInaction(): void {}

  /** A review finds its decisions through the entry orders. */
  protected override storeOrder(order: Order): void {
    if (order.role === 'entry' && isFinal(order)) super.storeOrder(order);
  }
}

/** The account store of a frozen replay that keeps no journal. No trade is reviewed, so it records still less. */
export class FrozenSummaryStore extends SummaryStore {
  /** The market's context is computed when it is read, and only a review would read it. */
  override recordDecision({ input, ...decision }: Decision): void {
    super.recordDecision({
      ...decision,
      input: input && { ...input, snapshot: { ...input.snapshot, context: undefined } },
    });
  }

  protected override storeOrder(): void {}
}
