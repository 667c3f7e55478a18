// The marks and stop levels that the price chart draws for trades.
import type { SeriesMarker, Time } from 'lightweight-charts';
import { firstAtOrAfter } from '../../domain/candles.ts';
import type { TradeDetails } from '../views/trade-details.ts';
import { chartTime, colour } from './plot.ts';

export type FillMark = SeriesMarker<Time> & { price: number; tradeId: number };

/** Finds the candle that contains `time`, or the last candle if that one has not closed yet. */
export const candleIndexAt = (times: number[], time: number): number =>
  Math.max(0, firstAtOrAfter(times, time + 1) - 1);

/** One mark for each entry, add and exit, at the price of its fill. */
export function marksOf(trades: readonly TradeDetails[], times: number[]): FillMark[] {
  const [entry, gain, loss] = [colour('info'), colour('good'), colour('bad')];
  const marks = new Map<string, FillMark>();
  for (const { id: tradeId, side, fills, netPnl } of trades) {
    const looks = {
      entry: { shape: side === 'long' ? 'arrowUp' : 'arrowDown', color: entry, size: 1.2 },
      add: { shape: 'circle', color: entry, size: 0.7 },
      exit: { shape: 'square', color: netPnl > 0 ? gain : loss, size: 0.7 },
    } as const;
    for (const { role, time: filledAt, price } of fills) {
      const time = chartTime(times[candleIndexAt(times, filledAt)] ?? filledAt);
      marks.set(`${tradeId} ${role} ${time}`, { ...looks[role], position: 'atPriceMiddle', time, price, tradeId });
    }
  }
  return [...marks.values()];
}

/** The stop's last level in each candle of each trade, as flat candles. */
export function stopPathOf(trades: readonly TradeDetails[], times: number[]) {
  const levels = new Map<number, number>();
  for (const { stops, closedAt } of trades) {
    for (const [move, [time, price]] of stops.entries()) {
      const until = candleIndexAt(times, stops[move + 1]?.[0] ?? closedAt ?? Number.POSITIVE_INFINITY);
      for (const candleTime of times.slice(candleIndexAt(times, time), until + 1)) levels.set(candleTime, price);
    }
  }
  return [...levels]
    .sort(([a], [b]) => a - b)
    .map(([time, price]) => ({ time: chartTime(time), open: price, high: price, low: price, close: price }));
}
