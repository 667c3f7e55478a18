import type { Account } from '../domain/account.ts';
import { VenueError } from '../domain/broker.ts';
import { openTick, ticksWithin } from '../domain/candle-path.ts';
import { candleError } from '../domain/candles.ts';
import type { Tick } from '../domain/fills.ts';
import { isResting } from '../domain/order.ts';
import { formatNumber } from '../lib/format.ts';
import { floorTo, MINUTE_MS, SECOND_MS } from '../lib/time.ts';
import type { PriceWatcher, TradingParts } from './parts.ts';

/** No perpetual worth trading stands at one price for this long. */
const FROZEN_MS = 10 * MINUTE_MS;
/** One failed request is routine. A venue is reported as down once it has failed for this long. */
export const OUTAGE_MS = 30 * SECOND_MS;
/** After this many failed tries, guarding the present price matters more than the missed ones. */
const MAX_CATCH_UP_TRIES = 24;
/** A price this far from the last one is asked for again before anything is done on it. */
const IMPLAUSIBLE_MOVE_PCT = 5;

const near = (a: number, b: number) => Math.abs(a / b - 1) * 100 <= IMPLAUSIBLE_MOVE_PCT;

/** Polls prices for the guard, and fills any gap between two polls from one-minute candles. */
export class PriceFeed {
  /** Why the last poll gave no price to trust; null if it gave one. */
  #fault: string | null = null;
  #last: Tick | null = null;
  #unchangedSince = 0;
  #failingSince: number | null = null;
  #catchUpTries = 0;
  readonly #parts: TradingParts;
  readonly #account: Account;
  readonly #guard: PriceWatcher;

  constructor(parts: TradingParts, guard: PriceWatcher) {
    this.#parts = parts;
    this.#account = parts.store.account;
    this.#guard = guard;
  }

  async poll(): Promise<string | null> {
    const { clock, venue } = this.#parts;
    const restarted = !this.#last && venue.missesEveryRestart;
    const missedPrices = () => this.#account.position && (restarted || clock.now() - this.#account.priceAt > MINUTE_MS);
    try {
      let tick = await this.#confirmedPrice();
      if (missedPrices()) {
        await venue.beforeCatchUp(this.#guard);
        if (missedPrices()) await this.#catchUp();
        tick = await this.#confirmedPrice();
      }
      this.#guard.see(tick);
      this.#failingSince = null;
      this.#fault = this.#frozen(tick) ? `The price has stood at ${formatNumber(tick.price)} for ten minutes.` : null;
    } catch (error) {
      if (!(error instanceof VenueError)) throw error;
      this.#failingSince ??= clock.now();
      this.#fault = error.message;
    }
    return this.#fault;
  }

  /** Returns why the price cannot be trusted, once that has lasted long enough to tell a person. */
  outage(): string | null {
    return this.#failingSince === null || this.#parts.clock.now() - this.#failingSince >= OUTAGE_MS
      ? this.#fault
      : null;
  }

  /** One wrong reply is outvoted by the next two, and a real crash is confirmed by the next one. */
  async #confirmedPrice(): Promise<Tick> {
    const { market } = this.#parts;
    const first = await market.price();
    if (near(first.price, this.#account.price)) return first;
    const second = await market.price();
    if (near(second.price, first.price) || near(second.price, this.#account.price)) return second;
    const third = await market.price();
    const [, median] = [first.price, second.price, third.price].sort((a, b) => a - b);
    return { ...third, price: median as number };
  }

  #frozen(tick: Tick): boolean {
    const last = this.#last;
    this.#last = tick;
    // Two equal prices with nothing seen between them, as in a replay, do not make a dead feed.
    if (tick.price !== last?.price || tick.time - last.time >= MINUTE_MS) this.#unchangedSince = tick.time;
    return tick.time - this.#unchangedSince >= FROZEN_MS;
  }

  async #catchUp(): Promise<void> {
    const [account, guard] = [this.#account, this.#guard];
    const { market, venue, rules } = this.#parts;
    const lastTry = ++this.#catchUpTries >= MAX_CATCH_UP_TRIES;
    const doWithout = (error: unknown) => {
      if (lastTry && error instanceof VenueError) return [];
      throw error;
    };
    // The minute of the last price seen is replayed only if a stop rested all through it.
    const minute = floorTo(account.priceAt, MINUTE_MS);
    const stood = account.orders.some((order) => isResting(order) && order.createdAt <= minute);
    const candles = await market.candles(MINUTE_MS, stood ? minute : minute + MINUTE_MS).catch(doWithout);
    await venue.catchUpFunding(() => market.funding(account.priceAt).catch(doWithout));
    this.#catchUpTries = 0;

    // No take-profit rested on the venue, so it does not shape the path through a missed candle.
    const params = { ...rules.params, take_profit_pct: 0 };
    for (const candle of candles) {
      if (!account.position || venue.canExitNow()) break;
      if (candleError(candle)) continue;
      await venue.replayMissed(openTick(candle), guard);
      for (const tick of ticksWithin(candle, MINUTE_MS, account.position, params))
        await venue.replayMissed(tick, guard);
    }
  }
}
