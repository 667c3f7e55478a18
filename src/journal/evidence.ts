import type { Side } from '../domain/position.ts';
import { type RecordedSignal, recordSignal, type SignalContext } from '../domain/recorded-signal.ts';
import type { Review } from '../domain/review.ts';
import type { Signal } from '../domain/signal.ts';
import type { Snapshot } from '../domain/snapshot.ts';
import type { ClosedTrade } from '../domain/trade.ts';
import { Store } from './store.ts';

/** Evidence belongs to one analyst on one timeframe. */
export interface AnalystKey {
  analyst: string;
  timeframeMs: number;
}

/** Whose signals count. Null stands for the bot's own decisions, whoever made them. */
export type Source = AnalystKey | null;

type Entry = Pick<Signal, 'confidence' | 'technical_view' | 'news_view'>;

/** A closed trade, its review, and what the analyst saw when it opened it. */
export interface ReviewedTrade
  extends Pick<ClosedTrade, 'id' | 'closedAt' | 'adds' | 'netPnl' | 'exitReason'>,
    Pick<ClosedTrade, 'entryPrice' | 'exitPrice' | 'bestPrice' | 'worstPrice'>,
    Pick<Review, 'outcome' | 'mistake_type' | 'lesson'> {
  side: Side;
  entry: { snapshot: Snapshot; signal: Entry } | null;
}

const FROM_SOURCE = '(@analyst IS NULL OR (analyst = @analyst AND timeframe_ms = @timeframeMs))';
const IN_SPAN = 'time >= @from AND time < @to';
/** Where an analyst has both a decision and a shadow signal for one candle, the decision counts. */
const SHADOWS = `shadow_signals AS shadow WHERE analyst = @analyst AND timeframe_ms = @timeframeMs AND NOT EXISTS
  (SELECT 1 FROM decisions WHERE time = shadow.time AND analyst = @analyst AND timeframe_ms = @timeframeMs AND answered)`;
const bound = (source: Source) => ({ analyst: source?.analyst ?? null, timeframeMs: source?.timeframeMs ?? null });

/**
 * Reads the journal in the shapes that learning needs. An analyst's signals are its decisions together with its shadow
 * signals, which it gave as a challenger or which were imported from another journal.
 */
export class EvidenceStore extends Store {
  firstSignalTime(source: Source, from: number): number | null {
    const select = `SELECT min(time) FROM (
      SELECT (SELECT time FROM decisions WHERE time >= @from AND answered AND ${FROM_SOURCE} ORDER BY time) AS time
      UNION ALL SELECT (SELECT time FROM ${SHADOWS} AND time >= @from AND signal NOT NULL ORDER BY time))`;
    return (
      this.sql<number | null>(select)
        .pluck()
        .get({ ...bound(source), from }) ?? null
    );
  }

  signals(source: Source, from: number, to: number): RecordedSignal[] {
    const span = { ...bound(source), from, to };
    const decided = this.sql<Signal & SignalContext>(
      `SELECT time, price, action, direction, confidence, technical_view, news_view,
         input ->> '$.position.side' AS held, input ->> '$.news.status' = 'down' AS newsDown,
         input ->> '$.playbook.params.min_confidence' AS minConfidence, input -> '$.avoidedBy' NOT NULL AS avoided
       FROM decisions JOIN decision_inputs USING (time) WHERE ${IN_SPAN} AND answered AND ${FROM_SOURCE}`,
    )
      .all(span)
      .map((row) => recordSignal(row, { ...row, newsDown: Boolean(row.newsDown), avoided: Boolean(row.avoided) }));
    const shadows = this.sql<string>(`SELECT signal FROM ${SHADOWS} AND ${IN_SPAN} AND signal NOT NULL`)
      .pluck()
      .all(span)
      .map((json): RecordedSignal => JSON.parse(json));
    return [...decided, ...shadows].sort((a, b) => a.time - b.time);
  }

  /** What the analyst was paid for each candle, answered or not. */
  costs(source: AnalystKey, from: number, to: number): { time: number; costUsd: number }[] {
    return this.sql<{ time: number; costUsd: number }>(
      `SELECT time, cost_usd AS costUsd FROM decisions WHERE ${IN_SPAN} AND cost_usd > 0 AND ${FROM_SOURCE}
       UNION ALL SELECT time, cost_usd FROM ${SHADOWS} AND ${IN_SPAN} AND cost_usd > 0`,
    ).all({ ...bound(source), from, to });
  }

  addShadowSignal({ analyst, timeframeMs }: AnalystKey, time: number, signal: RecordedSignal | null, costUsd: number) {
    const insert = this.sql('INSERT OR IGNORE INTO shadow_signals VALUES (?, ?, ?, ?, ?)');
    insert.run(analyst, timeframeMs, time, signal && JSON.stringify(signal), costUsd);
  }

  /** Lists everyone who has given a signal. */
  analysts(): AnalystKey[] {
    return this.sql<AnalystKey>(
      `SELECT analyst, timeframe_ms AS timeframeMs FROM decisions WHERE answered
       UNION SELECT analyst, timeframe_ms FROM shadow_signals WHERE signal NOT NULL`,
    ).all();
  }

  candleCount(stepMs: number, from: number, to: number): number {
    const select = 'SELECT count(*) FROM candles WHERE step_ms = ? AND time >= ? AND time < ?';
    return this.sql<number>(select).pluck().get(stepMs, from, to) ?? 0;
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
