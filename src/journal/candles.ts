import type { FundingRate } from '../domain/broker.ts';
import type { Candle, Series } from '../domain/candles.ts';
import { Store } from './store.ts';

const FAR_FUTURE = Number.MAX_SAFE_INTEGER;

/** Market history: candles of each length, and settled funding rates. */
export class CandleStore extends Store {
  add(stepMs: number, { time, open, high, low, close, volume }: Candle): void {
    const insert = this.sql('INSERT OR IGNORE INTO candles VALUES (?, ?, ?, ?, ?, ?, ?)');
    insert.run(stepMs, time, open, high, low, close, volume);
  }

  /** Candle lengths held, finest first. */
  steps(): number[] {
    const next = this.sql<number | null>('SELECT min(step_ms) FROM candles WHERE step_ms > ?').pluck();
    const steps: number[] = [];
    for (let step = next.get(0); step; step = next.get(step)) steps.push(step);
    return steps;
  }

  /** The opening times of the oldest and newest candle of this length. */
  span(stepMs: number): { first: number; last: number } | null {
    const span = this.sql<{ first: number | null; last: number }>(
      `SELECT (SELECT min(time) FROM candles WHERE step_ms = @stepMs) AS first,
              (SELECT max(time) FROM candles WHERE step_ms = @stepMs) AS last`,
    ).get({ stepMs });
    return span?.first == null ? null : { first: span.first, last: span.last };
  }

  /** Candles that opened from `from` up to, but not at, `to`. */
  series(stepMs: number, from = 0, to = FAR_FUTURE): Series {
    const range = 'FROM candles WHERE step_ms = ? AND time >= ? AND time < ?';
    return this.db.transaction(() => {
      const length = this.sql<number>(`SELECT count(*) ${range}`).pluck().get(stepMs, from, to) ?? 0;
      const column = () => new Float64Array(length);
      const series = {
        stepMs,
        time: column(),
        open: column(),
        high: column(),
        low: column(),
        close: column(),
        volume: column(),
      };
      let index = 0;
      const select = this.sql<Candle>(`SELECT time, open, high, low, close, volume ${range} ORDER BY time`);
      for (const row of select.iterate(stepMs, from, to)) {
        series.time[index] = row.time;
        series.open[index] = row.open;
        series.high[index] = row.high;
        series.low[index] = row.low;
        series.close[index] = row.close;
        series.volume[index++] = row.volume;
      }
      return series;
    })();
  }

  addFunding({ time, rate }: FundingRate): void {
    this.sql('INSERT OR IGNORE INTO funding_rates VALUES (?, ?)').run(time, rate);
  }

  funding(from = 0, to = FAR_FUTURE): FundingRate[] {
    const select = 'SELECT * FROM funding_rates WHERE time >= ? AND time < ? ORDER BY time';
    return this.sql<FundingRate>(select).all(from, to);
  }

  lastFundingTime(): number | null {
    return this.sql<number | null>('SELECT max(time) FROM funding_rates').pluck().get() ?? null;
  }
}
