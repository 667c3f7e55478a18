import type { Order } from '../domain/order.ts';
import { Store } from './store.ts';

const SELECT = `SELECT id, client_id AS clientId, role, side, quantity, price, created_at AS createdAt, sent_at AS sentAt,
  status, venue_id AS venueId, filled, booked, exit_reason AS exitReason, trade_id AS tradeId,
  decision_time AS decisionTime FROM orders`;

export class OrderStore extends Store {
  save(order: Order): void {
    this.sql('INSERT OR REPLACE INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
      order.id,
      order.clientId,
      order.role,
      order.side,
      order.quantity,
      order.price,
      order.createdAt,
      order.sentAt,
      order.status,
      order.venueId,
      order.filled,
      order.booked,
      order.exitReason,
      order.tradeId,
      order.decisionTime,
    );
  }

  /** Oldest first. Its stops that did not fail trace the stop's path. */
  ofTrade(tradeId: number): Order[] {
    return this.sql<Order>(`${SELECT} WHERE trade_id = ? ORDER BY id`).all(tradeId);
  }
}
