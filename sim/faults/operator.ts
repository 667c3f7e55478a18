// What befalls the daemon between two steps: from its machine, from the person who runs it, and from the venue's rules.
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { statusOf } from '../../src/report/views/status.ts';
import type { Audit } from './audit.ts';
import type { Dice } from './dice.ts';
import { demand } from './invariants.ts';
import { type Rig, ROUND_MS } from './rig.ts';

/** Each event does something and says what, or returns null if this is no time for it. */
type Event = () => string | null | Promise<string | null>;

export class Operator {
  /** Whether the journal may have lost a `Retry-After` that the venue gave. */
  forgot = false;
  #backup: { restore(): void; paused: boolean; tradeId: number | undefined } | null = null;
  readonly #rig: Rig;
  readonly #dice: Dice;
  readonly #audit: Audit;

  constructor(rig: Rig, dice: Dice, audit: Audit) {
    this.#rig = rig;
    this.#dice = dice;
    this.#audit = audit;
  }

  /** Called between steps, while the venue answers. */
  async act(): Promise<string | null> {
    const dice = this.#dice;
    if (this.#rig.journalDamaged) return dice.chance(0.5) ? this.restore() : null;
    if (this.#audit.paused && dice.chance(0.5)) return this.#command('resume');
    // A restore does most harm to a trailed stop or a later trade, and a restart to a ban, so those get more of them.
    const position = this.#rig.daemon?.loop.store.account.position;
    const backedUp = this.#backup?.tradeId;
    if (position && backedUp === undefined && dice.chance(0.3)) return this.backUp();
    if (position && (position.trailing || (backedUp ?? position.tradeId) !== position.tradeId) && dice.chance(0.4))
      return this.restore();
    if (this.#audit.heldUntilMs > this.#rig.timeMs + ROUND_MS && dice.chance(0.5)) {
      this.#rig.kill();
      return 'killed during a ban';
    }
    if (dice.chance(0.06)) return this.backUp();
    return dice.chance(0.35) ? dice.pick(this.#events)() : null;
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
    this.#audit.paused = this.#backup?.paused ?? false;
    this.forgot ||= this.#audit.heldUntilMs > this.#rig.timeMs;
    return 'the backup is restored';
  }

  readonly #events: Event[] = [
    () => this.restore(),
    () => this.restore(),
    () => this.#command(this.#dice.pick(['pause', 'flatten'] as const)),
    () => this.#changeCapital(),
    () => this.#changeCapital(),
    () => {
      if (!this.#rig.running) return null;
      this.#rig.journalDamaged = true;
      return 'the journal is lost';
    },
    () => {
      const stepMs = this.#dice.pick([-2 * HOUR_MS, -10 * MINUTE_MS, 16 * MINUTE_MS, 2 * HOUR_MS]);
      this.#rig.wallAheadMs += stepMs;
      return `the machine's clock steps by ${stepMs} ms`;
    },
    () => {
      // Two wrong replies in a row would confirm each other.
      if (this.#audit.priceSpoiled) return null;
      this.#audit.priceSpoiled = true;
      const factor = this.#dice.pick([0.1, 10]);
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
      const change = this.#dice.pick([{ tick: 1 }, { tick: 10 }, { step: 0.002 }]);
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

  /** Restarts with another capital. The venue sees no fill meanwhile, so the drawdown must not move. */
  async #changeCapital(): Promise<string | null> {
    const [rig, audit] = [this.#rig, this.#audit];
    const drawdownPct = () =>
      rig.daemon ? statusOf(rig.journal, rig.daemon.loop.parts.setup, rig.timeMs).drawdown_pct : null;
    audit.disturbed = false;
    await rig.guard(0);
    const { bot, cash } = audit.check();
    const before = drawdownPct();
    if (before === null || bot !== 0 || audit.disturbed || !rig.daemon?.loop.engine.settled()) return null;
    if (rig.daemon.loop.store.failing || audit.heldUntilMs > rig.timeMs) return null;

    if (rig.venue.leverage() !== rig.config.limits.leverage) return null;

    const [from, to] = [rig.config.limits.capital ?? 0, this.#dice.pick([2000, 5000, 20_000])];
    audit.writtenOff += Math.max(0, -cash - audit.writtenOff) * Math.max(0, 1 - to / from);
    audit.fundsChanged = true;
    rig.config.limits.capital = to;
    await rig.start();
    await rig.guard(0);
    const after = drawdownPct() ?? before;
    demand(Math.abs(after - before) < 0.01, 'breaker', `a new capital took the drawdown from ${before}% to ${after}%`);
    this.backUp();
    return `the capital goes from ${from} to ${to}`;
  }
}
