import { MINUTE_MS } from '../../src/lib/time.ts';
import { statusOf } from '../../src/report/views/status.ts';
import type { VenueRequest } from '../venue/index.ts';
import { botStops, type Cause, checkFills, checkStops, demand, isCovered, Violation } from './invariants.ts';
import type { Rig } from './rig.ts';
import { isEntry, type Shares, sharesOn } from './shares.ts';

/** A little under the default `trail_giveback_pct`. */
const GIVEBACK = 0.0099;

export const clientIdOf = ({ params }: VenueRequest) => String(params.clOrdId ?? params.newClientOrderId ?? '');
export const isOrder = ({ method, path }: VenueRequest) => method === 'POST' && path.endsWith('/order');
const isStop = ({ method, path }: VenueRequest) => method === 'POST' && /order-algo$|algoOrder$/.test(path);

/** Watches one run from the venue's side, and throws `Violation` when an invariant breaks. */
export class Audit {
  readonly causes = new Map<string, Cause>();
  /** The longest that the bot's size had no stop while the daemon ran and the venue would have taken one. */
  longestBareMs = 0;
  /** Whether the venue or the wire spoiled or held back a request of this round's, or the world moved within it. */
  disturbed = false;
  /** Whether anything since the last undisturbed round could have led the bot to exit, or cost it its stop. */
  exitExcused = false;
  stopExcused = false;
  /** What the run has made the venue do. */
  refusesStops = false;
  deniesCancels = false;
  heldUntilMs = 0;
  /** Whether a person's pause is in force, and whether the account's money has changed other than by trading. */
  paused = false;
  fundsChanged = false;
  /** How much of a past loss a lower capital has written off, by the venue's records. */
  writtenOff = 0;
  /** Set from a spoiled price being queued until an undisturbed round has taken it. */
  priceSpoiled = false;
  /** Stops that the owner cancelled. */
  readonly cancelledByHand = new Set<string>();
  /** Set from an entry that the venue accepted until the next request. */
  awaitsStop = false;
  /** A violation seen inside a request, where throwing would only fail that request. */
  #found: unknown;
  #bare: { at: number; ms: number } | null = null;
  #trade: { firstFill: string; best: number; gaveBack: boolean; stopId?: string | undefined } | null = null;
  readonly #rig: Rig;

  constructor(rig: Rig) {
    this.#rig = rig;
  }

  /** Called as each request reaches the venue, before any fault. */
  request(request: VenueRequest): void {
    try {
      this.#request(request, this.observe());
    } catch (error) {
      this.#found ??= error;
    }
  }

  #request(request: VenueRequest, { bot }: Shares): void {
    const { venue, config } = this.#rig;
    const id = clientIdOf(request);
    demand(!this.awaitsStop || isStop(request), 'late stop', `${request.path} came between an entry and its stop`);
    this.awaitsStop = false;
    if (!isOrder(request)) return;
    if (/ex\d+$/.test(id)) {
      const needed = this.exitExcused || this.disturbed || this.#trade?.gaveBack;
      demand(Boolean(needed), 'needless exit', `${id} had no signal, crossed stop or refusal behind it`);
    }
    if (!isEntry(id)) return;
    demand(!this.paused, 'entry in a pause', id);
    demand(venue.leverage() === config.limits.leverage, 'leverage', `${id} went out at ${venue.leverage()}x`);
    const strays = botStops(venue).length - Number(bot !== 0);
    demand(!this.deniesCancels || strays <= 0, 'stop left behind', `${id} went out over ${strays} stray stops`);
  }

  /** Follows the trade and times its bare spells. It is called at every request, price move and step. */
  observe(): Shares {
    const { venue, timeMs, running } = this.#rig;
    let firstFill = '';
    const shares = sharesOn(venue, (fill, before) => {
      if (before.bot === 0) firstFill = fill.orderId;
    });
    const price = venue.price();
    if (shares.bot === 0) this.#trade = null;
    else {
      if (this.#trade?.firstFill !== firstFill) this.#trade = { firstFill, best: price, gaveBack: false };
      const fall = Math.sign(shares.bot) * (1 - price / this.#trade.best);
      if (fall < 0) this.#trade.best = price;
      this.#trade.gaveBack ||= fall >= GIVEBACK;
    }

    if (this.#bare) {
      const ms = this.#bare.ms + Math.max(0, timeMs - Math.max(this.#bare.at, this.heldUntilMs));
      this.longestBareMs = Math.max(this.longestBareMs, ms);
      this.#bare = { at: timeMs, ms };
    }
    if (!running || this.refusesStops || isCovered(venue, shares)) this.#bare = null;
    else this.#bare ??= { at: timeMs, ms: 0 };
    return shares;
  }

  isCovered(): boolean {
    return isCovered(this.#rig.venue, sharesOn(this.#rig.venue));
  }

  /** Holds after every step. */
  check(): Shares {
    if (this.#found) throw this.#found;
    this.observe();
    return checkFills(this.#rig, this.causes);
  }

  /** Holds after every guard round. Returns whether the round was undisturbed, and so could be held to everything. */
  checkRound(): boolean {
    const shares = this.check();
    this.#checkNotLoosened(shares);
    if (this.disturbed || !this.#rig.running) return false;
    this.priceSpoiled = false;
    checkStops(this.#rig, shares, this.deniesCancels);
    const loop = this.#rig.daemon?.loop;
    if (!loop?.engine.settled()) return true;
    this.exitExcused = false;
    this.stopExcused = false;
    if (!loop.store.failing) this.#checkStatus(shares);
    return true;
  }

  /** Holds when the process ends on SIGTERM. */
  checkShutdown(saidSafe: boolean): void {
    const honest = !saidSafe || this.stopExcused || this.isCovered();
    if (!honest)
      this.#found ??= new Violation('silent shutdown', 'the process ended without a stop and without an alert');
  }

  /** Whatever else went wrong in the round, the bot has not swapped its stop for a looser one. */
  #checkNotLoosened({ bot }: Shares): void {
    const trade = this.#trade;
    const stop = this.#tightest(bot);
    if (!trade || !stop) return;
    const before = this.#rig.venue.stops('BTC').find(({ id }) => id === trade.stopId);
    trade.stopId = stop.id;
    if (before?.status !== 'canceled' || this.cancelledByHand.has(before.id)) return;
    const kept = Math.sign(bot) * (stop.triggerPrice - before.triggerPrice) >= 0;
    demand(kept, 'loosened stop', `it went from ${before.triggerPrice} to ${stop.triggerPrice}`);
  }

  #checkStatus({ bot, cash, shared }: Shares): void {
    const { venue, journal, config, timeMs, daemon } = this.#rig;
    const status = daemon && statusOf(journal, daemon.loop.parts.setup, timeMs);
    const level = this.#tightest(bot)?.triggerPrice;
    const wanted = daemon?.loop.store.account.position?.stopPrice;
    if (level !== undefined && wanted !== undefined) {
      demand(
        status?.position?.stop_price === level,
        'stop level',
        `${level} rests, not ${status?.position?.stop_price}`,
      );
      const trails = this.deniesCancels || Math.sign(bot) * (level - wanted) > -0.01;
      demand(trails, 'stop level', `${level} rests where ${wanted} is due`);
    }

    const { wallet, netPnl } = venue.account();
    if (!status || bot !== 0 || shared || this.fundsChanged || timeMs - this.#lastFillMs() > MINUTE_MS) return;
    const lossPct = (Math.max(0, -cash) / Math.min(config.limits.capital ?? 0, wallet - netPnl)) * 100;
    const counted = status.daily_loss_pct >= lossPct * 0.8 - 0.05;
    demand(counted, 'breaker', `a loss of ${lossPct}% is counted as ${status.daily_loss_pct}%`);
  }

  #lastFillMs(): number {
    return this.#rig.venue.fills('BTC').at(-1)?.timeMs ?? 0;
  }

  #tightest(size: number) {
    const stops = botStops(this.#rig.venue).filter(({ side }) => side === (size > 0 ? 'sell' : 'buy'));
    return size === 0 ? undefined : stops.sort((a, b) => Math.sign(size) * (b.triggerPrice - a.triggerPrice))[0];
  }
}
