import type { Signal } from '../../src/decide/signal.ts';
import { isAdd } from '../../src/decide/vet.ts';
import type { Fill } from '../venue/index.ts';
import { round8, sum } from '../venue/numbers.ts';
import type { Rig } from './rig.ts';
import { isEntry, type Shares, sharesOn, signed } from './shares.ts';

export type Invariant =
  'duplicate entry' | 'cap' | 'reversal' | 'stop left behind' | 'no stop' | 'profit' | 'early request' | 'recovery';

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
  /** The bot's own profit at that price, by the venue's records. */
  profit: number;
}

const HALF_A_CENT = 0.005;
/** Equity can move between the daemon's last read and its order, by a funding payment or a close by hand. */
const EQUITY_ALLOWANCE = 1.001;

function demand(holds: boolean, invariant: Invariant, detail: string): void {
  if (!holds) throw new Violation(invariant, detail);
}

/** Holds at every moment: no duplicate entry, no cap exceeded, no reversed position. */
export function checkFills({ venue, config: { limits } }: Rig, causes: ReadonlyMap<string, Cause>): Shares {
  const orderOfCandle = new Map<number, string>();
  let entries = new Set<string>();

  function checkEntry(fill: Fill, shares: Shares, { candleMs, action, quote, profit }: Cause): void {
    const first = orderOfCandle.get(candleMs) ?? fill.orderId;
    orderOfCandle.set(candleMs, first);
    demand(first === fill.orderId, 'duplicate entry', `orders ${first} and ${fill.orderId} come from one candle`);
    demand(shares.bot * signed(fill) >= 0, 'reversal', `${fill.clientId} went against the bot's ${shares.bot}`);

    if (shares.bot === 0) entries = new Set();
    entries.add(fill.orderId);
    demand(isAdd(action) || entries.size === 1, 'duplicate entry', `${fill.clientId} opened on top of ${shares.bot}`);
    demand(entries.size - 1 <= limits.max_total_add_count, 'cap', `${entries.size - 1} adds`);

    const margin = ((Math.abs(shares.bot) + fill.quantity) * quote) / limits.leverage;
    const cap = (((limits.capital ?? 0) + profit) * limits.max_single_pos_pct) / 100;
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

/** Holds after every guard round that the venue answered in full. */
export function checkStops({ venue }: Rig, { bot, owner }: Shares): void {
  const stops = venue.restingStops('BTC').filter(({ origin }) => origin === 'api');
  const working = venue.openOrders('BTC').filter(({ origin }) => origin === 'api');
  const mayHold = bot !== 0 || owner !== 0 || working.some(({ clientId }) => isEntry(clientId));
  demand(stops.length <= Number(mayHold), 'stop left behind', `${stops.length} rest on a position of ${bot}`);
  if (bot === 0) return;

  // Once price is past the level no venue takes a stop, and a market exit that is still filling stands in for it.
  const closing = working.map((order) => ({ ...order, quantity: order.quantity - order.filledQuantity }));
  const covers = [...stops, ...closing].filter((order) => order.reduceOnly && signed(order) * bot < 0);
  const covered = round8(sum(covers, ({ quantity }) => quantity));
  demand(covered >= Math.abs(bot), 'no stop', `${covered} of the bot's ${bot} is covered`);
}

/** Holds for a process that was never killed, since the next one has not heard the `Retry-After`. */
export function checkPatience({ venue }: Rig): void {
  demand(venue.earlyRequests() === 0, 'early request', `${venue.earlyRequests()} came before their Retry-After`);
}

/** Holds once the faults have ended and `flatten` has been carried out. */
export function checkEnd({ venue, journal }: Rig, shares: Shares): void {
  const stops = venue.restingStops('BTC').filter(({ origin }) => origin === 'api');
  demand(shares.bot === 0, 'recovery', `flatten left ${shares.bot}`);
  demand(stops.length === 0, 'stop left behind', `${stops.length} rest after flatten`);

  const crossed = venue.fills('BTC').some(({ marginMode }) => marginMode === 'cross');
  const onVenue = shares.shared || crossed ? shares.cash : venue.account().netPnl;
  const inJournal = journal.trades.totals().netPnl;
  demand(Math.abs(inJournal - onVenue) < HALF_A_CENT, 'profit', `the journal has ${inJournal}, the venue ${onVenue}`);
}
