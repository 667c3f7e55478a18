import { signOf } from '../../domain/position.ts';
import { CallStore } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';
import { PlaybookStore } from '../../journal/playbook.ts';
import { oneLine } from '../../lib/text.ts';
import { SECOND_MS } from '../../lib/time.ts';
import type { JobTimes } from '../../loop/health.ts';
import type { Status } from '../views/status.ts';

/** A value of null is left out. `Labelled` is one sample, of 1, for each set of labels. */
type Metric = [name: string, help: string, value: number | null | Labelled];
type Labelled = Record<string, string>[];

/** Returns the metrics in Prometheus's text format. Names that end in `_total` are counters, and the rest gauges. */
export function metricsOf(journal: Journal, status: Status, jobTimes: JobTimes | null, healthy: boolean): string {
  return [...daemonMetrics(status, jobTimes, healthy), ...accountMetrics(status), ...totalMetrics(journal)]
    .flatMap(linesOf)
    .join('\n');
}

function daemonMetrics(status: Status, jobTimes: JobTimes | null, healthy: boolean): Metric[] {
  const { mode, venue, symbol, timeframe, analyst, state } = status;
  const seconds = (time?: number | null) => (time ? time / SECOND_MS : null);
  return [
    ['info', 'What this daemon trades.', [{ mode, venue, symbol, timeframe, analyst }]],
    ['healthy', '1 once the daemon has started, unless guard rounds or cycles have stalled.', Number(healthy)],
    ['active', '1 if new risk may be taken.', Number(healthy && state === 'active')],
    ['can_decide', '0 while the model fails or its budget is spent.', Number(!status.blocked_by.some(silencesAnalyst))],
    ['stale', '1 while the price or the position on the venue is out of date.', Number(status.stale)],
    ['blocked', 'Each reason why no new risk may be taken.', status.blocked_by.map((reason) => ({ reason }))],
    ['trouble', 'Each active alert.', Object.keys(status.troubles).map((trouble) => ({ trouble }))],
    ['start_time_seconds', 'When the daemon started.', seconds(jobTimes?.startedAt)],
    ['last_guard_time_seconds', 'When the last guard round finished.', seconds(jobTimes?.guardAt)],
    ['last_cycle_time_seconds', 'When the last cycle finished.', seconds(jobTimes?.cycleAt)],
    ['resident_memory_bytes', 'Memory that the daemon holds.', process.memoryUsage.rss()],
  ];
}

const silencesAnalyst = (reason: string) => reason === 'budget' || reason === 'analyst_failed';

function accountMetrics({ position, ...status }: Status): Metric[] {
  return [
    ['equity', 'In the quote currency, with open profit.', status.equity],
    ['price', 'The last price seen.', status.price],
    ['position_quantity', 'In coins; negative when short.', position ? signOf(position.side) * position.quantity : 0],
    ['stop_price', "The open position's stop.", position?.stop_price ?? null],
    ['open_pnl', "The open position's profit before costs.", position?.open_pnl ?? 0],
    ['daily_loss_percent', "Today's loss, as the breaker counts it.", status.daily_loss_pct],
    ['drawdown_percent', 'The fall from the peak, as the breaker counts it.', status.drawdown_pct],
    ['losses_in_a_row', 'Toward the loss-streak breaker.', status.losses_in_a_row],
    ['reviews_waiting', 'Closed trades not yet reviewed.', status.reviews_waiting],
  ];
}

function totalMetrics(journal: Journal): Metric[] {
  const trades = journal.trades.totals();
  const store = journal.store(CallStore);
  const { calls, failed } = store.counts();
  return [
    ['decisions_total', 'Candles decided.', journal.decisions.count()],
    ['trades_total', 'Trades closed.', trades.closed],
    ['wins_total', 'Trades closed at a net gain.', trades.wins],
    ['realised_pnl', 'After fees and funding.', trades.netPnl],
    ['playbook_versions_total', 'Playbook versions, the first included.', journal.store(PlaybookStore).versionCount()],
    ['model_calls_total', 'Model calls.', calls],
    ['model_failures_total', 'Model calls that gave no usable answer.', failed],
    ['model_cost_usd_total', 'What model calls have cost.', store.totalCostUsd()],
  ];
}

function linesOf([shortName, help, value]: Metric): string[] {
  if (value === null) return [];
  const name = `looptrader_${shortName}`;
  const samples = Array.isArray(value)
    ? value.map((labels) => `${name}{${labelText(labels)}} 1`)
    : [`${name} ${value}`];
  return [`# HELP ${name} ${help}`, `# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`, ...samples];
}

/** With control characters gone, JSON's escapes are exactly those of a label. */
const labelText = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map(([key, text]) => `${key}=${JSON.stringify(oneLine(text))}`)
    .join(',');
