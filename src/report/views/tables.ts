import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { ALL } from '../../journal/store.ts';
import { iso } from '../../lib/time.ts';
import type { Cell } from './csv.ts';
import { decisionsOf } from './decisions.ts';
import { tradesOf } from './trades.ts';

/** A table that `export` prints. Its columns are listed so that an empty table still has a header. */
export interface ExportTable {
  columns: string[];
  rows: Record<string, Cell>[];
}

export const TABLES = { trades, decisions, fills };

function tableOf<Column extends string>(columns: Column[], rows: Record<NoInfer<Column>, Cell>[]): ExportTable {
  return { columns, rows };
}

function trades(journal: Journal, limit?: number): ExportTable {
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
    };
  });
  // biome-ignore format: the columns are easier to read on two lines
  return tableOf([
    'id', 'side', 'opened_at', 'closed_at', 'quantity', 'entry_price', 'exit_price', 'adds', 'fees', 'funding', 'net_pnl',
    'exit_reason', 'confidence', 'entry_reason', 'outcome', 'mistake_type', 'lesson', 'tags',
  ], rows);
}

function decisions(journal: Journal, limit?: number): ExportTable {
  // biome-ignore format: the columns are easier to read on two lines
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
  return tableOf(['trade_id', 'time', 'side', 'quantity', 'price', 'fee'], rows);
}
