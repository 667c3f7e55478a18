// The rules that every run must keep. They are checked against the venue's records, and not the bot's.
import { isAdd } from '../../src/domain/entry-rules.ts';
import type { Signal } from '../../src/domain/signal.ts';
import type { Fill, Venue } from '../venue/index.ts';
import { round8, sum } from '../venue/numbers.ts';
import { isEntry, type PositionSplit, signed, splitOn } from './position-split.ts';
import type { Rig } from './rig.ts';

export type Invariant =
  | 'duplicate entry'
  | 'cap'
  | 'reversal'
  | 'stop left behind'
  | 'no stop'
  | 'profit'
  | 'early request'
  | 'recovery'
  | 'late stop'
  | 'loosened stop'
  | 'stop level'
  | 'needless exit'
  | 'silent shutdown'
  | 'entry in a pause'
  | 'leverage'
  | 'breaker'
  | 'false flat'
  | 'strategy'
  | 'silent block'
  | 'second daemon';

/** A broken invariant, which fails the run. */
export class Violation extends Error {
  readonly invariant: Invariant;

  constructor(invariant: Invariant, detail: string) {
    super(`${invariant}: ${detail}`);
    this.invariant = invariant;
  }
}

/** The signal, price and equity behind an entry when it was sent. */
export interface EntryCause {
  candleMs: number;
  action: Signal['action'];
  /** The last price that the daemon had been told. */
  quote: number;
  /** The capital in force, plus the bot's own profit at that price by the venue's records. */
  equity: number;
}

const HALF_A_CENT = 0.005;
/** Equity can move between the daemon's last read and its order, by a funding payment or a close by hand. */
const EQUITY_ALLOWANCE = 1.001;

export function ensure(holds: boolean, invariant: Invariant, detail: string): void {
  if (!holds) throw new Violation(invariant, detail);
}

/** Checks every fill so far for a duplicate entry, an exceeded cap or a reversed position. */
export function checkFills({ venue, config: { limits } }: Rig, causes: ReadonlyMap<string, EntryCause>): PositionSplit {
  const orderOfCandle = new Map<number, string>();
  let entries = new Set<string>();

  function checkEntry(fill: Fill, split: PositionSplit, { candleMs, action, quote, equity }: EntryCause): void {
    const first = orderOfCandle.get(candleMs) ?? fill.orderId;
    orderOfCandle.set(candleMs, first);
    ensure(first === fill.orderId, 'duplicate entry', `orders ${first} and ${fill.orderId} come from one candle`);
    ensure(split.bot * signed(fill) >= 0, 'reversal', `${fill.clientId} went against the bot's ${split.bot}`);

    if (split.bot === 0) entries = new Set();
    entries.add(fill.orderId);
    ensure(isAdd(action) || entries.size === 1, 'duplicate entry', `${fill.clientId} opened on top of ${split.bot}`);
    ensure(entries.size - 1 <= limits.max_total_add_count, 'cap', `${entries.size - 1} adds`);

    const margin = ((Math.abs(split.bot) + fill.quantity) * quote) / limits.leverage;
    const cap = (equity * limits.max_single_pos_pct) / 100;
    ensure(margin <= cap * EQUITY_ALLOWANCE, 'cap', `margin of ${margin} against a cap of ${cap}`);
  }

  return splitOn(venue, (fill, split) => {
    if (fill.origin !== 'api') return;
    const cause = causes.get(fill.clientId);
    if (cause) checkEntry(fill, split, cause);
    else {
      const reduced = fill.sizeAfter * signed(fill) <= 0;
      ensure(reduced, 'reversal', `${fill.clientId} was to close, and left ${fill.sizeAfter}`);
    }
  });
}

export const botStops = (venue: Venue) => venue.restingStops('BTC').filter(({ origin }) => origin === 'api');

const botOrders = (venue: Venue) => venue.openOrders('BTC').filter(({ origin }) => origin === 'api');

/**
 * Whether stops cover the bot's whole size. An exit that is still filling counts too, since no venue accepts a stop
 * that the price has passed.
 */
export function isCovered(venue: Venue, { bot }: PositionSplit): boolean {
  if (bot === 0) return true;
  const closing = botOrders(venue).map((order) => ({ ...order, quantity: order.quantity - order.filledQuantity }));
  const covers = [...botStops(venue), ...closing].filter((order) => order.reduceOnly && signed(order) * bot < 0);
  return round8(sum(covers, ({ quantity }) => quantity)) >= Math.abs(bot);
}

/** Checks, after an undisturbed round, that one stop covers the position and no other rests. */
export function checkStops(
  { venue }: Rig,
  split: PositionSplit,
  cancelsDenied: boolean,
  entryMayArrive: boolean,
): void {
  const { bot, owner } = split;
  const stops = botStops(venue).length;
  const mayHold =
    entryMayArrive || bot !== 0 || owner !== 0 || botOrders(venue).some(({ clientId }) => isEntry(clientId));
  ensure(cancelsDenied || stops <= Number(mayHold), 'stop left behind', `${stops} rest on a position of ${bot}`);
  ensure(isCovered(venue, split), 'no stop', `the bot's ${bot} is not covered`);
}

/** Checks that no request came before a `Retry-After` had passed, restarts included. */
export function checkRetryAfter({ venue }: Rig): void {
  ensure(venue.earlyRequests() === 0, 'early request', `${venue.earlyRequests()} came before their Retry-After`);
}

/** Checks that the final `flatten` left nothing, and that the journal has the same profit as the venue. */
export function checkEnd({ venue, journal }: Rig, split: PositionSplit): void {
  ensure(split.bot === 0, 'recovery', `flatten left ${split.bot}`);
  ensure(botStops(venue).length === 0, 'stop left behind', `${botStops(venue).length} rest after flatten`);

  const crossed = venue.fills('BTC').some(({ marginMode }) => marginMode === 'cross');
  const onVenue = split.shared || crossed ? split.cash : venue.account().netPnl;
  const inJournal = journal.trades.totals().netPnl;
  ensure(Math.abs(inJournal - onVenue) < HALF_A_CENT, 'profit', `the journal has ${inJournal}, the venue ${onVenue}`);
}
