import type { Estimate, SizeLevel } from '../domain/edge.ts';
import type { BacktestState } from '../domain/signal-backtest.ts';
import type { AnalystKey } from './evidence.ts';
import { parsedOrNull } from './playbook.ts';
import { Store } from './store.ts';

/** All that is carried from one day to the next to estimate an analyst's edge. */
export interface Scorecard {
  /** The midnights at which the scored days begin and end. */
  from: number;
  until: number;
  /** True while the days lie before the model's training cutoff. They are then a dry run, and no evidence. */
  remembered: boolean;
  estimate: Estimate;
  level: SizeLevel;
  /** The sum of the daily returns at the starting size after trading costs, in percent of equity. */
  returnPct: number;
  modelCostUsd: number;
  /** The state of the account that trades the signals. It is missing before the first day. */
  backtest?: BacktestState;
}

/** The edge after trading costs as it stood at the end of one day. */
export interface EdgeDay {
  /** The midnight at which the day ended. */
  time: number;
  sharpe: number;
  low: number;
  high: number;
  remembered: boolean;
  /** The ceiling that was set then. It is null if none was, as for a challenger or for days that were scored later. */
  size_ceiling_pct: number | null;
}

const OF_ANALYST = 'analyst = ? AND timeframe_ms = ?';

/** Stores each analyst's running estimate of its edge, and the history of that estimate. */
export class ScorecardStore extends Store {
  /** A damaged scorecard reads as none, and is then computed again from the signals. */
  get({ analyst, timeframeMs }: AnalystKey): Scorecard | null {
    const json = this.sql<string>(`SELECT scorecard FROM scorecards WHERE ${OF_ANALYST}`)
      .pluck()
      .get(analyst, timeframeMs);
    return json === undefined ? null : parsedOrNull(json);
  }

  /** A day that is scored again keeps the ceiling that was set on it. */
  save({ analyst, timeframeMs }: AnalystKey, scorecard: Scorecard, days: readonly EdgeDay[]): void {
    this.sql('INSERT OR REPLACE INTO scorecards VALUES (?, ?, ?)').run(analyst, timeframeMs, JSON.stringify(scorecard));
    const insert = this.sql(
      `INSERT INTO edge_days VALUES (?, ?, ?, ?, ?, ?, ?, NULL)
       ON CONFLICT DO UPDATE SET sharpe = excluded.sharpe, low = excluded.low, high = excluded.high`,
    );
    for (const { time, sharpe, low, high, remembered } of days)
      insert.run(analyst, timeframeMs, time, sharpe, low, high, Number(remembered));
  }

  /** Notes the ceiling beside the analyst's newest day. */
  noteCeiling({ analyst, timeframeMs }: AnalystKey, ceilingPct: number | null): void {
    this.sql(
      `UPDATE edge_days SET size_ceiling_pct = ?
       WHERE ${OF_ANALYST} AND time = (SELECT max(time) FROM edge_days WHERE ${OF_ANALYST})`,
    ).run(ceilingPct, analyst, timeframeMs, analyst, timeframeMs);
  }

  days({ analyst, timeframeMs }: AnalystKey): EdgeDay[] {
    return this.sql<EdgeDay>(
      `SELECT time, sharpe, low, high, remembered, size_ceiling_pct FROM edge_days WHERE ${OF_ANALYST} ORDER BY time`,
    )
      .all(analyst, timeframeMs)
      .map((day) => ({ ...day, remembered: Boolean(day.remembered) }));
  }
}
