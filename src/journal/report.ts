import type { Blocker } from '../domain/decision.ts';
import type { Review } from '../domain/review.ts';
import type { Signal } from '../domain/signal.ts';
import type { Fill } from '../domain/trade.ts';
import { Store } from './store.ts';

/** A decision in which the analyst favoured a side or asked to trade. */
export interface Call {
  time: number;
  price: number;
  action: Signal['action'];
  direction: Signal['direction'];
  confidence: number;
  executed: 0 | 1;
  blockedBy: Blocker | null;
}

type FillRow = Fill & { trade_id: number; order_id: string | null; client_order_id: string | null };

type FundingRow = { trade_id: number; time: number; paid: number; payment_id: string | null; summed: 0 | 1 };

type ModelCallRow = Record<'id' | 'time' | 'cost' | 'estimated' | 'reused', number> &
  Record<'purpose' | 'model' | 'outcome', string> &
  Record<`${'input' | 'output' | 'cache_write' | 'cache_read'}_tokens`, number | null>;

/** The queries behind the page and the export. Nothing here writes. */
export class ReportStore extends Store {
  /** Everything that `work` reads is from one moment, though the daemon goes on writing. It blocks no writer. */
  atOneMoment<T>(work: () => T): T {
    return this.db.transaction(work).deferred();
  }

  /** Changes whenever the page's history would. Each part is one index lookup, as it is asked every few seconds. */
  revision(): string {
    const select = `SELECT
      (SELECT id || '.' || executed || (blocked_by IS NULL) FROM decisions ORDER BY id DESC LIMIT 1),
      (SELECT max(time) FROM equity), (SELECT max(id) FROM fills), (SELECT max(trade_id) FROM reviews),
      (SELECT count(*) FROM review_queue), (SELECT max(version) FROM playbook_versions),
      (SELECT max(id) FROM playbook_proposals)`;
    return this.sql<unknown[]>(select).raw().get()?.join('-') ?? '';
  }

  /** Oldest first, one at a time, since a year of minutes holds half a million. */
  calls(analyst: string, timeframeMs: number): IterableIterator<Call> {
    return this.sql<Call>(
      `SELECT time, price, action, direction, confidence, executed, blocked_by AS blockedBy FROM decisions
       WHERE analyst = ? AND timeframe_ms = ? AND answered AND price IS NOT NULL
         AND (direction != 'none' OR action != 'hold') ORDER BY time`,
    ).iterate(analyst, timeframeMs);
  }

  /** Who has spoken in this journal and how often, the earliest first. */
  analysts(): { analyst: string; decisions: number }[] {
    const select = 'SELECT analyst, count(*) AS decisions FROM decisions GROUP BY analyst ORDER BY min(time)';
    return this.sql<{ analyst: string; decisions: number }>(select).all();
  }

  /** Candles on which the analyst gave no signal, by cause, commonest first. `unsent` of them left no model call. */
  unanswered(): { cause: Blocker; candles: number; unsent: number }[] {
    return this.sql(
      `SELECT blocked_by AS cause, count(*) AS candles, count(*) FILTER (WHERE call_id IS NULL) AS unsent
       FROM decisions WHERE NOT answered GROUP BY cause ORDER BY candles DESC`,
    ).all() as ReturnType<ReportStore['unanswered']>;
  }

  /** The close of the first candle in the run of blocks by this rule that reaches up to the newest decision. */
  blockedSince(rule: Blocker): number {
    const select = `SELECT min(time) FROM decisions
      WHERE time > ifnull((SELECT time FROM decisions WHERE blocked_by IS NOT ? ORDER BY time DESC LIMIT 1), 0)`;
    return this.sql<number>(select).pluck().get(rule) ?? 0;
  }

  /** The newest call to a model that began at `from` or later. */
  lastCall(model: string, from: number, purpose: string | null = null) {
    return this.sql<{ id: number; time: number; outcome: string }>(
      `SELECT id, time, outcome FROM model_calls WHERE time >= ? AND model = ? AND purpose = ifnull(?, purpose)
       ORDER BY time DESC, id DESC LIMIT 1`,
    ).get(from, model, purpose);
  }

  /** The confidence floor that each decision from `from` on was made under, and whether a position was open. */
  circumstances(from: number): Map<number, { floor: number; holding: 0 | 1 }> {
    const rows = this.sql<{ time: number; floor: number; holding: 0 | 1 }>(
      `SELECT time, input ->> '$.playbook.params.min_confidence' AS floor,
         input ->> '$.position.side' IS NOT NULL AS holding FROM decision_inputs WHERE time >= ?`,
    ).all(from);
    return new Map(rows.map((row) => [row.time, row]));
  }

  /** The length of all the candles that an analyst answered on. */
  decidedMs(analyst: string): number {
    const select = 'SELECT total(timeframe_ms) FROM decisions WHERE analyst = ? AND answered';
    return this.sql<number>(select).pluck().get(analyst) ?? 0;
  }

  /** The last signal to close that was carried out at or before `time`. */
  lastCloseSignal(time: number): number | null {
    const select =
      "SELECT time FROM decisions WHERE time <= ? AND executed AND action = 'close' ORDER BY time DESC LIMIT 1";
    return this.sql<number>(select).pluck().get(time) ?? null;
  }

  /** Trades, and those whose opening decision was shown no headline. */
  entries(): { total: number; withoutNews: number } {
    return this.sql(
      `SELECT count(*) AS total,
         count(*) FILTER (WHERE ifnull(json_array_length(input, '$.news.headlines'), 0) = 0) AS withoutNews
       FROM trades LEFT JOIN decision_inputs ON time = decision_time`,
    ).get() as ReturnType<ReportStore['entries']>;
  }

  /** Oldest first. */
  modelCosts(): { time: number; costUsd: number }[] {
    const select = 'SELECT time, cost_usd AS costUsd FROM model_calls WHERE cost_usd > 0 ORDER BY time';
    return this.sql<{ time: number; costUsd: number }>(select).all();
  }

  /** The newest `limit` fills, oldest first. A fill from a trade by hand has no order of this bot's. */
  fills(limit: number): FillRow[] {
    return this.sql<FillRow>(
      `SELECT trade_id, time, side, quantity, price, fee, nullif(venue_id, '') AS order_id,
         (SELECT client_id FROM orders WHERE trade_id = fills.trade_id AND venue_id = fills.venue_id) AS client_order_id
       FROM fills ORDER BY id DESC LIMIT ?`,
    )
      .all(limit)
      .reverse();
  }

  /** The venue's ids of the orders that filled on one side of a trade, oldest first. */
  orderIds(tradeId: number, side: Fill['side']): string[] {
    const select =
      "SELECT venue_id FROM fills WHERE trade_id = ? AND side = ? AND venue_id != '' GROUP BY venue_id ORDER BY min(id)";
    return this.sql<string>(select).pluck().all(tradeId, side);
  }

  /** The newest `limit` funding payments, oldest first. */
  fundingPayments(limit: number): FundingRow[] {
    const select =
      'SELECT trade_id, time, paid, venue_id AS payment_id, summed FROM funding_payments ORDER BY time DESC LIMIT ?';
    return this.sql<FundingRow>(select).all(limit).reverse();
  }

  /** The newest `limit` model calls, oldest first. */
  modelCalls(limit: number): ModelCallRow[] {
    return this.sql<ModelCallRow>(
      `SELECT id, time, purpose, model, outcome, input_tokens, output_tokens, cache_write_tokens, cache_read_tokens,
         cost_usd AS cost, estimated, reused FROM model_calls ORDER BY id DESC LIMIT ?`,
    )
      .all(limit)
      .reverse();
  }

  /** Commonest first. */
  mistakes(): { mistake_type: Review['mistake_type']; trades: number; net_pnl: number }[] {
    return this.sql(
      `SELECT mistake_type, count(*) AS trades, total(net_pnl) AS net_pnl FROM reviews JOIN trades ON id = trade_id
       GROUP BY mistake_type ORDER BY trades DESC, mistake_type`,
    ).all() as ReturnType<ReportStore['mistakes']>;
  }
}
