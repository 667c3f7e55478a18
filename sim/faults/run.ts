import { ACCOUNT } from '../../src/domain/account.ts';
import { VenueError } from '../../src/domain/broker.ts';
import type { DecisionInput, Signal } from '../../src/domain/signal.ts';
import { MINUTE_MS, SECOND_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { carryOutFlatten } from '../../src/loop/flatten.ts';
import { recordBalance } from '../../src/loop/recorder.ts';
import type { Fault, VenueRequest } from '../venue/index.ts';
import { Audit, clientIdOf, isOrder } from './audit.ts';
import { Dice } from './dice.ts';
import { botStops, type Cause, checkEnd, checkPatience, demand, Violation } from './invariants.ts';
import { MISHAPS, movePrice, ownTrade, wireFault } from './mischief.ts';
import { Operator } from './operator.ts';
import { Rig, ROUND_MS, signalFor } from './rig.ts';
import { SABOTAGE, type Safeguard } from './sabotage.ts';
import { isEntry, sharesOn } from './shares.ts';
import { watchingLimits } from './watch.ts';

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
  calmRounds: 0,
  longestBareMs: 0,
});
export type Tally = ReturnType<typeof emptyTally>;

export const venueOf = (seed: number) => (seed % 2 === 0 ? 'okx' : 'binance');

/**
 * One seed. Each step is either stormy, when any request or write may go wrong and the world moves between requests,
 * or calm, when the venue answers everything at once. The audit checks the stop after every guard round of either kind.
 */
export class Run {
  readonly #dice: Dice;
  readonly #rig: Rig;
  readonly #audit: Audit;
  readonly #operator: Operator;
  /** How often things go wrong in this run's storms. */
  readonly #odds: { read: number; write: number; kill: number; sigterm: number; ownTrade: number };
  #signal: Pick<Cause, 'candleMs' | 'action'> = { candleMs: 0, action: 'hold' };
  #stormy = false;
  /** A fault in the reads before an order only blocks it, so most of a cycle's storms hold off until its first write. */
  #lull = false;
  /** Set from a SIGTERM until the process has ended. */
  #windingDown: Promise<void> | null = null;
  readonly #tally: Tally;
  readonly #options: RunOptions;

  constructor(seed: number, tally: Tally, options: RunOptions) {
    this.#tally = tally;
    this.#options = options;
    const dice = new Dice(seed);
    this.#dice = dice;
    this.#odds = {
      read: dice.pick([0.02, 0.05, 0.1, 0.3]),
      write: dice.pick([0.2, 0.5, 0.8]),
      kill: dice.pick([0, 0.02, 0.08]),
      sigterm: dice.pick([0, 0.05, 0.2]),
      ownTrade: dice.pick([0, 0, 0, 0.5]),
    };
    this.#rig = new Rig({
      exchange: venueOf(seed),
      venue: {
        logRequests: options.trace !== undefined,
        balance: dice.pick([10_000, 10_000, 3000]),
        rejectSecondStop: dice.chance(0.15),
        slippagePct: dice.pick([0, 0.05]),
        fillRows: dice.whole(1, 2),
        fundingRate: dice.pick([0.001, -0.001]),
      },
      limits: { max_single_pos_pct: dice.pick([15, 20, 35]), max_total_add_count: dice.whole(1, 2) },
      changes: [
        { broker: (real) => watchingLimits(real, () => this.#heldBack()) },
        options.without ? SABOTAGE[options.without] : {},
      ],
      onLog: options.trace && ((line) => this.#tell(`  log: ${JSON.parse(line).msg}`)),
    });
    this.#audit = new Audit(this.#rig);
    this.#operator = new Operator(this.#rig, dice, this.#audit);
    this.#rig.venue.setFault((request) => this.#intercept(request));
    this.#rig.analyst = (input) => this.#decide(input);
    this.#rig.reaper = (moment, target) => this.#kills(moment, target);
  }

  /** Throws `Violation`. */
  async play(): Promise<void> {
    try {
      await this.#rig.start();
      await this.#rig.guard();
      await this.#rig.run((daemon) => recordBalance(daemon.loop));
      await this.#rig.guard(0);
      this.#operator.backUp();
      for (let candle = 0; candle < CANDLES; candle++) {
        await this.#step('cycle');
        for (let rounds = this.#dice.whole(1, 3); rounds > 0; rounds--) await this.#step('guard');
      }
      await this.#close();
    } finally {
      this.#tally.longestBareMs = Math.max(this.#tally.longestBareMs, this.#audit.longestBareMs);
      this.#rig.journal.close();
    }
  }

  /** A run skips the rounds in which nothing happens. It must not skip one while the position has no stop. */
  async #guardWhileBare(): Promise<void> {
    for (let left = ROUNDS_IN_A_CANDLE; left > 0 && this.#rig.running && !this.#audit.isCovered(); left--)
      await this.#guard(ROUND_MS);
  }

  async #step(job: 'cycle' | 'guard'): Promise<void> {
    const [rig, dice, audit] = [this.#rig, this.#dice, this.#audit];
    this.#calmDown();
    const acted = await this.#operator.act();
    if (acted) this.#tally.byOperator++;
    this.#tell(acted);
    if (dice.chance(0.65)) this.#movePrice();
    if (dice.chance(0.15)) this.#meddle();
    if (!rig.running && dice.chance(0.3)) return this.#stayDown();

    this.#stormy = dice.chance(job === 'cycle' ? 0.7 : 0.45);
    this.#lull = job === 'cycle' && dice.chance(0.75);
    const spoiled = (probability: number) => this.#stormy && dice.chance(probability);
    const failTriggeredStops = spoiled(0.1);
    audit.refusesStops = spoiled(0.05);
    audit.deniesCancels = rig.config.exchange.id === 'binance' && dice.chance(audit.deniesCancels ? 0.75 : 0.05);
    audit.stopExcused ||= failTriggeredStops;
    rig.venue.configure({ rejectStops: audit.refusesStops, failTriggeredStops, denyCancels: audit.deniesCancels });
    rig.diskFull = spoiled(0.05);
    const notes = [
      rig.diskFull && ', on a full disk',
      audit.refusesStops && ', stops refused',
      audit.deniesCancels && ', cancels denied',
    ];
    this.#tell(`— a ${this.#stormy ? 'stormy' : 'calm'} ${job}${notes.filter(Boolean).join('')}`);
    if (!rig.diskFull && dice.chance(0.1)) await rig.run((daemon) => daemon.chronicle().then(() => daemon.learn()));
    if (job === 'guard') await this.#guard(ROUND_MS);
    else {
      await this.#revive();
      await this.#guardWhileBare();
      if (audit.refusesStops) this.#disturb();
      await rig.cycle();
    }
    await this.#endProcess();
    audit.check();
  }

  async #guard(afterMs: number): Promise<void> {
    const [rig, audit] = [this.#rig, this.#audit];
    rig.timeMs += afterMs;
    await this.#revive();
    audit.disturbed = false;
    if (audit.refusesStops) this.#disturb();
    await rig.guard(0);
    this.#tally.rounds++;
    if (audit.checkRound()) this.#tally.calmRounds++;
  }

  #calmDown(): void {
    this.#stormy = false;
    this.#rig.diskFull = false;
  }

  async #close(): Promise<void> {
    const [rig, audit] = [this.#rig, this.#audit];
    this.#calmDown();
    Object.assign(audit, { refusesStops: false, deniesCancels: false });
    rig.venue.configure({ rejectStops: false, failTriggeredStops: false, denyCancels: false });
    if (rig.journalDamaged) this.#tell(this.#operator.restore());
    this.#tell('— the faults end, and a person flattens');
    for (let round = 0, flattenedAt = MAX_CLOSING_ROUNDS; ; round++) {
      if (round === MAX_CLOSING_ROUNDS) throw new Violation('recovery', 'the desk never settled');
      await this.#guardWhileBare();
      await this.#guard(CLOSING_ROUND_MS);
      // Two rounds after the command, the ledger has been read again whether or not anything seemed to happen.
      if (round >= flattenedAt + 2 && rig.daemon?.loop.engine.settled()) break;
      if (flattenedAt > round && (await this.#flatten())) flattenedAt = round;
    }
    const shares = audit.check();
    checkEnd(rig, shares);
    if (!this.#operator.forgot) checkPatience(rig);
    this.#tally.trades += rig.journal.trades.totals().closed;
    this.#tally.shared += Number(shares.shared);
  }

  /** Flattens as the command does, in some runs with no journal at all. Returns false if no process is running. */
  async #flatten(): Promise<boolean> {
    const rig = this.#rig;
    if (!rig.daemon) return false;
    const lost = rig.daemon.loop.engine.settled() && !this.#audit.disturbed && this.#dice.chance(0.25);
    const flattener = lost ? rig.twin() : rig;
    if (lost) this.#tell('the command finds no journal');
    if (lost) await flattener.start({ exitsOnly: true });
    command(flattener.journal, 'flatten');
    let waits = 0;
    const wait = async () => {
      rig.timeMs += ROUND_MS;
      return ++waits < ROUNDS_IN_A_CANDLE;
    };
    await flattener.run(async (daemon) => {
      const left = await carryOutFlatten(daemon, wait);
      this.#tell(`flatten says: ${left ?? 'flat'}`);
      demand(left !== null || rig.venue.positions('BTC').length === 0, 'false flat', 'a position is still open');
      demand(!lost || sharesOn(rig.venue).bot === 0, 'recovery', 'flatten needed the journal');
    });
    if (lost) flattener.journal.close();
    return true;
  }

  async #revive(): Promise<void> {
    if (this.#rig.running) return;
    if (this.#rig.journalDamaged) this.#tell(this.#operator.restore());
    this.#tell('a new process starts');
    this.#audit.awaitsStop = false;
    await this.#rig.start().catch((error) => {
      if (!(error instanceof VenueError)) throw error;
      // A start-up that is refused says why, and the person puts the leverage back.
      if (error.kind === 'config') this.#rig.venue.setLeverageByHand(this.#rig.config.limits.leverage);
      else if (error.kind !== 'retry') throw error;
    });
  }

  #stayDown(): void {
    this.#rig.timeMs += this.#dice.pick([ROUND_MS, MINUTE_MS, 20 * MINUTE_MS]);
    this.#tell('the process is still down');
  }

  async #decide({ time, position }: DecisionInput): Promise<Signal> {
    const dice = this.#dice;
    const add = position?.side === 'long' ? 'add_long' : 'add_short';
    const open = dice.pick(['open_long', 'open_short'] as const);
    const action = position ? dice.pick([add, add, add, 'close', 'close', open] as const) : open;
    this.#signal = { candleMs: time, action };
    this.#audit.exitExcused ||= action === 'close';
    this.#tell(`the analyst says ${action}`);
    if (dice.chance(0.1)) {
      this.#movePrice();
      await this.#rig.guard();
      this.#audit.exitExcused ||= action === 'close';
    }
    return signalFor(action, dice.whole(65, 100));
  }

  #intercept(request: VenueRequest): Fault | undefined {
    const [rig, dice, audit] = [this.#rig, this.#dice, this.#audit];
    const reading = request.method === 'GET';
    const entering = isOrder(request) && isEntry(clientIdOf(request));
    audit.request(request);
    if (entering) this.#noteEntry(clientIdOf(request));
    this.#tally.requests++;

    let fault: Fault | undefined;
    if (!reading) this.#lull = false;
    if (this.#stormy && !this.#lull) {
      rig.timeMs += dice.whole(10, 300);
      const moves = dice.chance(reading ? 0.02 : 0.1);
      const meddles = dice.chance(reading ? 0.005 : 0.03);
      if (moves) this.#movePrice();
      if (meddles) this.#meddle();
      if (dice.chance(reading ? this.#odds.read : this.#odds.write)) fault = wireFault(dice, request);
      if (moves || meddles || fault) this.#disturb();
      if (!reading && dice.chance(this.#odds.sigterm)) this.#terminate();
    }
    rig.venue.forgetPartialFills();
    if (this.#stormy && isOrder(request) && dice.chance(0.25)) this.#fillInPart();
    if (fault) this.#noteFault(fault);
    audit.awaitsStop = entering && !fault;
    if (this.#options.trace) this.#tell(`  ${describe(request)} ${fault ? JSON.stringify(fault) : ''}`);
    return fault;
  }

  #noteEntry(clientId: string): void {
    const { journal, venue, config } = this.#rig;
    const quote = journal.state.get(ACCOUNT)?.price ?? 0;
    const equity = (config.limits.capital ?? 0) + this.#audit.writtenOff + sharesOn(venue).profitAt(quote);
    this.#audit.causes.set(clientId, { ...this.#signal, quote, equity });
  }

  #noteFault(fault: Fault): void {
    const audit = this.#audit;
    this.#tally.faults++;
    if (fault.kind !== 'status' || !fault.retryAfterSeconds) return;
    audit.heldUntilMs = Math.max(audit.heldUntilMs, this.#rig.timeMs + fault.retryAfterSeconds * SECOND_MS);
    this.#operator.forgot ||= this.#rig.journalDamaged;
  }

  #disturb(): void {
    Object.assign(this.#audit, { disturbed: true, exitExcused: true });
  }

  /** One of the desk's requests waits out a rate limit, and so never reaches the venue. */
  #heldBack(): void {
    this.#disturb();
    this.#audit.awaitsStop = false;
  }

  #movePrice(): void {
    this.#audit.observe();
    this.#tell(movePrice(this.#rig.venue, this.#dice));
    this.#audit.exitExcused = true;
    this.#audit.observe();
  }

  /** Sends SIGTERM in the middle of a request. The process ends when its step does, and may get one more try. */
  #terminate(): void {
    const { daemon } = this.#rig;
    if (!daemon || this.#windingDown) return;
    this.#tell('SIGTERM');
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
    const dice = this.#dice;
    const restAfterMs = dice.chance(0.5) ? dice.whole(1, 12 * SECOND_MS) : undefined;
    this.#disturb();
    this.#rig.venue.partialFillNext(dice.between(0, 0.9), restAfterMs);
    this.#tell(`the next order fills in part; the rest ${restAfterMs ? `after ${restAfterMs} ms` : 'never'}`);
  }

  #meddle(): void {
    const dice = this.#dice;
    const { venue, config } = this.#rig;
    const audit = this.#audit;
    const [stops, { transfers }] = [botStops(venue), venue.account()];
    const told = (dice.chance(this.#odds.ownTrade) ? ownTrade : dice.pick(MISHAPS))(venue, dice, config.exchange.id);
    if (!told) return;
    this.#tally.byHand++;
    for (const { id } of stops) if (!botStops(venue).some((stop) => stop.id === id)) audit.cancelledByHand.add(id);
    audit.fundsChanged ||= venue.account().transfers !== transfers;
    Object.assign(audit, { exitExcused: true, stopExcused: true });
    audit.observe();
    this.#tell(told);
  }

  #kills(moment: 'before' | 'after', target: 'venue' | 'journal'): boolean {
    if (!this.#stormy || !this.#dice.chance(this.#odds.kill)) return false;
    this.#tally.kills++;
    this.#operator.forgot ||= moment === 'after' && target === 'venue' && this.#audit.heldUntilMs > this.#rig.timeMs;
    this.#tell(`killed ${moment} a write to the ${target}`);
    return true;
  }

  #tell(line: string | null): void {
    if (line) this.#options.trace?.(`${new Date(this.#rig.timeMs).toISOString().slice(11, 23)} ${line}`);
  }
}

const TELLING_PARAMS = /^(side|sz|quantity|slTriggerPx|triggerPrice|(orig|new)?client\w+id|(algo)?clordid)$/i;

function describe({ method, path, params }: VenueRequest): string {
  const values = Object.entries(params).flatMap(([name, value]) => (TELLING_PARAMS.test(name) ? [value] : []));
  return [method, path, ...new Set(values)].join(' ');
}
