import { MINUTE_MS } from '../../src/lib/time.ts';
import type { Loop } from '../../src/loop/loop.ts';
import { statusOf } from '../../src/report/views/status.ts';
import type { VenueRequest } from '../venue/index.ts';
import { botStops, checkFills, checkStops, type EntryCause, ensure, isCovered, Violation } from './invariants.ts';
import { isEntry, type PositionSplit, signed, splitOn } from './position-split.ts';
import type { Rig } from './rig.ts';
import type { OpenTrade, Strategy } from './strategy.ts';

/** A little under the default `trail_giveback_pct`. */
const GIVEBACK = 0.0099;

export const clientIdOf = ({ params }: VenueRequest) => String(params.clOrdId ?? params.newClientOrderId ?? '');
export const isOrder = ({ method, path }: VenueRequest) => method === 'POST' && path.endsWith('/order');
const isStop = ({ method, path }: VenueRequest) => method === 'POST' && /order-algo$|algoOrder$/.test(path);

/** Watches one run from the venue's side, and throws `Violation` when an invariant breaks. */
export class Audit {
  readonly causes = new Map<string, EntryCause>();
  /** The longest time that the bot's size had no stop while the daemon ran and the venue would have taken one. */
  longestUnprotectedMs = 0;
  /** Whether any request of this round was spoiled or held back, or the price or account changed within it. */
  disturbed = false;
  /** Whether this round was disturbed by more than failed reads. */
  writesDisturbed = false;
  /** Whether anything since the last undisturbed round could have led the bot to exit, or cost it its stop. */
  exitExcused = false;
  stopExcused = false;
  /** When the writes that the network delayed will reach the venue. */
  readonly lateWrites: number[] = [];
  /** The refusals that the run has switched on at the venue, and when its last `Retry-After` ends. */
  refusesStops = false;
  refusesSecondStop = false;
  deniesCancels = false;
  heldUntilMs = 0;
  /** Whether a person's pause is in force, and whether the account's money has changed other than by trading. */
  paused = false;
  fundsChanged = false;
  /** How much of a past loss a lower capital has written off, by the venue's records. */
  writtenOff = 0;
  /** True from when a wrong price is queued until an undisturbed round has read it. */
  priceSpoiled = false;
  /** Stops that the owner cancelled. */
  readonly cancelledByHand = new Set<string>();
  /** True from an entry that reached the venue unspoiled until the next request. */
  awaitsStop = false;
  /** True from a restore until the bot next sends a stop. */
  justRestored = false;
  /** A violation seen inside a request, where throwing would only fail that request. */
  #found: unknown;
  #unprotected: { at: number; ms: number } | null = null;
  #trade: { firstFill: string; best: number; gaveBack: boolean; stopId?: string | undefined; lostId?: string } | null =
    null;
  #round = { startMs: 0, wasCovered: true, sentProtection: false };
  readonly #rig: Rig;
  /** The bot's open trade, and when its last one ended, by the venue's records. */
  #open: OpenTrade | null = null;
  #lastExitMs: number | undefined;
  #lastEntryId = '';
  readonly #strategy: Strategy;

  constructor(rig: Rig, strategy: Strategy) {
    this.#strategy = strategy;
    this.#rig = rig;
  }

  startRound(): void {
    this.disturbed = false;
    this.writesDisturbed = false;
    this.#round = { startMs: this.#rig.timeMs, wasCovered: this.isCovered(), sentProtection: false };
    if (this.refusesStops) this.disturb();
  }

  disturb({ readOnly = false } = {}): void {
    this.disturbed = true;
    this.writesDisturbed ||= !readOnly;
    this.exitExcused = true;
  }

  /** Called when a rate limit stops a call of this broker method. */
  heldBack(method: string): void {
    if (this.awaitsStop) this.#found ??= new Violation('late stop', 'an entry went out under a known rate limit');
    this.disturb({ readOnly: !/^(send|placeStop|amendStop|cancelStop)$/.test(method) });
  }

  /** Called as each request reaches the venue, before any fault. */
  request(request: VenueRequest): void {
    try {
      this.#request(request, this.observe());
    } catch (error) {
      this.#found ??= error;
    }
  }

  #request(request: VenueRequest, { bot }: PositionSplit): void {
    const { venue, config } = this.#rig;
    const id = clientIdOf(request);
    const accepted = this.awaitsStop && venue.orders('BTC').some(({ clientId }) => clientId === this.#lastEntryId);
    ensure(!accepted || isStop(request), 'late stop', `${request.path} came between an entry and its stop`);
    this.awaitsStop = false;
    if (isStop(request)) this.justRestored = false;
    this.#round.sentProtection ||= request.method === 'POST';
    if (!isOrder(request)) return;
    if (/ex\d+$/.test(id)) {
      // If the venue will neither take a second stop nor cancel the first, an add cannot be covered.
      const uncoverable = this.refusesSecondStop && this.deniesCancels && !this.isCovered();
      const needed = this.exitExcused || this.disturbed || uncoverable || this.#trade?.gaveBack || this.#exitDue();
      ensure(Boolean(needed), 'needless exit', `${id} had no signal, crossed stop or refusal behind it`);
    }
    if (!isEntry(id)) return;
    this.#lastEntryId = id;
    const side = /^buy$/i.test(String(request.params.side)) ? 'long' : 'short';
    // An add may meet a position that has just closed, and no cooldown applies to it.
    const opening = !this.#rig.daemon?.loop.store.account.position;
    const rule = this.#strategy.forbidsEntry(side, this.#rig.timeMs, opening ? this.#lastExitMs : undefined);
    ensure(rule === null, 'strategy', `${rule} forbids ${id}`);
    ensure(!this.paused, 'entry in a pause', id);
    ensure(venue.leverage() === config.limits.leverage, 'leverage', `${id} went out at ${venue.leverage()}x`);
    const strays = botStops(venue).length - Number(bot !== 0);
    ensure(!this.deniesCancels || strays <= 0, 'stop left behind', `${id} went out over ${strays} stray stops`);
  }

  /** Follows the trade, its stop and the time without one. It is called at every request, price move and step. */
  observe(): PositionSplit {
    const { venue, timeMs, running } = this.#rig;
    let firstFill = '';
    let open = { sign: 0, openedMs: 0, entryPrice: 0 };
    let lastFillMs: number | undefined;
    const split = splitOn(venue, (fill, before) => {
      const held = Math.abs(before.bot);
      if (held === 0) {
        firstFill = fill.orderId;
        open = { sign: Math.sign(signed(fill)), openedMs: fill.timeMs, entryPrice: fill.price };
      } else lastFillMs = fill.timeMs;
      if (isEntry(fill.clientId))
        open.entryPrice += ((fill.price - open.entryPrice) * fill.quantity) / (held + fill.quantity);
    });
    this.#open = split.bot === 0 ? null : open;
    this.#lastExitMs = split.bot === 0 ? lastFillMs : undefined;
    const price = venue.price();
    if (split.bot === 0) this.#trade = null;
    else {
      if (this.#trade?.firstFill !== firstFill) this.#trade = { firstFill, best: price, gaveBack: false };
      const fall = Math.sign(split.bot) * (1 - price / this.#trade.best);
      if (fall < 0) this.#trade.best = price;
      this.#trade.gaveBack ||= fall >= GIVEBACK;
    }

    this.#checkNotLoosened(split);

    if (this.#unprotected && running) {
      const ms = this.#unprotected.ms + Math.max(0, timeMs - Math.max(this.#unprotected.at, this.heldUntilMs));
      this.longestUnprotectedMs = Math.max(this.longestUnprotectedMs, ms);
      this.#unprotected = { at: timeMs, ms };
    }
    if (!running || this.refusesStops || isCovered(venue, split)) this.#unprotected = null;
    else this.#unprotected ??= { at: timeMs, ms: 0 };
    return split;
  }

  isCovered(): boolean {
    return isCovered(this.#rig.venue, splitOn(this.#rig.venue));
  }

  /** Checks the invariants that hold after every step. */
  check(): PositionSplit {
    this.observe();
    if (this.#found) throw this.#found;
    return checkFills(this.#rig, this.causes);
  }

  /** Checks the stop after a guard round. Returns whether the round was undisturbed, and so was checked in full. */
  checkRound(): boolean {
    const split = this.check();
    const { timeMs, daemon } = this.#rig;
    if (!daemon) return false;
    const { loop } = daemon;
    if (this.lateWrites.some((at) => at > this.#round.startMs && at <= timeMs)) this.disturb();
    if (this.disturbed) {
      this.#checkDisturbedRound(loop);
      return false;
    }
    this.priceSpoiled = false;
    // An entry of unknown outcome keeps its stop for as long as it could still arrive.
    const entryMayArrive = loop.store.account.orders.some(
      ({ role, status, sentAt }) =>
        role === 'entry' && status === 'unknown' && this.#round.startMs - sentAt < loop.parts.broker.doubtMs,
    );
    checkStops(this.#rig, split, this.deniesCancels, entryMayArrive);
    this.#checkBlockedExit(loop, split);
    if (!loop.engine.settled()) return true;
    ensure(!this.#exitDue(), 'strategy', `${this.#exitDue()} did not close the position`);
    this.exitExcused = false;
    this.stopExcused = false;
    if (!loop.store.failing) this.#checkStatus(split);
    return true;
  }

  /** Checks that a process which ends on SIGTERM leaves either a stop or an alert. */
  checkShutdown(saidSafe: boolean): void {
    const honest = !saidSafe || this.stopExcused || this.isCovered();
    if (!honest)
      this.#found ??= new Violation('silent shutdown', 'the process ended without a stop and without an alert');
  }

  /** Failed reads must neither cost a position its stop, nor keep the bot from placing one that it knows is missing. */
  #checkDisturbedRound({ engine }: Loop): void {
    if (this.writesDisturbed || this.isCovered()) return;
    ensure(!this.#round.wasCovered, 'no stop', 'the stop was lost in a round in which only reads failed');
    const missing = engine.exposed() && !this.stopExcused;
    ensure(!missing || this.#round.sentProtection, 'no stop', 'the bot sent neither a stop nor an exit');
  }

  #checkBlockedExit({ store, parts }: Loop, { bot, owner }: PositionSplit): void {
    const limit = this.#rig.venue.openOrders('BTC').find(({ origin }) => origin === 'hand');
    if (!limit || bot === 0 || owner !== 0 || !store.account.exitWanted || !this.#round.sentProtection) return;
    const named = parts.alerts.active().exit_blocked?.includes(limit.id) ?? false;
    ensure(named, 'silent block', `no alert names order ${limit.id}, which blocks the exit`);
  }

  /** Checks that the bot has not replaced its stop with a looser one. */
  #checkNotLoosened({ bot }: PositionSplit): void {
    const trade = this.#trade;
    const stop = this.#tightest(bot);
    if (!trade) return;
    // A level that no longer rests on the venue was lost with the journal that held it.
    if (this.justRestored && !stop) trade.stopId = undefined;
    const before = this.#rig.venue.stops('BTC').find(({ id }) => id === trade.stopId);
    // No venue accepts a stop at a level that the price has passed.
    if (before && Math.sign(bot) * (this.#rig.venue.price() - before.triggerPrice) <= 0) {
      Object.assign(trade, { stopId: undefined, lostId: before.id });
      return;
    }
    // The bot may be cancelling its older stops just as the venue fires the newest one and fails to fill it.
    if (!stop || stop.id < (trade.lostId ?? '')) return;
    trade.stopId = stop.id;
    if (before?.status !== 'canceled' || this.cancelledByHand.has(before.id)) return;
    if (Math.sign(bot) * (stop.triggerPrice - before.triggerPrice) >= 0) return;
    this.#found ??= new Violation('loosened stop', `it went from ${before.triggerPrice} to ${stop.triggerPrice}`);
  }

  #checkStatus({ bot, cash, shared }: PositionSplit): void {
    const { venue, journal, config, timeMs, daemon } = this.#rig;
    const status = daemon && statusOf(journal, daemon.loop.parts.setup, timeMs);
    const level = this.#tightest(bot)?.triggerPrice;
    const wanted = daemon?.loop.store.account.position?.stopPrice;
    if (level !== undefined && wanted !== undefined) {
      ensure(
        status?.position?.stop_price === level,
        'stop level',
        `${level} rests, not ${status?.position?.stop_price}`,
      );
      const trails = this.deniesCancels || Math.sign(bot) * (level - wanted) > -0.01;
      ensure(trails, 'stop level', `${level} rests where ${wanted} is due`);
    }

    const { wallet, netPnl } = venue.account();
    if (!status || bot !== 0 || shared || this.fundsChanged || timeMs - this.#lastFillMs() > MINUTE_MS) return;
    const lossPct = (Math.max(0, -cash) / Math.min(config.limits.capital ?? 0, wallet - netPnl)) * 100;
    const counted = status.daily_loss_pct >= lossPct * 0.8 - 0.05;
    ensure(counted, 'breaker', `a loss of ${lossPct}% is counted as ${status.daily_loss_pct}%`);
  }

  #exitDue(): string | null {
    return this.#open && this.#strategy.demandsExit(this.#open, this.#rig.timeMs, this.#rig.venue.price());
  }

  #lastFillMs(): number {
    return this.#rig.venue.fills('BTC').at(-1)?.timeMs ?? 0;
  }

  #tightest(size: number) {
    const stops = botStops(this.#rig.venue).filter(({ side }) => side === (size > 0 ? 'sell' : 'buy'));
    return size === 0 ? undefined : stops.sort((a, b) => Math.sign(size) * (b.triggerPrice - a.triggerPrice))[0];
  }
}
