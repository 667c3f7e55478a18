import type { Side } from '../domain/position.ts';
import { type RecordedSignal, recordSignal, type SignalContext } from '../domain/recorded-signal.ts';
import type { Review } from '../domain/review.ts';
import type { Signal } from '../domain/signal.ts';
import type { Snapshot } from '../domain/snapshot.ts';
import type { ClosedTrade } from '../domain/trade.ts';
import { Store } from './store.ts';

/** Whose signals count. Null for anyone's. */
export type Source = { analyst: string; timeframeMs: number } | null;

type Entry = Pick<Signal, 'confidence' | 'technical_view' | 'news_view'>;

/** A closed trade, its review, and what the analyst saw when it opened it. */
export interface ReviewedTrade
  extends Pick<ClosedTrade, 'id' | 'closedAt' | 'adds' | 'netPnl' | 'exitReason'>,
    Pick<ClosedTrade, 'entryPrice' | 'exitPrice' | 'bestPrice' | 'worstPrice'>,
    Pick<Review, 'outcome' | 'mistake_type' | 'lesson'> {
  side: Side;
  entry: { snapshot: Snapshot; signal: Entry } | null;
}

const FROM_SOURCE = 'answered AND (@analyst IS NULL OR (analyst = @analyst AND timeframe_ms = @timeframeMs))';
const bound = (source: Source) => ({ analyst: source?.analyst ?? null, timeframeMs: source?.timeframeMs ?? null });

/** Reads the other stores' tables in the shapes that learning needs. It writes nothing. */
export class EvidenceStore extends Store {
  firstSignalTime(source: Source, from: number): number | null {
    const select = `SELECT time FROM decisions WHERE time >= @from AND ${FROM_SOURCE} ORDER BY time LIMIT 1`;
    return (
      this.sql<number>(select)
        .pluck()
        .get({ ...bound(source), from }) ?? null
    );
  }

  signals(source: Source, from: number, to: number): RecordedSignal[] {
    const rows = this.sql<Signal & SignalContext>(
      `SELECT time, price, action, direction, confidence, technical_view, news_view,
         input ->> '$.position.side' AS held, input ->> '$.news.status' = 'down' AS newsDown,
         input ->> '$.playbook.params.min_confidence' AS minConfidence
       FROM decisions JOIN decision_inputs USING (time)
       WHERE time >= @from AND time < @to AND ${FROM_SOURCE} ORDER BY time`,
    ).all({ ...bound(source), from, to });
    return rows.map((row) => recordSignal(row, { ...row, newsDown: Boolean(row.newsDown) }));
  }

  candleCount(stepMs: number, from: number, to: number): number {
    const select = 'SELECT count(*) FROM candles WHERE step_ms = ? AND time >= ? AND time < ?';
    return this.sql<number>(select).pluck().get(stepMs, from, to) ?? 0;
  }

  /** The net profit of each closed trade that this source opened from `from` on. */
  profits(source: Source, from: number): number[] {
    const select = `SELECT net_pnl FROM trades JOIN decisions ON time = decision_time
      WHERE opened_at >= @from AND closed_at IS NOT NULL AND ${FROM_SOURCE}`;
    return this.sql<number>(select)
      .pluck()
      .all({ ...bound(source), from });
  }

  /** Of the newest `limit` reviewed trades, those that closed from `since` on; oldest first. */
  reviewedTrades(limit: number, since = 0): ReviewedTrade[] {
    const rows = this.sql<Omit<ReviewedTrade, 'entry'> & Entry & { snapshot: string | null }>(
      `SELECT trades.id, side, closed_at AS closedAt, adds, net_pnl AS netPnl, exit_reason AS exitReason,
         entry_price AS entryPrice, exit_price AS exitPrice, best_price AS bestPrice, worst_price AS worstPrice,
         outcome, mistake_type, lesson, confidence, technical_view, news_view, input -> '$.snapshot' AS snapshot
       FROM (SELECT * FROM reviews ORDER BY trade_id DESC LIMIT ?) JOIN trades ON trades.id = trade_id
         LEFT JOIN decisions ON decisions.time = decision_time
         LEFT JOIN decision_inputs ON decision_inputs.time = decision_time
       WHERE closed_at >= ? ORDER BY trades.id`,
    ).all(limit, since);
    return rows.map(({ snapshot, confidence, technical_view, news_view, ...trade }) => ({
      ...trade,
      entry: snapshot ? { snapshot: JSON.parse(snapshot), signal: { confidence, technical_view, news_view } } : null,
    }));
  }
}
