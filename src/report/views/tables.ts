// The tables that `export` prints. Scripts read their columns by position, so a new column goes at the end.
import { entrySide, exitSide } from '../../domain/position.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { ALL } from '../../journal/store.ts';
import { iso } from '../../lib/time.ts';
import type { Cell } from './csv.ts';
import { decisionsOf } from './decisions.ts';
import { tradesOf } from './trades.ts';

/** The columns are listed so that an empty table still has a header. */
interface ExportTable {
  columns: string[];
  /** The column whose time decides whether a row is in a range. */
  datedBy: string;
  rows: Record<string, Cell>[];
}

/** The newest `limit` rows from `from` up to, but not at, `to`. */
export interface RowSelection {
  from?: number;
  to?: number;
  limit?: number;
}

const TABLES = { trades, decisions, fills, funding, costs };

export type TableName = keyof typeof TABLES;

/** Every row names its instrument and its mode, so that paper trades cannot pass for real ones in a merged file. */
export function exportTable(name: TableName, journal: Journal, setup: Setup, selection: RowSelection) {
  const { from = Number.NEGATIVE_INFINITY, to = Number.POSITIVE_INFINITY, limit } = selection;
  const ranged = selection.from !== undefined || selection.to !== undefined;
  const { columns, datedBy, rows } = TABLES[name](journal, ranged ? undefined : limit);
  const { symbol, venue, mode } = setup;
  const source = { symbol, currency: name === 'costs' ? 'USD' : symbol.replace(/.*[/:]/, ''), venue, mode };
  const inRange = rows.filter((row) => {
    const time = Date.parse(String(row[datedBy]));
    return time >= from && time < to;
  });
  return {
    columns: [...columns, ...Object.keys(source)],
    rows: inRange.slice(limit ? -limit : 0).map((row): Record<string, Cell> => ({ ...row, ...source })),
  };
}

function tableOf<Column extends string>(
  columns: Column[],
  rows: Record<NoInfer<Column>, Cell>[],
  datedBy = 'time',
): ExportTable {
  return { columns, datedBy, rows };
}

/** A trade is dated by its close, when its result was realised. */
function trades(journal: Journal, limit?: number): ExportTable {
  const store = journal.store(ReportStore);
  const rows = tradesOf(journal, limit).map(({ review, fills, ...trade }) => {
    const decisionTime = journal.trades.get(trade.id)?.decisionTime;
    const signal = decisionTime ? journal.decisions.at(decisionTime)?.signal : undefined;
    return {
      ...trade,
      confidence: signal?.confidence ?? null,
      entry_reason: signal?.reason ?? null,
      outcome: review?.outcome ?? null,
      mistake_type: review?.mistake_type ?? null,
      lesson: review?.lesson ?? null,
      tags: review?.tags.join(', ') ?? null,
      entry_order_ids: store.orderIds(trade.id, entrySide(trade.side)).join(' '),
      exit_order_ids: store.orderIds(trade.id, exitSide(trade.side)).join(' '),
    };
  });
  // biome-ignore format: the columns are easier to read in rows
  return tableOf([
    'id', 'side', 'opened_at', 'closed_at', 'quantity', 'entry_price', 'exit_price', 'adds', 'fees', 'funding', 'net_pnl',
    'exit_reason', 'confidence', 'entry_reason', 'outcome', 'mistake_type', 'lesson', 'tags', 'entry_order_ids',
    'exit_order_ids',
  ], rows, 'closed_at');
}

function decisions(journal: Journal, limit?: number): ExportTable {
  // biome-ignore format: the columns are easier to read in rows
  return tableOf([
    'id', 'time', 'price', 'analyst', 'answered', 'action', 'direction', 'confidence', 'technical_view', 'news_view',
    'executed', 'blocked_by', 'blocked_detail', 'playbook_version', 'cost_usd', 'reason',
  ], decisionsOf(journal, limit));
}

/** The open trade's fills are included, because they have already moved money. */
function fills(journal: Journal, limit = ALL): ExportTable {
  const rows = journal
    .store(ReportStore)
    .fills(limit)
    .map((fill) => ({ ...fill, time: iso(fill.time) }));
  return tableOf(['trade_id', 'time', 'side', 'quantity', 'price', 'fee', 'order_id', 'client_order_id'], rows);
}

function funding(journal: Journal, limit = ALL): ExportTable {
  const rows = journal
    .store(ReportStore)
    .fundingPayments(limit)
    .map((payment) => ({ ...payment, time: iso(payment.time), summed: payment.summed === 1 }));
  return tableOf(['trade_id', 'time', 'paid', 'payment_id', 'summed'], rows);
}

function costs(journal: Journal, limit = ALL): ExportTable {
  const rows = journal
    .store(ReportStore)
    .modelCalls(limit)
    .map((call) => ({ ...call, time: iso(call.time), estimated: call.estimated === 1, reused: call.reused === 1 }));
  // biome-ignore format: the columns are easier to read in rows
  return tableOf([
    'id', 'time', 'purpose', 'model', 'outcome', 'input_tokens', 'output_tokens', 'cache_write_tokens',
    'cache_read_tokens', 'cost', 'estimated', 'reused',
  ], rows);
}
