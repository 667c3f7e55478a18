// The fault injector: random network faults, price moves, and actions by the account's owner or the venue.
import { SECOND_MS } from '../../src/lib/time.ts';
import { OrderRefused } from '../venue/engine/records.ts';
import type { Fault, Venue, VenueRequest } from '../venue/index.ts';
import { floorToStep, roundToStep } from '../venue/numbers.ts';
import type { Random } from './random.ts';

/** The bot allows ten seconds for a look-up to lag, so stale reads stay within that. */
const MAX_STALE_MS = 9 * SECOND_MS;

/** The venues' codes for "timed out" and "unknown error". OKX's 50013, "busy", comes as a 429. */
const UNSURE_CODES = { okx: [50004, 51149, 50013], binance: [-1007, -1000, -1006] };

export function wireFault(random: Random, { method, path }: VenueRequest): Fault {
  const executed = random.chance(0.5);
  const reading = method === 'GET';
  if (reading && random.chance(0.4)) return { kind: 'stale', ageMs: random.integer(1, MAX_STALE_MS) };
  if (random.chance(0.05)) {
    return random.pick<Fault>([
      { kind: 'status', status: 429 },
      { kind: 'status', status: 429, retryAfterSeconds: random.integer(1, 10) },
      { kind: 'status', status: 503, retryAfterSeconds: random.integer(1, 10), executed },
      { kind: 'html', status: 429, executed },
      { kind: 'status', status: 418, retryAfterSeconds: random.integer(10, 40) },
    ]);
  }
  return random.pick<Fault>([
    { kind: 'drop-request', silent: executed },
    { kind: 'drop-reply', silent: executed },
    { kind: 'delay', ms: random.integer(1, 10 * SECOND_MS) },
    { kind: 'delay', ms: random.integer(1, 35 * SECOND_MS) },
    { kind: 'status', status: random.pick([500, 502, 503, 504]), executed },
    { kind: 'code', code: random.pick(UNSURE_CODES[path.startsWith('/api/v5') ? 'okx' : 'binance']), executed },
    { kind: 'html', status: random.pick([200, 524]), executed },
    { kind: 'stall', executed },
  ]);
}

/** Acts on the venue and returns a line for the trace, or null if the event does not apply now. */
type OutsideEvent = (venue: Venue, random: Random, exchange: 'okx' | 'binance') => string | null;

const moved = (venue: Venue, pct: number) => roundToStep(venue.price() * (1 + pct / 100), 0.1);
const isolated = (venue: Venue) => venue.positions('BTC').find(({ marginMode }) => marginMode === 'isolated');

export const movePrice = (venue: Venue, random: Random): string => {
  const how = random.chance(0.25) ? 'gapPrice' : 'setPrice';
  const reachPct = random.pick([0.2, 0.2, 1, 3, 4]);
  venue[how](moved(venue, random.between(-reachPct, reachPct)));
  return `${how} ${venue.price()}`;
};

/** Events that change the bot's position, its stop or the balance, and leave the owner with no position. */
export const OUTSIDE_EVENTS: OutsideEvent[] = [
  (venue) => {
    if (!isolated(venue)) return null;
    venue.closeByHand();
    return 'closed by hand';
  },
  (venue, random) => {
    const position = isolated(venue);
    const quantity = floorToStep((position?.quantity ?? 0) * random.between(0.2, 0.8), 0.001);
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
  (venue, random) => {
    if (!isolated(venue) || random.chance(0.6)) return null;
    venue.forceClose('adl');
    return 'auto-deleveraged';
  },
  (venue, random) => {
    if (!isolated(venue) || random.chance(0.8)) return null;
    venue.gapPrice(moved(venue, random.pick([-55, 55])));
    return `a crash or a squeeze to ${venue.price()}`;
  },
  (venue, random) => {
    const amount = random.integer(100, 4000);
    const way = random.pick(['deposit', 'withdraw'] as const);
    return unlessRefused(`${way} ${amount}`, () => venue[way](amount));
  },
];

/** The owner places a take-profit for the whole position, which on Binance blocks every other close. */
export const blockingLimit: OutsideEvent = (venue) => {
  const position = isolated(venue);
  if (!position || venue.openOrders().length > 0) return null;
  const [side, limitPrice] =
    position.size > 0 ? (['sell', moved(venue, 20)] as const) : (['buy', moved(venue, -20)] as const);
  return unlessRefused(`the owner places a reduce-only limit at ${limitPrice}`, () =>
    venue.tradeByHand({ side, quantity: position.quantity, reduceOnly: true, limitPrice }),
  );
};

/** The owner takes a position of their own. It nets with the bot's, unless it is on cross margin at OKX. */
export const ownTrade: OutsideEvent = (venue, random, exchange) => {
  const order = { side: random.pick(['buy', 'sell'] as const), quantity: random.integer(5, 60) / 1000 };
  const marginMode = exchange === 'okx' && random.chance(0.4) ? 'cross' : 'isolated';
  return unlessRefused(`the owner trades: ${order.side} ${order.quantity}, ${marginMode}`, () =>
    venue.tradeByHand({ ...order, marginMode }),
  );
};

function unlessRefused(description: string, act: () => unknown): string | null {
  try {
    act();
    return description;
  } catch (error) {
    if (error instanceof OrderRefused) return null;
    throw error;
  }
}
