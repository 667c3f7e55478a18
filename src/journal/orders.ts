import type { Order } from '../domain/order.ts';
import { Store } from './store.ts';

const SELECT = `SELECT id, client_id AS clientId, role, side, quantity, price, created_at AS createdAt, sent_at AS sentAt,
  status, venue_id AS venueId, filled, booked, exit_reason AS exitReason, trade_id AS tradeId,
  decision_time AS decisionTime FROM orders`;

/** Every order that the bot has sent or meant to send. */
export class OrderStore extends Store {
  save(order: Order): void {
    this.sql(
      `INSERT OR REPLACE INTO orders VALUES (@id, @clientId, @role, @side, @quantity, @price, @createdAt, @sentAt,
         @status, @venueId, @filled, @booked, @exitReason, @tradeId, @decisionTime)`,
    ).run(order);
  }

  /** Returns a trade's orders, oldest first. The stops among them that did not fail show how the stop moved. */
  ofTrade(tradeId: number): Order[] {
    return this.sql<Order>(`${SELECT} WHERE trade_id = ? ORDER BY id`).all(tradeId);
  }
}
