import type { ClosedTrade, Fill, Trade } from '../domain/trade.ts';
import { ALL, Store } from './store.ts';

const SELECT = `SELECT id, side, opened_at AS openedAt, closed_at AS closedAt, adds, quantity, entry_price AS entryPrice,
  exit_price AS exitPrice, best_price AS bestPrice, worst_price AS worstPrice, fees, funding, net_pnl AS netPnl,
  exit_reason AS exitReason, decision_time AS decisionTime FROM trades`;

/** Trades, open and closed, and their fills. */
export class TradeStore extends Store {
  nextId(): number {
    return (this.sql<number | null>('SELECT max(id) FROM trades').pluck().get() ?? 0) + 1;
  }

  save(trade: Trade): void {
    this.sql(
      `INSERT INTO trades VALUES (@id, @side, @openedAt, @closedAt, @adds, @quantity, @entryPrice, @exitPrice,
         @bestPrice, @worstPrice, @fees, @funding, @netPnl, @exitReason, @decisionTime)
       ON CONFLICT DO UPDATE SET closed_at = @closedAt, adds = @adds, quantity = @quantity, entry_price = @entryPrice,
         exit_price = @exitPrice, best_price = @bestPrice, worst_price = @worstPrice, fees = @fees, funding = @funding,
         net_pnl = @netPnl, exit_reason = @exitReason`,
    ).run(trade);
  }

  get(id: number): Trade | null {
    return this.sql<Trade>(`${SELECT} WHERE id = ?`).get(id) ?? null;
  }

  /** The last trade opened before `time`, open or not. */
  openedBefore(time: number): Trade | null {
    return this.sql<Trade>(`${SELECT} WHERE opened_at < ? ORDER BY opened_at DESC LIMIT 1`).get(time) ?? null;
  }

  /** The newest `limit` closed trades, oldest first. */
  closed(limit = ALL): ClosedTrade[] {
    return this.sql<ClosedTrade>(`${SELECT} WHERE closed_at IS NOT NULL ORDER BY id DESC LIMIT ?`).all(limit).reverse();
  }

  totals(): { closed: number; wins: number; fees: number; funding: number; netPnl: number } {
    return this.sql(
      `SELECT count(closed_at) AS closed, count(*) FILTER (WHERE closed_at IS NOT NULL AND net_pnl > 0) AS wins,
         total(fees) AS fees, total(funding) AS funding, total(net_pnl) AS netPnl FROM trades`,
    ).get() as ReturnType<TradeStore['totals']>;
  }

  addFill(tradeId: number, { time, side, quantity, price, fee }: Fill, venueId: string): void {
    const insert = this.sql('INSERT INTO fills VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)');
    insert.run(tradeId, time, side, quantity, price, fee, venueId);
  }

  /** `paid` is this bot's share of a funding payment, and is negative when it was received. */
  addFunding(tradeId: number, time: number, paid: number, venueId: string): void {
    this.sql('INSERT INTO funding_payments VALUES (NULL, ?, ?, ?, ?, 0)').run(tradeId, time, paid, venueId);
  }

  fills(tradeId: number): Fill[] {
    return this.sql<Fill>('SELECT time, side, quantity, price, fee FROM fills WHERE trade_id = ? ORDER BY id').all(
      tradeId,
    );
  }
}
