import { type Account, noteBalance } from '../domain/account.ts';
import type { Broker, FundingRate } from '../domain/broker.ts';
import type { Alerts, Emit } from '../domain/events.ts';
import type { Tick } from '../domain/fills.ts';
import type { TradingRules } from '../domain/limits.ts';
import type { Analyst, Clock, Learner, Market, News } from '../domain/ports.ts';
import { signOf } from '../domain/position.ts';
import type { Setup } from '../domain/setup.ts';
import { crosses } from '../domain/stops.ts';
import type { AccountStore } from '../execute/account-store.ts';
import type { ExecutionEngine } from '../execute/execution-engine.ts';
import type { Journal } from '../journal/journal.ts';
import type { Promoter } from '../learn/promoter.ts';
import type { Challengers } from './challengers.ts';

/** Everything that is plugged into the loop. */
export interface LoopParts {
  setup: Setup;
  journal: Journal;
  clock: Clock;
  market: Market;
  news: News;
  analyst: Analyst;
  learner: Learner;
  /** Both are missing if there is only one analyst. */
  challengers?: Challengers;
  promoter?: Promoter;
  broker: Broker;
  emit: Emit;
  alerts: Alerts;
}

/** The loop's parts, with those that the loop builds for its jobs to share. */
export interface TradingParts extends LoopParts {
  rules: TradingRules;
  store: AccountStore;
  engine: ExecutionEngine;
  venue: VenuePort;
}

// The port through which the loop treats an exchange and a simulated venue alike. An exchange has its own prices and
// goes on without us, while a simulated venue knows only the prices and funding rates that it is shown.

/** The guard, as the price feed sees it. */
export interface PriceWatcher {
  see(tick: Tick, missed?: boolean): boolean;
  settle(): Promise<void>;
}

export interface VenuePort {
  /** Shows the venue a price, and returns true if that added to its ledger. */
  show(tick: Tick): boolean;
  expectFunding(rates: readonly FundingRate[]): void;
  /** Notes the balance that an entry is about to be sized from. */
  noteBalance(total: number): void;
  /** Protects an entry that has just been sent. */
  protectEntry(): Promise<void>;
  /** True if an exit is wanted and can be sent without a fresh price. */
  canExitNow(): boolean;

  /** True if even the shortest restart leaves something to catch up on. */
  readonly missesEveryRestart: boolean;
  beforeCatchUp(guard: PriceWatcher): Promise<void>;
  catchUpFunding(fetchRates: () => Promise<FundingRate[]>): Promise<void>;
  /** Takes in a price from a time when the bot was not looking. */
  replayMissed(tick: Tick, guard: PriceWatcher): Promise<void>;
}

export function venueOf({ simulation }: Broker, account: Account, engine: ExecutionEngine): VenuePort {
  return simulation ? simulatedVenue(simulation) : exchangeVenue(account, engine);
}

function exchangeVenue(account: Account, engine: ExecutionEngine): VenuePort {
  return {
    show: () => false,
    expectFunding() {},
    // The breakers count against the equity that the order is sized from.
    noteBalance: (total) => noteBalance(account, total),
    protectEntry: () => engine.protectEntry(),
    // The exit does not wait for a price, or let that request use up a rate limit.
    canExitNow: () => account.exitWanted !== null,
    missesEveryRestart: false,
    // The position may have been closed meanwhile, and must not be marked to prices that it never saw.
    beforeCatchUp: (guard) => guard.settle(),
    async catchUpFunding() {},
    // The resting stop has met these prices already. They can still trail it, but only the present price can cross it.
    async replayMissed(tick, guard) {
      const { position } = account;
      if (!position || crosses(position.side, position.stopPrice, tick.price)) return;
      if (signOf(position.side) * (tick.price - position.bestPrice) > 0) guard.see(tick, true);
    },
  };
}

function simulatedVenue({ mark, expectFunding }: NonNullable<Broker['simulation']>): VenuePort {
  return {
    show: mark,
    expectFunding,
    noteBalance() {},
    // No price can move before the stop is placed, so the stop waits for the fill's price.
    async protectEntry() {},
    canExitNow: () => false,
    // Funding may have fallen due during the restart.
    missesEveryRestart: true,
    async beforeCatchUp() {},
    catchUpFunding: async (fetchRates) => expectFunding(await fetchRates()),
    async replayMissed(tick, guard) {
      if (guard.see(tick, true)) await guard.settle();
    },
  };
}
