import { means } from '../../src/adapters/exchange/client/refusal.ts';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { statusOf } from '../../src/report/views/status.ts';
import type { Audit } from './audit.ts';
import { ensure } from './invariants.ts';
import type { Random } from './random.ts';
import { type Rig, ROUND_MS } from './rig.ts';

/** Acts and returns a line for the trace, or null if the event does not apply now. */
type OperatorEvent = () => string | null | Promise<string | null>;

/** Makes the random events between two steps of a run: commands, restores, and changes to clocks, settings and rules. */
export class Operator {
  /** Whether the journal may have lost a `Retry-After` that the venue gave. */
  lostRetryAfter = false;
  #backup: { restore(): void; paused: boolean; tradeId: number | undefined } | null = null;
  readonly #rig: Rig;
  readonly #random: Random;
  readonly #audit: Audit;

  constructor(rig: Rig, random: Random, audit: Audit) {
    this.#rig = rig;
    this.#random = random;
    this.#audit = audit;
  }

  /** Called between steps, while the venue answers. */
  async act(): Promise<string | null> {
    const random = this.#random;
    const limit = this.#rig.venue.openOrders('BTC').find(({ origin }) => origin === 'hand');
    if (limit && random.chance(0.25)) return this.cancelLimits();
    if (this.#rig.journalDamaged) return random.chance(0.5) ? this.restore() : null;
    if (this.#audit.paused && random.chance(0.5)) return this.#command('resume');
    // A restore does most harm to a trailed stop or a later trade, and a restart to a ban, so both are likelier then.
    const position = this.#rig.daemon?.loop.store.account.position;
    const backedUp = this.#backup?.tradeId;
    if (position && backedUp === undefined && random.chance(0.3)) return this.backUp();
    if (position && (position.trailing || (backedUp ?? position.tradeId) !== position.tradeId) && random.chance(0.4))
      return this.restore();
    if (this.#audit.heldUntilMs > this.#rig.timeMs + ROUND_MS && random.chance(0.5)) {
      this.#rig.kill();
      return 'killed during a ban';
    }
    if (position && random.chance(0.04)) return this.#runSecondDaemon();
    if (random.chance(0.06)) return this.backUp();
    return random.chance(0.35) ? random.pick(this.#events)() : null;
  }

  cancelLimits(): string | null {
    const { venue } = this.#rig;
    const limits = venue.openOrders('BTC').filter(({ origin }) => origin === 'hand');
    for (const { id } of limits) venue.cancelByHand(id);
    return limits.length > 0 ? 'the owner cancels their limit order' : null;
  }

  backUp(): string {
    const tradeId = this.#rig.daemon?.loop.store.account.position?.tradeId;
    this.#backup = { restore: this.#rig.backUp(), paused: this.#audit.paused, tradeId };
    return 'a backup is taken';
  }

  restore(): string {
    this.#rig.kill();
    this.#rig.journalDamaged = false;
    this.#backup?.restore();
    this.#audit.justRestored = true;
    this.#audit.paused = this.#backup?.paused ?? false;
    this.lostRetryAfter ||= this.#audit.heldUntilMs > this.#rig.timeMs;
    return 'the backup is restored';
  }

  readonly #events: OperatorEvent[] = [
    () => this.restore(),
    () => this.restore(),
    () => this.#command(this.#random.pick(['pause', 'flatten'] as const)),
    () => this.#changeCapital(),
    () => this.#changeCapital(),
    () => {
      if (!this.#rig.running) return null;
      this.#rig.journalDamaged = true;
      return 'the journal is lost';
    },
    () => {
      const stepMs = this.#random.pick([-2 * HOUR_MS, -10 * MINUTE_MS, 16 * MINUTE_MS, 2 * HOUR_MS]);
      this.#rig.wallAheadMs += stepMs;
      return `the machine's clock steps by ${stepMs} ms`;
    },
    () => {
      // Two wrong replies in a row would confirm each other.
      if (this.#audit.priceSpoiled) return null;
      this.#audit.priceSpoiled = true;
      const factor = this.#random.pick([0.1, 10]);
      this.#rig.venue.spoilNextPrice(factor);
      return `the next price is spoiled by a factor of ${factor}`;
    },
    () => {
      if (!this.#audit.isCovered()) return null;
      this.#rig.venue.setLeverageByHand(75);
      // A read may be nine seconds old, and no check could see a change that is newer.
      this.#rig.timeMs += 10 * SECOND_MS;
      return 'leverage is set to 75x in the app';
    },
    () => {
      const change = this.#random.pick([{ tick: 1 }, { tick: 10 }, { step: 0.002 }]);
      if ((change.tick ?? Number.POSITIVE_INFINITY) < this.#rig.venue.listing().tick) return null;
      this.#rig.venue.changeContract(change);
      return `the contract changes: ${JSON.stringify(change)}`;
    },
  ];

  #command(name: 'pause' | 'resume' | 'flatten'): string | null {
    if (!this.#rig.running || this.#rig.diskFull) return null;
    command(this.#rig.journal, name);
    this.#audit.paused = name !== 'resume';
    return `a person commands ${name}`;
  }

  /** Runs a guard round, and returns whether it was undisturbed and left nothing pending. */
  async #settle(): Promise<boolean> {
    const [rig, audit] = [this.#rig, this.#audit];
    audit.startRound();
    await rig.guard(0);
    const loop = rig.daemon?.loop;
    if (audit.disturbed || audit.heldUntilMs > rig.timeMs || !loop?.engine.settled() || loop.store.failing)
      return false;
    return rig.venue.leverage() === rig.config.limits.leverage;
  }

  /** Runs a second daemon from a copy of the journal for a few rounds, then stops it and resumes the first. */
  async #runSecondDaemon(): Promise<string | null> {
    const [rig, audit] = [this.#rig, this.#audit];
    const pending = audit.deniesCancels || audit.lateWrites.some((at) => at > rig.timeMs);
    if (pending || audit.refusesSecondStop || !(await this.#settle())) return null;
    const account = rig.daemon?.loop.store.account;
    if (!account?.position || account.foreignSize !== 0 || account.foreignOrders > 0) return null;

    const twin = rig.twin();
    twin.config.limits.capital = rig.config.limits.capital;
    rig.backUp()(twin.journal);
    const alerted = ({ daemon }: Rig) => daemon?.loop.parts.alerts.active().second_daemon !== undefined;
    rig.timeMs += SECOND_MS;
    await twin.start().catch((error) => {
      if (!means(error, 'rate_limit')) throw error;
    });
    for (const machine of [twin, rig, twin, rig]) {
      rig.timeMs += SECOND_MS;
      await machine.guard(0);
      ensure(audit.disturbed || audit.isCovered(), 'no stop', 'two daemons left the position without a stop');
    }
    ensure(audit.disturbed || (alerted(rig) && alerted(twin)), 'second daemon', 'a daemon did not notice the other');
    twin.journal.close();
    this.#command('resume');
    await rig.guard();
    ensure(!alerted(rig), 'second daemon', 'the alert outlasted the second daemon and a resume');
    return 'a second daemon ran from a copy of the journal';
  }

  /** Restarts with another capital. The venue sees no fill meanwhile, so the drawdown must not move. */
  async #changeCapital(): Promise<string | null> {
    const [rig, audit] = [this.#rig, this.#audit];
    const drawdownPct = () =>
      rig.daemon ? statusOf(rig.journal, rig.daemon.loop.parts.setup, rig.timeMs).drawdown_pct : null;
    const settled = await this.#settle();
    const { bot, cash } = audit.check();
    const before = drawdownPct();
    if (!settled || before === null || bot !== 0) return null;

    const [from, to] = [rig.config.limits.capital ?? 0, this.#random.pick([2000, 5000, 20_000])];
    audit.writtenOff += Math.max(0, -cash - audit.writtenOff) * Math.max(0, 1 - to / from);
    audit.fundsChanged = true;
    rig.config.limits.capital = to;
    await rig.start().catch((error) => {
      if (!means(error, 'rate_limit')) throw error;
    });
    await rig.guard(0);
    const after = drawdownPct() ?? before;
    ensure(Math.abs(after - before) < 0.01, 'breaker', `a new capital took the drawdown from ${before}% to ${after}%`);
    this.backUp();
    return `the capital goes from ${from} to ${to}`;
  }
}
