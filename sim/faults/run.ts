import type { DecisionInput, Signal } from '../../src/decide/signal.ts';
import { ACCOUNT } from '../../src/execute/account.ts';
import { VenueError } from '../../src/execute/broker.ts';
import { MINUTE_MS, SECOND_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import type { Fault, VenueRequest } from '../venue/index.ts';
import { Dice } from './dice.ts';
import { type Cause, checkEnd, checkFills, checkPatience, checkStops, Violation } from './invariants.ts';
import { MISHAPS, movePrice, ownTrade, wireFault } from './mischief.ts';
import { Rig, ROUND_MS, signalFor } from './rig.ts';
import { SABOTAGE, type Safeguard } from './sabotage.ts';
import { isEntry, sharesOn } from './shares.ts';
import { watchingLimits } from './watch.ts';

const CANDLES = 5;
const MAX_CLOSING_ROUNDS = 8;
const CLOSING_ROUND_MS = 45 * SECOND_MS;

export interface RunOptions {
  without?: Safeguard | undefined;
  trace?: ((line: string) => void) | undefined;
}

export const emptyTally = () => ({ requests: 0, faults: 0, kills: 0, byHand: 0, trades: 0, shared: 0, calmRounds: 0 });
export type Tally = ReturnType<typeof emptyTally>;

export const venueOf = (seed: number) => (seed % 2 === 0 ? 'okx' : 'binance');

/**
 * One seed. Each step is either stormy, when any request or write may go wrong and the world moves between requests,
 * or calm, when the venue answers everything at once. Stops are checked after every calm guard round.
 */
export class Run {
  readonly #dice: Dice;
  readonly #rig: Rig;
  readonly #causes = new Map<string, Cause>();
  /** How often things go wrong in this run's storms. */
  readonly #odds: { read: number; write: number; kill: number; ownTrade: number };
  #signal: Pick<Cause, 'candleMs' | 'action'> = { candleMs: 0, action: 'hold' };
  #stormy = false;
  /** A fault in the reads before an order only blocks it, so most of a cycle's storms hold off until its first write. */
  #lull = false;
  /** Set when one of the desk's requests waits out a rate limit, and so goes unanswered. */
  #heldBack = false;
  #killed = false;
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
      ownTrade: dice.pick([0, 0, 0, 0.5]),
    };
    this.#rig = new Rig({
      exchange: venueOf(seed),
      venue: {
        logRequests: options.trace !== undefined,
        slippagePct: dice.pick([0, 0.05]),
        fillRows: dice.whole(1, 2),
        fundingRate: dice.pick([0.001, -0.001]),
      },
      limits: { max_single_pos_pct: dice.pick([15, 20, 35]), max_total_add_count: dice.whole(1, 2) },
      changes: [
        {
          broker: (real) => {
            const broker = watchingLimits(real, () => {
              this.#heldBack = true;
            });
            return broker;
          },
        },
        ...(options.without ? [SABOTAGE[options.without]] : []),
      ],
      onLog: options.trace && ((line) => this.#tell(`  log: ${JSON.parse(line).msg}`)),
    });
    this.#rig.venue.setFault((request) => this.#intercept(request));
    this.#rig.analyst = (input) => this.#decide(input);
    this.#rig.reaper = (moment, target) => this.#kills(`${moment} a write to the ${target}`);
  }

  /** Throws `Violation`. */
  async play(): Promise<void> {
    try {
      await this.#rig.start();
      await this.#rig.guard();
      for (let candle = 0; candle < CANDLES; candle++) {
        await this.#step('cycle');
        for (let rounds = this.#dice.whole(1, 3); rounds > 0; rounds--) await this.#step('guard');
      }
      await this.#close();
    } finally {
      this.#rig.journal.close();
    }
  }

  async #step(job: 'cycle' | 'guard'): Promise<void> {
    const [rig, dice] = [this.#rig, this.#dice];
    if (dice.chance(0.7)) this.#tell(movePrice(rig.venue, dice));
    if (dice.chance(0.15)) this.#meddle();
    if (!rig.running && dice.chance(0.3)) return this.#stayDown();

    this.#stormy = dice.chance(job === 'cycle' ? 0.7 : 0.45);
    this.#lull = job === 'cycle' && dice.chance(0.75);
    const spoiled = (probability: number) => this.#stormy && dice.chance(probability);
    rig.venue.configure({ rejectStops: spoiled(0.05), failTriggeredStops: spoiled(0.1) });
    rig.diskFull = spoiled(0.05);
    this.#tell(`— a ${this.#stormy ? 'stormy' : 'calm'} ${job}${rig.diskFull ? ', on a full disk' : ''}`);
    if (!rig.diskFull && dice.chance(0.1)) await rig.run((daemon) => daemon.chronicle().then(() => daemon.learn()));
    if (job === 'guard') return this.#guard(ROUND_MS);
    await this.#revive();
    await rig.cycle();
    checkFills(rig, this.#causes);
  }

  async #guard(afterMs: number): Promise<void> {
    const rig = this.#rig;
    rig.timeMs += afterMs;
    await this.#revive();
    this.#heldBack = false;
    await rig.guard(0);
    const shares = checkFills(rig, this.#causes);
    if (this.#stormy || this.#heldBack || !rig.running) return;
    this.#tally.calmRounds++;
    checkStops(rig, shares);
  }

  async #close(): Promise<void> {
    const rig = this.#rig;
    this.#stormy = false;
    rig.diskFull = false;
    rig.venue.configure({ rejectStops: false, failTriggeredStops: false });
    this.#tell('— the faults end, and a person flattens');
    for (let round = 0, settled = false; !settled; round++) {
      if (round === MAX_CLOSING_ROUNDS) throw new Violation('recovery', 'the desk never settled');
      await this.#guard(CLOSING_ROUND_MS);
      await rig.run(async ({ loop }) => {
        const { obeyed } = loop.books.account;
        // Two rounds after the command, the ledger has been read again whether or not anything seemed to happen.
        settled = obeyed.paused && round >= 2 && loop.desk.settled();
        if (!obeyed.paused) command(rig.journal, 'flatten');
      });
    }
    const shares = checkFills(rig, this.#causes);
    checkEnd(rig, shares);
    if (!this.#killed) checkPatience(rig);
    this.#tally.trades += rig.journal.trades.totals().closed;
    this.#tally.shared += Number(shares.shared);
  }

  async #revive(): Promise<void> {
    if (this.#rig.running) return;
    this.#tell('a new process starts');
    await this.#rig.start().catch((error) => {
      if (!(error instanceof VenueError && error.kind === 'retry')) throw error;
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
    this.#tell(`the analyst says ${action}`);
    if (dice.chance(0.1)) {
      this.#tell(movePrice(this.#rig.venue, dice));
      await this.#rig.guard();
    }
    return signalFor(action, dice.whole(65, 100));
  }

  #intercept(request: VenueRequest): Fault | undefined {
    const [rig, dice] = [this.#rig, this.#dice];
    const { method, path, params } = request;
    const id = String(params.clOrdId ?? params.newClientOrderId ?? '');
    const ordering = method === 'POST' && path.endsWith('/order');
    if (ordering && isEntry(id)) this.#noteEntry(id);
    this.#tally.requests++;

    let fault: Fault | undefined;
    if (method !== 'GET') this.#lull = false;
    if (this.#stormy && !this.#lull) {
      rig.timeMs += dice.whole(10, 300);
      if (dice.chance(method === 'GET' ? 0.02 : 0.1)) this.#tell(movePrice(rig.venue, dice));
      if (dice.chance(method === 'GET' ? 0.005 : 0.03)) this.#meddle();
      if (dice.chance(method === 'GET' ? this.#odds.read : this.#odds.write)) fault = wireFault(dice, request);
    }
    rig.venue.forgetPartialFills();
    if (this.#stormy && ordering && dice.chance(0.25)) this.#fillInPart();
    if (fault) this.#tally.faults++;
    if (this.#options.trace) this.#tell(`  ${describe(request)} ${fault ? JSON.stringify(fault) : ''}`);
    return fault;
  }

  #noteEntry(clientId: string): void {
    const quote = this.#rig.journal.state.get(ACCOUNT)?.price ?? 0;
    this.#causes.set(clientId, { ...this.#signal, quote, profit: sharesOn(this.#rig.venue).profitAt(quote) });
  }

  #fillInPart(): void {
    const dice = this.#dice;
    const restAfterMs = dice.chance(0.5) ? dice.whole(1, 12 * SECOND_MS) : undefined;
    this.#rig.venue.partialFillNext(dice.between(0, 0.9), restAfterMs);
    this.#tell(`the next order fills in part; the rest ${restAfterMs ? `after ${restAfterMs} ms` : 'never'}`);
  }

  #meddle(): void {
    const dice = this.#dice;
    const { venue, config } = this.#rig;
    const told = (dice.chance(this.#odds.ownTrade) ? ownTrade : dice.pick(MISHAPS))(venue, dice, config.exchange.id);
    if (told) this.#tally.byHand++;
    this.#tell(told);
  }

  #kills(point: string): boolean {
    if (!this.#stormy || !this.#dice.chance(this.#odds.kill)) return false;
    this.#tally.kills++;
    this.#killed = true;
    this.#tell(`killed ${point}`);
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
