// Recorded signals traded again under other parameters, by the same risk functions as the real loop and in its order.
import { isAdd, vet } from '../../decide/vet.ts';
import { activeBreaker, type Breakers, countTrade, freshBreakers, markProfit } from '../../execute/breakers.ts';
import {
  averageEntry,
  type Exposure,
  entrySide,
  exitSide,
  profitAt,
  type Side,
  signOf,
} from '../../execute/position.ts';
import { bankruptcyPrice, isHole, liquidationPrice, marketFillPrice, stopFillPrice } from '../../execute/simulate.ts';
import { sizeOrder } from '../../execute/sizing.ts';
import { crosses, follow, openExposure } from '../../execute/stops.ts';
import type { ExitReason } from '../../execute/trade.ts';
import { DAY_MS, floorTo } from '../../lib/time.ts';
import type { Setup } from '../../loop/setup.ts';
import type { Params } from '../playbook.ts';
import type { Cue, Listener, Stretch } from './tape.ts';

export type Terms = Pick<Setup, 'capital' | 'limits' | 'contract' | 'slippagePct'>;

export interface RehearsedTrade {
  position: Exposure;
  /** The time of the signal that opened it. */
  openedAt: number;
  closedAt: number;
  exitPrice: number;
  exitReason: ExitReason;
  netPnl: number;
}

/** Plain data, so that a rehearsal can be stored and taken up again. */
export interface Books {
  realised: number;
  position: Exposure | null;
  openedAt: number;
  realisedAtOpen: number;
  breakers: Breakers;
  /** The end of each day that had candles, and the equity then. The last entry is the day in progress. */
  dayEnds: number[];
  equities: number[];
  /** When the last candle of the last stretch closed, and at what price. */
  lastClose: Close | null;
}

interface Close {
  time: number;
  price: number;
}

const freshBooks = (): Books => ({
  realised: 0,
  position: null,
  openedAt: 0,
  realisedAtOpen: 0,
  breakers: freshBreakers(),
  dayEnds: [],
  equities: [],
  lastClose: null,
});

/** A stretch's signals and funding, and how far each has got. */
type Agenda = Omit<Stretch, 'candles'> & { nextCue: number; nextRate: number };

const NEVER = Number.POSITIVE_INFINITY;

export class Rehearsal implements Listener {
  readonly trades: RehearsedTrade[] = [];
  params: Params;
  readonly #terms: Terms;
  readonly books: Books;

  constructor(params: Params, terms: Terms, books: Books = freshBooks()) {
    this.params = params;
    this.#terms = terms;
    this.books = books;
  }

  play({ candles, cues, funding }: Stretch): void {
    const { books } = this;
    const { time: times, open: opens, high: highs, low: lows, close: closes } = candles;
    const agenda = { cues, funding, nextCue: 0, nextRate: 0 };
    const closeOf = (index: number) =>
      index < 0 ? books.lastClose : { time: (times[index] as number) + candles.stepMs, price: closes[index] as number };
    // Until the next signal, funding time or midnight, a candle inside the calm band can change nothing.
    let busyAt = -NEVER;
    let calmLow = 0;
    let calmHigh = 0;

    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      const high = highs[index] as number;
      const low = lows[index] as number;
      const busy = time >= busyAt;
      if (!busy && (!books.position || (low >= calmLow && high <= calmHigh))) continue;

      if (busy) {
        if (time >= (books.dayEnds.at(-1) ?? -NEVER)) this.#startDay(time, closeOf(index - 1));
        busyAt = this.#open(agenda, time, opens[index] as number);
      } else this.#tick(time, opens[index] as number, false);
      const close = closes[index] as number;
      this.#sweep(time + candles.stepMs / 2, high, low, close);

      // A better price may move the stop and the peak. Then only the prices from there to the close are known to be calm.
      const long = books.position?.side === 'long';
      const afresh = busy || (long ? high > calmHigh : low < calmLow);
      calmLow = afresh ? (long ? close : low) : Math.min(calmLow, low);
      calmHigh = afresh ? (long ? high : close) : Math.max(calmHigh, high);
    }
    books.lastClose = closeOf(times.length - 1);
    if (books.lastClose) this.#endDay(books.lastClose.price);
  }

  /** Funding, then a gap through the stop, then the signal. Returns when something is next due. */
  #open(agenda: Agenda, time: number, price: number): number {
    const { books } = this;
    const { cues, funding } = agenda;
    for (let due = funding[agenda.nextRate]; due && due.time <= time; due = funding[++agenda.nextRate]) {
      const { position } = books;
      if (position) books.realised -= signOf(position.side) * position.quantity * price * due.rate;
    }
    this.#tick(time, price, false);

    let newest: Cue | undefined;
    while ((cues[agenda.nextCue]?.time ?? NEVER) <= time) newest = cues[agenda.nextCue++];
    if (newest && !isHole(newest.time, time)) this.#act(newest, time, price);
    const cueAt = cues[agenda.nextCue]?.time ?? NEVER;
    return Math.min(cueAt, funding[agenda.nextRate]?.time ?? NEVER, books.dayEnds.at(-1) ?? NEVER);
  }

  #startDay(time: number, lastClose: Close | null): void {
    const { position } = this.books;
    if (lastClose) {
      if (position && isHole(lastClose.time, time))
        this.#exit(position, lastClose.time - 1, lastClose.price, 'end_of_data');
      this.#endDay(lastClose.price);
    }
    this.books.dayEnds.push(floorTo(time, DAY_MS) + DAY_MS);
    this.books.equities.push(0);
  }

  #endDay(close: number): void {
    const { dayEnds, equities, breakers } = this.books;
    const endsAt = dayEnds.at(-1);
    if (endsAt === undefined) return;
    this.#mark(endsAt - 1, close);
    equities[equities.length - 1] = this.#terms.capital + breakers.profit;
  }

  /** The prices of `ticksWithin`, in its order, without the cost of making objects for them. */
  #sweep(time: number, high: number, low: number, close: number): void {
    const { position } = this.books;
    if (!position) return;
    const long = position.side === 'long';
    this.#tick(time, long ? low : high, true);
    this.#tick(time, long ? high : low, true);
    this.#tick(time, close, false);
  }

  #tick(time: number, price: number, swept: boolean): void {
    const { position } = this.books;
    if (!position) return;
    if (crosses(position.side, position.stopPrice, price)) this.#stopOut(position, time, price, swept);
    else follow(position, price, this.params);
    this.#mark(time, price);
  }

  #mark(time: number, price: number): void {
    const { position, realised, breakers } = this.books;
    const profit = position ? realised + profitAt(position, price, position.quantity) : realised;
    markProfit(breakers, time, profit, this.#terms.capital, this.#terms.limits);
  }

  #stopOut(position: Exposure, time: number, price: number, swept: boolean): void {
    const { side, entryPrice, stopPrice, trailing } = position;
    const { limits, slippagePct } = this.#terms;
    const fill = stopFillPrice(side, stopPrice, price, swept, slippagePct);
    if (crosses(side, liquidationPrice(side, entryPrice, limits.leverage), fill)) {
      this.#close(position, time, bankruptcyPrice(side, entryPrice, limits.leverage), 'liquidation');
    } else this.#close(position, time, fill, trailing ? 'trailing_stop' : 'hard_stop');
  }

  /** When flat it opens on the signal's direction. A recorded add or close applies only to the side it was meant for. */
  #act(cue: Cue, time: number, price: number): void {
    const { position, breakers } = this.books;
    const { limits } = this.#terms;
    if (position && cue.closes === position.side) {
      this.#exit(position, time, price, 'signal');
      return;
    }
    if (cue.direction === 'none' || (position && !isAdd(cue.action))) return;

    const signal = position ? cue : asOpening(cue, cue.direction);
    if (vet(signal, position, this.params.min_confidence, limits.max_total_add_count)) return;
    this.#mark(time, price);
    if (activeBreaker(breakers, time) || Math.abs(price / cue.price - 1) * 100 > limits.max_entry_drift_pct) return;
    this.#enter(cue.direction, cue, time, price);
  }

  #enter(side: Side, { confidence }: Cue, time: number, price: number): void {
    const { books, params } = this;
    const { capital, limits, contract, slippagePct } = this.#terms;
    const { position } = books;
    const equity = capital + books.breakers.profit;
    const held = position?.quantity ?? 0;
    const freeMargin = capital + books.realised - (held * (position?.entryPrice ?? 0)) / limits.leverage;
    const request = { equity, freeMargin, price, confidence, basePosPct: params.base_pos_pct, held };
    const size = sizeOrder(request, limits, contract);
    if ('blocked' in size) return;

    const fill = marketFillPrice(entrySide(side), price, slippagePct);
    if (position) {
      position.entryPrice = averageEntry(position, size.quantity, fill);
      position.quantity += size.quantity;
      position.adds += 1;
      follow(position, price, params);
    } else {
      books.position = openExposure(side, size.quantity, fill, params);
      books.openedAt = time;
      books.realisedAtOpen = books.realised;
    }
    books.realised -= this.#fee(size.quantity, fill);
    this.#mark(time, price);
  }

  #exit(position: Exposure, time: number, price: number, reason: ExitReason): void {
    this.#close(position, time, marketFillPrice(exitSide(position.side), price, this.#terms.slippagePct), reason);
    this.#mark(time, price);
  }

  #close(position: Exposure, closedAt: number, exitPrice: number, exitReason: ExitReason): void {
    const { books } = this;
    const fee = exitReason === 'liquidation' ? 0 : this.#fee(position.quantity, exitPrice);
    books.realised += profitAt(position, exitPrice, position.quantity) - fee;
    books.position = null;
    const netPnl = books.realised - books.realisedAtOpen;
    countTrade(books.breakers, closedAt, netPnl, this.#terms.limits);
    this.trades.push({ position, openedAt: books.openedAt, closedAt, exitPrice, exitReason, netPnl });
  }

  #fee(quantity: number, price: number): number {
    return (quantity * price * this.#terms.contract.takerFeePct) / 100;
  }
}

function asOpening({ confidence, technical_view, news_view, reason }: Cue, direction: Side) {
  const action = direction === 'long' ? 'open_long' : 'open_short';
  return { action, direction, confidence, technical_view, news_view, reason } as const;
}
