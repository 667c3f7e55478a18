import { ACCOUNT } from '../../src/domain/account.ts';
import { VenueError } from '../../src/domain/broker.ts';
import type { DecisionInput, Signal } from '../../src/domain/signal.ts';
import { MINUTE_MS, SECOND_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { carryOutFlatten } from '../../src/loop/flatten.ts';
import { recordBalance } from '../../src/loop/recorder.ts';
import type { Fault, VenueRequest } from '../venue/index.ts';
import { Audit, clientIdOf, isOrder } from './audit.ts';
import { blockingLimit, movePrice, OUTSIDE_EVENTS, ownTrade, wireFault } from './injector.ts';
import { botStops, checkEnd, checkRetryAfter, type EntryCause, ensure, Violation } from './invariants.ts';
import { Operator } from './operator.ts';
import { isEntry, splitOn } from './position-split.ts';
import { Random } from './random.ts';
import { watchingLimits } from './rate-limits.ts';
import { Rig, ROUND_MS, signalFor } from './rig.ts';
import { type Safeguard, WITHOUT } from './safeguards.ts';
import { Strategy } from './strategy.ts';

const CANDLES = 5;
const ROUNDS_IN_A_CANDLE = MINUTE_MS / ROUND_MS;
const MAX_CLOSING_ROUNDS = 8;
const CLOSING_ROUND_MS = 45 * SECOND_MS;

export interface RunOptions {
  without?: Safeguard | undefined;
  trace?: ((line: string) => void) | undefined;
}

export const emptyTally = () => ({
  requests: 0,
  faults: 0,
  kills: 0,
  byHand: 0,
  trades: 0,
  shared: 0,
  byOperator: 0,
  shutdowns: 0,
  rounds: 0,
  undisturbedRounds: 0,
  longestUnprotectedMs: 0,
  longestSeed: 0,
});
export type Tally = ReturnType<typeof emptyTally>;

export const venueOf = (seed: number) => (seed % 2 === 0 ? 'okx' : 'binance');

/**
 * Plays one seed as a series of cycles and guard rounds. In a faulty step any request or write may fail, and the market
 * moves between requests. In a calm step the venue answers everything at once.
 */
export class Run {
  readonly #random: Random;
  readonly #rig: Rig;
  readonly #audit: Audit;
  readonly #operator: Operator;
  /** How often each kind of fault happens in this run's faulty steps. */
  readonly #rates: { read: number; write: number; kill: number; sigterm: number; ownTrade: number };
  #signal: Pick<EntryCause, 'candleMs' | 'action'> = { candleMs: 0, action: 'hold' };
  #faulty = false;
  /** A failed read before an order only blocks it, so most cycles defer their faults until the first write. */
  #faultsDeferred = false;
  /** Set from a SIGTERM until the process has ended. */
  #windingDown: Promise<void> | null = null;
  readonly #seed: number;
  readonly #tally: Tally;
  readonly #options: RunOptions;

  constructor(seed: number, tally: Tally, options: RunOptions) {
    this.#seed = seed;
    this.#tally = tally;
    this.#options = options;
    const random = new Random(seed);
    this.#random = random;
    this.#rates = {
      read: random.pick([0.02, 0.05, 0.1, 0.3]),
      write: random.pick([0.2, 0.5, 0.8]),
      kill: random.pick([0, 0.02, 0.08]),
      sigterm: random.pick([0, 0.05, 0.2]),
      ownTrade: random.pick([0, 0, 0, 0.5]),
    };
    const rejectSecondStop = random.chance(0.15);
    const strategy = new Strategy(random);
    this.#rig = new Rig({
      exchange: venueOf(seed),
      venue: {
        logRequests: options.trace !== undefined,
        balance: random.pick([10_000, 10_000, 3000]),
        rejectSecondStop,
        limitsBlockCloses: true,
        slippagePct: random.pick([0, 0.05]),
        fillRows: random.integer(1, 2),
        fundingRate: random.pick([0.001, -0.001]),
      },
      playbook: strategy.playbook,
      limits: {
        ...strategy.limits,
        max_single_pos_pct: random.pick([15, 20, 35]),
        max_total_add_count: random.integer(1, 2),
      },
      changes: [
        { broker: (real) => watchingLimits(real, (method) => this.#audit.heldBack(method)) },
        options.without ? WITHOUT[options.without] : {},
      ],
      onLog: options.trace && ((line) => this.#trace(`  log: ${JSON.parse(line).msg}`)),
    });
    this.#audit = new Audit(this.#rig, strategy);
    this.#audit.refusesSecondStop = rejectSecondStop;
    this.#operator = new Operator(this.#rig, random, this.#audit);
    this.#rig.venue.setFault((request) => this.#intercept(request));
    this.#rig.analyst = (input) => this.#decide(input);
    this.#rig.shouldKill = (moment, target) => this.#kills(moment, target);
  }

  /** Throws `Violation` if an invariant breaks. */
  async play(): Promise<void> {
    try {
      await this.#rig.start();
      await this.#rig.guard();
      await this.#rig.run((daemon) => recordBalance(daemon.loop));
      await this.#rig.guard(0);
      this.#operator.backUp();
      for (let candle = 0; candle < CANDLES; candle++) {
        await this.#step('cycle');
        for (let rounds = this.#random.integer(1, 3); rounds > 0; rounds--) await this.#step('guard');
      }
      await this.#close();
    } finally {
      const { longestUnprotectedMs } = this.#audit;
      if (longestUnprotectedMs > this.#tally.longestUnprotectedMs)
        Object.assign(this.#tally, { longestUnprotectedMs, longestSeed: this.#seed });
      this.#rig.journal.close();
    }
  }

  /** A run skips quiet guard rounds to save time, but plays every round while the position has no stop. */
  async #guardWhileUnprotected(): Promise<void> {
    for (let left = ROUNDS_IN_A_CANDLE; left > 0 && this.#rig.running && !this.#audit.isCovered(); left--)
      await this.#guard(ROUND_MS);
  }

  async #step(job: 'cycle' | 'guard'): Promise<void> {
    const [rig, random, audit] = [this.#rig, this.#random, this.#audit];
    this.#endFaults();
    const acted = await this.#operator.act();
    if (acted) this.#tally.byOperator++;
    this.#trace(acted);
    audit.observe();
    if (random.chance(0.65)) this.#moveMarket();
    if (random.chance(0.15)) this.#interfere();
    if (!rig.running && random.chance(0.3)) return this.#stayDown();

    this.#faulty = random.chance(job === 'cycle' ? 0.7 : 0.45);
    this.#faultsDeferred = job === 'cycle' && random.chance(0.75);
    const spoiled = (probability: number) => this.#faulty && random.chance(probability);
    const failTriggeredStops = spoiled(0.1);
    audit.refusesStops = spoiled(0.05);
    audit.deniesCancels = rig.config.exchange.id === 'binance' && random.chance(audit.deniesCancels ? 0.75 : 0.05);
    audit.stopExcused ||= failTriggeredStops;
    rig.venue.configure({ rejectStops: audit.refusesStops, failTriggeredStops, denyCancels: audit.deniesCancels });
    rig.diskFull = spoiled(0.05);
    const notes = [
      rig.diskFull && ', on a full disk',
      audit.refusesStops && ', stops refused',
      audit.deniesCancels && ', cancels denied',
    ];
    this.#trace(`— a ${this.#faulty ? 'faulty' : 'calm'} ${job}${notes.filter(Boolean).join('')}`);
    if (!rig.diskFull && random.chance(0.1))
      await rig.run((daemon) => daemon.recordMarket().then(() => daemon.learn()));
    if (job === 'guard') await this.#guard(ROUND_MS);
    else {
      await this.#restart();
      await this.#guardWhileUnprotected();
      if (audit.refusesStops) this.#audit.disturb();
      await rig.cycle();
    }
    await this.#endProcess();
    audit.check();
  }

  async #guard(afterMs: number): Promise<void> {
    const [rig, audit] = [this.#rig, this.#audit];
    rig.timeMs += afterMs;
    await this.#restart();
    audit.startRound();
    await rig.guard(0);
    this.#tally.rounds++;
    if (audit.checkRound()) this.#tally.undisturbedRounds++;
  }

  #endFaults(): void {
    this.#faulty = false;
    this.#rig.diskFull = false;
  }

  async #close(): Promise<void> {
    const [rig, audit] = [this.#rig, this.#audit];
    this.#endFaults();
    Object.assign(audit, { refusesStops: false, deniesCancels: false });
    rig.venue.configure({ rejectStops: false, failTriggeredStops: false, denyCancels: false });
    if (rig.journalDamaged) this.#trace(this.#operator.restore());
    this.#trace(this.#operator.cancelLimits());
    this.#trace('— the faults end, and a person flattens');
    for (let round = 0, flattenedAt = MAX_CLOSING_ROUNDS; ; round++) {
      if (round === MAX_CLOSING_ROUNDS) throw new Violation('recovery', 'the bot never settled');
      await this.#guardWhileUnprotected();
      await this.#guard(CLOSING_ROUND_MS);
      // Two rounds after the command, the ledger has been read again whether or not anything seemed to happen.
      if (round >= flattenedAt + 2 && rig.daemon?.loop.engine.settled()) break;
      if (flattenedAt > round && (await this.#flatten())) flattenedAt = round;
    }
    const split = audit.check();
    checkEnd(rig, split);
    if (!this.#operator.lostRetryAfter) checkRetryAfter(rig);
    this.#tally.trades += rig.journal.trades.totals().closed;
    this.#tally.shared += Number(split.shared);
  }

  /** Flattens as the command does, in some runs with no journal at all. Returns false if no process is running. */
  async #flatten(): Promise<boolean> {
    const rig = this.#rig;
    if (!rig.daemon) return false;
    const lost = rig.daemon.loop.engine.settled() && !this.#audit.disturbed && this.#random.chance(0.25);
    const flattener = lost ? rig.twin() : rig;
    if (lost) this.#trace('the command finds no journal');
    if (lost) await flattener.start({ exitsOnly: true });
    command(flattener.journal, 'flatten');
    let waits = 0;
    const wait = async () => {
      rig.timeMs += ROUND_MS;
      return ++waits < ROUNDS_IN_A_CANDLE;
    };
    await flattener.run(async (daemon) => {
      const left = await carryOutFlatten(daemon, wait);
      this.#trace(`flatten says: ${left?.kind ?? 'flat'}`);
      ensure(left !== null || rig.venue.positions('BTC').length === 0, 'false flat', 'a position is still open');
      ensure(!lost || splitOn(rig.venue).bot === 0, 'recovery', 'flatten needed the journal');
    });
    if (lost) flattener.journal.close();
    // The daemon does not know of that close yet, and may still send an exit that its strategy asks for.
    this.#audit.exitExcused ||= lost;
    return true;
  }

  async #restart(): Promise<void> {
    if (this.#rig.running) return;
    this.#audit.observe();
    if (this.#rig.journalDamaged) this.#trace(this.#operator.restore());
    this.#trace('a new process starts');
    this.#audit.awaitsStop = false;
    await this.#rig.start().catch((error) => {
      if (!(error instanceof VenueError)) throw error;
      // A start-up that is refused says why, and the person puts the leverage back.
      if (error.kind === 'config') this.#rig.venue.setLeverageByHand(this.#rig.config.limits.leverage);
      else if (error.kind !== 'retry') throw error;
    });
  }

  #stayDown(): void {
    this.#rig.timeMs += this.#random.pick([ROUND_MS, MINUTE_MS, 20 * MINUTE_MS]);
    this.#trace('the process is still down');
  }

  async #decide({ time, position }: DecisionInput): Promise<Signal> {
    const random = this.#random;
    const add = position?.side === 'long' ? 'add_long' : 'add_short';
    const open = random.pick(['open_long', 'open_short'] as const);
    const action = position ? random.pick([add, add, add, 'close', 'close', open] as const) : open;
    this.#signal = { candleMs: time, action };
    this.#audit.exitExcused ||= action === 'close';
    this.#trace(`the analyst says ${action}`);
    if (random.chance(0.1)) {
      this.#moveMarket();
      await this.#rig.guard();
      this.#audit.exitExcused ||= action === 'close';
    }
    return signalFor(action, random.integer(65, 100));
  }

  #intercept(request: VenueRequest): Fault | undefined {
    const [rig, random, audit] = [this.#rig, this.#random, this.#audit];
    const reading = request.method === 'GET';
    const entering = isOrder(request) && isEntry(clientIdOf(request));
    audit.request(request);
    if (entering) this.#noteEntry(clientIdOf(request));
    this.#tally.requests++;

    let fault: Fault | undefined;
    if (!reading) this.#faultsDeferred = false;
    if (this.#faulty && !this.#faultsDeferred) {
      rig.timeMs += random.integer(10, 300);
      const moves = random.chance(reading ? 0.02 : 0.1);
      const interferes = random.chance(reading ? 0.005 : 0.03);
      if (moves) this.#moveMarket();
      if (interferes) this.#interfere();
      if (random.chance(reading ? this.#rates.read : this.#rates.write)) fault = wireFault(random, request);
      if (moves || interferes || fault) audit.disturb({ readOnly: reading && !moves && !interferes });
      if (!reading && random.chance(this.#rates.sigterm)) this.#terminate();
    }
    rig.venue.forgetPartialFills();
    if (this.#faulty && isOrder(request) && random.chance(0.25)) this.#fillInPart();
    if (fault) this.#noteFault(fault);
    if (fault?.kind === 'delay' && !reading) audit.lateWrites.push(rig.timeMs + fault.ms);
    audit.awaitsStop = entering && !fault;
    if (this.#options.trace) this.#trace(`  ${describe(request)} ${fault ? JSON.stringify(fault) : ''}`);
    return fault;
  }

  #noteEntry(clientId: string): void {
    const { journal, venue, config } = this.#rig;
    const quote = journal.state.get(ACCOUNT)?.price ?? 0;
    const equity = (config.limits.capital ?? 0) + this.#audit.writtenOff + splitOn(venue).profitAt(quote);
    this.#audit.causes.set(clientId, { ...this.#signal, quote, equity });
  }

  #noteFault(fault: Fault): void {
    const audit = this.#audit;
    this.#tally.faults++;
    if (fault.kind !== 'status' || !fault.retryAfterSeconds) return;
    audit.heldUntilMs = Math.max(audit.heldUntilMs, this.#rig.timeMs + fault.retryAfterSeconds * SECOND_MS);
    this.#operator.lostRetryAfter ||= this.#rig.journalDamaged;
  }

  #moveMarket(): void {
    this.#audit.observe();
    this.#trace(movePrice(this.#rig.venue, this.#random));
    this.#audit.exitExcused = true;
    this.#audit.observe();
  }

  /** Sends SIGTERM in the middle of a request. The process ends when its step does, and may get one more try. */
  #terminate(): void {
    const { daemon } = this.#rig;
    if (!daemon || this.#windingDown) return;
    this.#trace('SIGTERM');
    this.#windingDown = daemon.windDown(async () => false);
  }

  async #endProcess(): Promise<void> {
    const windingDown = this.#windingDown;
    if (!windingDown) return;
    await this.#rig.run(async (daemon) => {
      await windingDown;
      if (this.#rig.running) this.#audit.checkShutdown(daemon.signOff());
      this.#tally.shutdowns++;
    });
    this.#windingDown = null;
    this.#rig.kill();
    this.#audit.observe();
  }

  #fillInPart(): void {
    const random = this.#random;
    const restAfterMs = random.chance(0.5) ? random.integer(1, 12 * SECOND_MS) : undefined;
    this.#audit.disturb();
    if (restAfterMs) this.#audit.lateWrites.push(this.#rig.timeMs + restAfterMs);
    this.#rig.venue.partialFillNext(random.between(0, 0.9), restAfterMs);
    this.#trace(`the next order fills in part; the rest ${restAfterMs ? `after ${restAfterMs} ms` : 'never'}`);
  }

  #interfere(): void {
    const random = this.#random;
    const { venue, config } = this.#rig;
    const audit = this.#audit;
    const [stops, { transfers }] = [botStops(venue), venue.account()];
    const events =
      config.exchange.id === 'binance' ? [...OUTSIDE_EVENTS, blockingLimit, blockingLimit] : OUTSIDE_EVENTS;
    const event = random.chance(this.#rates.ownTrade) ? ownTrade : random.pick(events);
    audit.observe();
    const description = event(venue, random, config.exchange.id);
    if (!description) return;
    this.#tally.byHand++;
    for (const { id } of stops) if (!botStops(venue).some((stop) => stop.id === id)) audit.cancelledByHand.add(id);
    audit.fundsChanged ||= venue.account().transfers !== transfers;
    Object.assign(audit, { exitExcused: true, stopExcused: true });
    audit.observe();
    this.#trace(description);
  }

  #kills(moment: 'before' | 'after', target: 'venue' | 'journal'): boolean {
    if (!this.#faulty || !this.#random.chance(this.#rates.kill)) return false;
    this.#tally.kills++;
    this.#operator.lostRetryAfter ||=
      moment === 'after' && target === 'venue' && this.#audit.heldUntilMs > this.#rig.timeMs;
    this.#trace(`killed ${moment} a write to the ${target}`);
    return true;
  }

  #trace(line: string | null): void {
    if (line) this.#options.trace?.(`${new Date(this.#rig.timeMs).toISOString().slice(11, 23)} ${line}`);
  }
}

const TRACED_PARAMS = /^(side|sz|quantity|slTriggerPx|triggerPrice|(orig|new)?client\w+id|(algo)?clordid)$/i;

function describe({ method, path, params }: VenueRequest): string {
  const values = Object.entries(params).flatMap(([name, value]) => (TRACED_PARAMS.test(name) ? [value] : []));
  return [method, path, ...new Set(values)].join(' ');
}
