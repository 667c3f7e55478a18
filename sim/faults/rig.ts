import Database from 'better-sqlite3';
import { createLogger } from '../../src/adapters/log/logger.ts';
import { checkedBroker, exchangeFor, wire } from '../../src/app/daemon.ts';
import { parseConfig } from '../../src/config/load.ts';
import type { Config } from '../../src/config/schema.ts';
import { setupOf } from '../../src/config/setup.ts';
import { sideOf } from '../../src/domain/entry-rules.ts';
import type { DecisionInput, Signal } from '../../src/domain/signal.ts';
import { WARM_UP_CANDLES } from '../../src/domain/snapshot.ts';
import { Journal } from '../../src/journal/journal.ts';
import { floorTo, MINUTE_MS, SECOND_MS } from '../../src/lib/time.ts';
import type { Daemon } from '../../src/loop/daemon.ts';
import { createVenue, type Venue, type VenueOptions } from '../venue/index.ts';
import { type KillHook, SimulatedProcess } from './process.ts';
import type { Patch } from './safeguards.ts';

export const START_PRICE = 50_000;
export const ROUND_MS = 5 * SECOND_MS;
export const KEYS = { EXCHANGE_API_KEY: 'test', EXCHANGE_SECRET: 'test', EXCHANGE_PASSPHRASE: 'test' };

/** Runs start a few minutes before a funding time. */
const START_MS = Date.UTC(2025, 5, 2, 7, 56, 30);

export interface RigOptions {
  exchange: VenueOptions['exchange'];
  venue?: Partial<VenueOptions>;
  limits?: object;
  playbook?: object;
  /** Makes this a second machine, on that rig's venue and time. */
  beside?: Rig;
  /** Changes the parts of each process as they are built, in this order. */
  changes?: Patch[];
  /** Gets each line of the daemon's log. */
  onLog?: ((line: string) => void) | undefined;
}

export function signalFor(action: Signal['action'], confidence = 100): Signal {
  const direction = sideOf(action) ?? 'none';
  const view = ({ long: 'bullish', short: 'bearish', none: 'neutral' } as const)[direction];
  return { action, direction, confidence, technical_view: view, news_view: 'no_data', reason: 'Scripted.' };
}

/**
 * A test rig: the daemon as `run` wires it in live mode, on a simulated venue and a clock that moves only when told.
 */
export class Rig {
  timeMs = START_MS;
  readonly clock = { now: (): number => (this.#options.beside ?? this).timeMs };
  /** How far the machine's wall clock is ahead of the true time, and how long its monotonic clock has stood still. */
  wallAheadMs = 0;
  sleptMs = 0;
  journal = new Journal();
  readonly venue: Venue;
  readonly config: Config;
  shouldKill: KillHook = () => false;
  /** Makes every transaction that changes something fail. */
  diskFull = false;
  /** Makes every read and write of the loop's tables fail, as on a damaged file. */
  journalDamaged = false;
  analyst: (input: DecisionInput) => Signal | Promise<Signal> = () => signalFor('hold');
  #process: SimulatedProcess | null = null;
  #daemon: Daemon | null = null;
  readonly #options: RigOptions;

  constructor(options: RigOptions) {
    this.#options = options;
    const { exchange, limits, playbook = {} } = options;
    this.venue =
      options.beside?.venue ??
      createVenue({ exchange, now: this.clock.now, candles: warmUpCandles(), ...options.venue });
    if (!options.beside) this.venue.setPrice(START_PRICE);
    const { state, trades, orders, decisions, candles } = this.journal;
    for (const store of [state, trades, orders, decisions, candles]) this.#makeDamageable(store);
    this.config = parseConfig({
      mode: 'live',
      timeframe: '1m',
      exchange: { id: exchange, base_url: 'http://127.0.0.1:9' },
      analyst: { kind: 'rules' },
      news: { feeds: [] },
      limits: { capital: 10_000, ...limits },
      playbook,
    });
  }

  get running(): boolean {
    return this.#daemon !== null && !this.#process?.dead;
  }

  /** Starts a new process, which shares nothing with the last but the journal. Throws what start-up throws. */
  async start({ exitsOnly = false } = {}): Promise<void> {
    this.kill();
    this.#daemon = null;
    const proc = new SimulatedProcess(this.journal, this.venue.fetch, this);
    this.#process = proc;
    this.#daemon = (await proc.run(this.#boot(proc, exitsOnly))) ?? null;
  }

  kill(): void {
    this.#process?.kill();
  }

  /** Returns a second machine with the same settings and venue, and an empty journal. */
  twin(): Rig {
    return new Rig({ ...this.#options, beside: this });
  }

  /** Copies every table, and returns a function that puts the copy in place of a journal's contents. */
  backUp(): (into?: Journal) => void {
    const names = this.journal.db.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck();
    const tables = names.all().map((name) => ({
      name,
      rows: this.journal.db.prepare<[], unknown[]>(`SELECT * FROM ${name}`).raw().all(),
    }));
    return ({ db } = this.journal) => {
      db.exec('PRAGMA query_only = OFF; PRAGMA foreign_keys = OFF');
      for (const { name, rows } of tables) {
        db.exec(`DELETE FROM ${name}`);
        const insert = rows[0] && db.prepare(`INSERT INTO ${name} VALUES (${rows[0].map(() => '?')})`);
        for (const row of rows) insert?.run(row);
      }
      db.exec('PRAGMA foreign_keys = ON');
    };
  }

  #makeDamageable(store: object): void {
    const sql = Reflect.get(store, 'sql').bind(store);
    Reflect.set(store, 'sql', (source: string) => {
      if (this.journalDamaged) throw new Database.SqliteError('database disk image is malformed', 'SQLITE_CORRUPT');
      return sql(source);
    });
  }

  /** The process that is running, if one is. */
  get daemon(): Daemon | null {
    return this.running ? this.#daemon : null;
  }

  /** Runs a job in the current process, and does nothing if none is running. */
  async run(job: (daemon: Daemon) => Promise<void>): Promise<void> {
    if (this.#daemon && this.running) await this.#process?.run(job(this.#daemon));
  }

  async guard(afterMs = ROUND_MS): Promise<void> {
    this.timeMs += afterMs;
    await this.run((daemon) => daemon.guard());
  }

  /** Moves to just after the next candle's close, and runs the cycle. */
  async cycle(): Promise<void> {
    this.timeMs = floorTo(this.timeMs, MINUTE_MS) + MINUTE_MS + 2 * SECOND_MS;
    await this.run((daemon) => daemon.cycle());
  }

  async #boot(proc: SimulatedProcess, exitsOnly: boolean): Promise<Daemon> {
    const { journal } = this;
    const config = structuredClone(this.config);
    const { changes = [], onLog } = this.#options;
    const clock = { now: () => this.clock.now() + this.wallAheadMs, monotonic: () => this.clock.now() - this.sleptMs };
    const env = { ...KEYS, LOOPTRADER_LIVE: 'yes', LOG_LEVEL: onLog ? 'info' : 'silent' };
    const out = { write: (line: string) => proc.dead || onLog?.(line), on() {}, writableLength: 0 };
    const log = createLogger({ env, config, out: out as unknown as typeof process.stdout });
    const context = { config, env, clock, log, fetch: proc.fetch };

    for (const change of changes) change.machine?.(context, journal);
    const exchange = await exchangeFor(context, () => journal);
    for (const change of changes) change.exchange?.(exchange, context);
    const checked = exitsOnly ? { broker: await exchange.exitBroker() } : await checkedBroker(exchange, journal);
    const broker = changes.reduce((real, change) => change.broker?.(real) ?? real, checked.broker);
    const setup = setupOf(config, { contract: broker.contract });
    const { daemon } = await wire(context, journal, exchange, { ...checked, setup, broker });
    for (const change of changes) change.loop?.(daemon.loop);
    daemon.loop.parts.analyst.decide = async (input) => {
      const value = await this.analyst(input);
      return proc.dead ? proc.hang() : { ok: true, value, costUsd: 0, callId: null };
    };
    return daemon;
  }
}

/** Returns just enough candles for a decision, since every restart reads them all again. */
function warmUpCandles() {
  const count = WARM_UP_CANDLES + 1;
  return Array.from({ length: count }, (_, index) => ({
    time: floorTo(START_MS, MINUTE_MS) - (count - 1 - index) * MINUTE_MS,
    open: START_PRICE,
    high: START_PRICE + 10,
    low: START_PRICE - 10,
    close: START_PRICE,
    volume: 5,
  }));
}
