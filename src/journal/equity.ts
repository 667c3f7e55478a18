import { DAY_MS } from '../lib/time.ts';
import { Store } from './store.ts';

/** The equity at a candle's close, net of fees and funding and including open profit. */
export interface EquityPoint {
  time: number;
  equity: number;
  price: number;
}

/** The history of the bot's equity. */
export class EquityStore extends Store {
  add({ time, equity, price }: EquityPoint): void {
    this.sql('INSERT OR REPLACE INTO equity VALUES (?, ?, ?)').run(time, equity, price);
  }

  shift(amount: number): void {
    this.sql('UPDATE equity SET equity = equity + ?').run(amount);
  }

  scale(factor: number): void {
    this.sql('UPDATE equity SET equity = equity * ?').run(factor);
  }

  all(): EquityPoint[] {
    return this.sql<EquityPoint>('SELECT * FROM equity ORDER BY time').all();
  }

  /** The first point of each UTC day, then the very last. */
  daily(): EquityPoint[] {
    const firsts = this.sql<EquityPoint>(
      `SELECT min(time) AS time, equity, price FROM equity GROUP BY time / ${DAY_MS} ORDER BY 1`,
    ).all();
    const last = this.sql<EquityPoint>('SELECT * FROM equity ORDER BY time DESC LIMIT 1').get();
    return last && last.time !== firsts.at(-1)?.time ? [...firsts, last] : firsts;
  }
}
