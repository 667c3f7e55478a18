import { isAdd } from '../../src/domain/entry-rules.ts';
import type { Signal } from '../../src/domain/signal.ts';
import type { Fill, Venue } from '../venue/index.ts';
import { round8, sum } from '../venue/numbers.ts';
import type { Rig } from './rig.ts';
import { isEntry, type Shares, sharesOn, signed } from './shares.ts';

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
  | 'false flat';

export class Violation extends Error {
  readonly invariant: Invariant;

  constructor(invariant: Invariant, detail: string) {
    super(`${invariant}: ${detail}`);
    this.invariant = invariant;
  }
}

/** What stood behind an entry as it left the daemon. */
export interface Cause {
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

export function demand(holds: boolean, invariant: Invariant, detail: string): void {
  if (!holds) throw new Violation(invariant, detail);
}

/** Holds at every moment: no duplicate entry, no cap exceeded, no reversed position. */
export function checkFills({ venue, config: { limits } }: Rig, causes: ReadonlyMap<string, Cause>): Shares {
  const orderOfCandle = new Map<number, string>();
  let entries = new Set<string>();

  function checkEntry(fill: Fill, shares: Shares, { candleMs, action, quote, equity }: Cause): void {
    const first = orderOfCandle.get(candleMs) ?? fill.orderId;
    orderOfCandle.set(candleMs, first);
    demand(first === fill.orderId, 'duplicate entry', `orders ${first} and ${fill.orderId} come from one candle`);
    demand(shares.bot * signed(fill) >= 0, 'reversal', `${fill.clientId} went against the bot's ${shares.bot}`);

    if (shares.bot === 0) entries = new Set();
    entries.add(fill.orderId);
    demand(isAdd(action) || entries.size === 1, 'duplicate entry', `${fill.clientId} opened on top of ${shares.bot}`);
    demand(entries.size - 1 <= limits.max_total_add_count, 'cap', `${entries.size - 1} adds`);

    const margin = ((Math.abs(shares.bot) + fill.quantity) * quote) / limits.leverage;
    const cap = (equity * limits.max_single_pos_pct) / 100;
    demand(margin <= cap * EQUITY_ALLOWANCE, 'cap', `margin of ${margin} against a cap of ${cap}`);
  }

  return sharesOn(venue, (fill, shares) => {
    if (fill.origin !== 'api') return;
    const cause = causes.get(fill.clientId);
    if (cause) checkEntry(fill, shares, cause);
    else {
      const reduced = fill.sizeAfter * signed(fill) <= 0;
      demand(reduced, 'reversal', `${fill.clientId} was to close, and left ${fill.sizeAfter}`);
    }
  });
}

export const botStops = (venue: Venue) => venue.restingStops('BTC').filter(({ origin }) => origin === 'api');

const botOrders = (venue: Venue) => venue.openOrders('BTC').filter(({ origin }) => origin === 'api');

/** Once price is past the level no venue takes a stop, and a market exit that is still filling stands in for it. */
export function isCovered(venue: Venue, { bot }: Shares): boolean {
  if (bot === 0) return true;
  const closing = botOrders(venue).map((order) => ({ ...order, quantity: order.quantity - order.filledQuantity }));
  const covers = [...botStops(venue), ...closing].filter((order) => order.reduceOnly && signed(order) * bot < 0);
  return round8(sum(covers, ({ quantity }) => quantity)) >= Math.abs(bot);
}

/** Holds after every guard round that the venue answered in full. */
export function checkStops({ venue }: Rig, shares: Shares, cancelsDenied: boolean): void {
  const { bot, owner } = shares;
  const stops = botStops(venue).length;
  const mayHold = bot !== 0 || owner !== 0 || botOrders(venue).some(({ clientId }) => isEntry(clientId));
  demand(cancelsDenied || stops <= Number(mayHold), 'stop left behind', `${stops} rest on a position of ${bot}`);
  demand(isCovered(venue, shares), 'no stop', `the bot's ${bot} is not covered`);
}

/** Holds across restarts too, unless a `Retry-After` was never heard or was lost with the journal. */
export function checkPatience({ venue }: Rig): void {
  demand(venue.earlyRequests() === 0, 'early request', `${venue.earlyRequests()} came before their Retry-After`);
}

/** Holds once the faults have ended and `flatten` has been carried out. */
export function checkEnd({ venue, journal }: Rig, shares: Shares): void {
  demand(shares.bot === 0, 'recovery', `flatten left ${shares.bot}`);
  demand(botStops(venue).length === 0, 'stop left behind', `${botStops(venue).length} rest after flatten`);

  const crossed = venue.fills('BTC').some(({ marginMode }) => marginMode === 'cross');
  const onVenue = shares.shared || crossed ? shares.cash : venue.account().netPnl;
  const inJournal = journal.trades.totals().netPnl;
  demand(Math.abs(inJournal - onVenue) < HALF_A_CENT, 'profit', `the journal has ${inJournal}, the venue ${onVenue}`);
}
