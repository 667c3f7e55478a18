// The owner's strategy in a run: which sides, blackouts, exits and cooldown are set, and what they forbid. The rules
// are worked out here from the venue's records, apart from the product's code.
import { floorTo, MINUTE_MS } from '../../src/lib/time.ts';
import type { Random } from './random.ts';

/** A flat blackout closes a position, and forbids a new one, this long before it begins. */
const CLOSE_AHEAD_MS = 5 * MINUTE_MS;
const BLACKOUTS = [
  { from: '2025-06-02T07:59Z', to: '2025-06-02T08:01Z', flat: false },
  { from: '2025-06-02T08:04Z', to: '2025-06-02T08:15Z', flat: true },
];

export interface OpenTrade {
  /** 1 for a long and -1 for a short. */
  sign: number;
  openedMs: number;
  entryPrice: number;
}

/** One run's randomly chosen strategy. About half of all runs set nothing. */
export class Strategy {
  readonly limits;
  readonly #params;

  constructor(random: Random) {
    const sometimes = <T>(choices: readonly T[], otherwise: T) =>
      random.chance(0.13) ? random.pick(choices) : otherwise;
    this.limits = {
      sides: sometimes(['long', 'short'], 'both'),
      blackouts: sometimes(
        BLACKOUTS.map((one) => [one]),
        [],
      ),
    };
    this.#params = {
      take_profit_pct: sometimes([1, 2], 0),
      max_hold_candles: sometimes([2, 3], 0),
      cooldown_candles: sometimes([1, 2], 0),
    };
  }

  /** The `playbook` section of the configuration. */
  get playbook() {
    const chosen = Object.entries(this.#params).filter(([, value]) => value > 0);
    return { params: Object.fromEntries(chosen.map(([name, start]) => [name, { start, min: start, max: start }])) };
  }

  /** Names the rule that forbids an entry, if any. `lastExitMs` is given for an entry that opens a trade. */
  forbidsEntry(side: string, timeMs: number, lastExitMs = Number.NEGATIVE_INFINITY): string | null {
    if (this.limits.sides !== 'both' && this.limits.sides !== side) return 'limits.sides';
    if (this.#blackoutAt(timeMs)) return 'a blackout';
    const cooldownMs = this.#params.cooldown_candles * MINUTE_MS;
    return cooldownMs > 0 && timeMs < floorTo(lastExitMs, MINUTE_MS) + cooldownMs ? 'the cooldown' : null;
  }

  /** Names the rule by which the trade has to be closed now, if any. */
  demandsExit({ sign, openedMs, entryPrice }: OpenTrade, timeMs: number, price: number): string | null {
    const { take_profit_pct, max_hold_candles } = this.#params;
    if (take_profit_pct > 0 && sign * (price / entryPrice - 1) * 100 >= take_profit_pct) return 'the take-profit';
    const holdEndsMs = floorTo(openedMs, MINUTE_MS) + max_hold_candles * MINUTE_MS;
    if (max_hold_candles > 0 && timeMs >= holdEndsMs) return 'the longest hold';
    return this.#blackoutAt(timeMs)?.flat ? 'a flat blackout' : null;
  }

  #blackoutAt(timeMs: number) {
    return this.limits.blackouts.find(
      ({ from, to, flat }) => timeMs >= Date.parse(from) - (flat ? CLOSE_AHEAD_MS : 0) && timeMs < Date.parse(to),
    );
  }
}
