// Everything that can go wrong in a run: on the wire, in the market, and at the hands of the account's owner.
import { SECOND_MS } from '../../src/lib/time.ts';
import { Refused } from '../venue/engine/books.ts';
import type { Fault, Venue, VenueRequest } from '../venue/index.ts';
import { floorToStep, roundToStep } from '../venue/numbers.ts';
import type { Dice } from './dice.ts';

/** A look-up that lags by more than the broker's margin of ten seconds is outside what the desk promises to survive. */
const MAX_STALE_MS = 9 * SECOND_MS;

/** The venues' own ways of saying "timed out" and "unknown error". OKX's 50013, "busy", comes as a 429. */
const UNSURE_CODES = { okx: [50004, 51149, 50013], binance: [-1007, -1000, -1006] };

export function wireFault(dice: Dice, { method, path }: VenueRequest): Fault {
  const executed = dice.chance(0.5);
  const reading = method === 'GET';
  if (reading && dice.chance(0.4)) return { kind: 'stale', ageMs: dice.whole(1, MAX_STALE_MS) };
  if (dice.chance(0.05)) {
    return dice.pick<Fault>([
      { kind: 'status', status: 429 },
      { kind: 'status', status: 429, retryAfterSeconds: dice.whole(1, 10) },
      { kind: 'status', status: 503, retryAfterSeconds: dice.whole(1, 10), executed },
      { kind: 'html', status: 429, executed },
      { kind: 'status', status: 418, retryAfterSeconds: dice.whole(10, 40) },
    ]);
  }
  return dice.pick<Fault>([
    { kind: 'drop-request', silent: executed },
    { kind: 'drop-reply', silent: executed },
    { kind: 'delay', ms: dice.whole(1, 10 * SECOND_MS) },
    { kind: 'delay', ms: dice.whole(1, 35 * SECOND_MS) },
    { kind: 'status', status: dice.pick([500, 502, 503, 504]), executed },
    { kind: 'code', code: dice.pick(UNSURE_CODES[path.startsWith('/api/v5') ? 'okx' : 'binance']), executed },
    { kind: 'html', status: dice.pick([200, 524]), executed },
    { kind: 'stall', executed },
  ]);
}

/** Each does something and says what, or returns null if there was nothing to do it to. */
type Event = (venue: Venue, dice: Dice, exchange: 'okx' | 'binance') => string | null;

const moved = (venue: Venue, pct: number) => roundToStep(venue.price() * (1 + pct / 100), 0.1);
const isolated = (venue: Venue) => venue.positions('BTC').find(({ marginMode }) => marginMode === 'isolated');

export const movePrice = (venue: Venue, dice: Dice): string => {
  const how = dice.chance(0.25) ? 'gapPrice' : 'setPrice';
  const reachPct = dice.pick([0.2, 0.2, 1, 3, 4]);
  venue[how](moved(venue, dice.between(-reachPct, reachPct)));
  return `${how} ${venue.price()}`;
};

/** What can befall a position that is all the bot's. */
export const MISHAPS: Event[] = [
  (venue) => {
    if (!isolated(venue)) return null;
    venue.closeByHand();
    return 'closed by hand';
  },
  (venue, dice) => {
    const position = isolated(venue);
    const quantity = floorToStep((position?.quantity ?? 0) * dice.between(0.2, 0.8), 0.001);
    if (!position || quantity === 0) return null;
    const side = position.size > 0 ? 'sell' : 'buy';
    return unlessRefused(`reduced by hand by ${quantity}`, () =>
      venue.tradeByHand({ side, quantity, reduceOnly: true, marginMode: 'isolated' }),
    );
  },
  (venue) => {
    const [stop] = venue.restingStops();
    if (stop) venue.cancelByHand(stop.id);
    return stop ? 'a stop cancelled by hand' : null;
  },
  (venue, dice) => {
    if (!isolated(venue) || dice.chance(0.6)) return null;
    venue.forceClose('adl');
    return 'auto-deleveraged';
  },
  (venue, dice) => {
    if (!isolated(venue) || dice.chance(0.8)) return null;
    venue.gapPrice(moved(venue, dice.pick([-55, 55])));
    return `a crash or a squeeze to ${venue.price()}`;
  },
  (venue, dice) => {
    const amount = dice.whole(100, 4000);
    const way = dice.pick(['deposit', 'withdraw'] as const);
    return unlessRefused(`${way} ${amount}`, () => venue[way](amount));
  },
];

/** The owner takes a position of their own. It nets with the bot's, unless it is on cross margin at OKX. */
export const ownTrade: Event = (venue, dice, exchange) => {
  const order = { side: dice.pick(['buy', 'sell'] as const), quantity: dice.whole(5, 60) / 1000 };
  const marginMode = exchange === 'okx' && dice.chance(0.4) ? 'cross' : 'isolated';
  return unlessRefused(`the owner trades: ${order.side} ${order.quantity}, ${marginMode}`, () =>
    venue.tradeByHand({ ...order, marginMode }),
  );
};

function unlessRefused(told: string, act: () => unknown): string | null {
  try {
    act();
    return told;
  } catch (error) {
    if (error instanceof Refused) return null;
    throw error;
  }
}
