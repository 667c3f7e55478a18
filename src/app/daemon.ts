// Builds the daemon and its adapters from a configuration.
import { existsSync } from 'node:fs';
import { createExchange, type Exchange } from '../adapters/exchange/index.ts';
import { type Logger, logEvent } from '../adapters/log/logger.ts';
import { createNews } from '../adapters/news/index.ts';
import { sourcesOf } from '../adapters/news/sources.ts';
import { createNotifier } from '../adapters/notify/index.ts';
import { notifySettings } from '../adapters/notify/settings.ts';
import { PaperBroker } from '../adapters/paper/broker.ts';
import { journalStorage } from '../adapters/paper/storage.ts';
import type { Settings } from '../config/load.ts';
import { paperContract, setupOf } from '../config/setup.ts';
import { ACCOUNT, moveLedgerToVenueTime } from '../domain/account.ts';
import { type Broker, VenueError } from '../domain/broker.ts';
import { Alerts, type Emit } from '../domain/events.ts';
import { NO_NEWS } from '../domain/news.ts';
import type { Clock } from '../domain/ports.ts';
import type { Setup } from '../domain/setup.ts';
import type { ExitCommand } from '../domain/trade.ts';
import { looptraderStops } from '../execute/orphan.ts';
import { Journal } from '../journal/journal.ts';
import { tryLock } from '../journal/lock.ts';
import type { StateKey } from '../journal/state.ts';
import { standingOf } from '../learn/roster.ts';
import { Failure, InputError } from '../lib/errors.ts';
import { command, readControl } from '../loop/control.ts';
import { Daemon } from '../loop/daemon.ts';
import { DAEMON_HEALTH } from '../loop/health.ts';
import { changedSettings } from '../loop/settings-change.ts';
import { alertDetail } from '../messages/alerts.ts';
import { checkAnalystSecrets, createAnalysts } from './analysts.ts';
import { journalPath } from './journal.ts';

/** The venue's bans and rate limits, which a restart must still wait out. */
const HOLDS: StateKey<unknown> = 'venue_holds';

export const systemClock: Clock = { now: () => Date.now(), monotonic: () => Number(process.hrtime.bigint()) / 1e6 };

export interface DaemonContext extends Settings {
  clock: Clock;
  log: Logger;
  fetch?: typeof fetch;
  /** Set by `close` and `flatten`, which need no analyst, news or start-up check, and keep the settings of the last run. */
  guardOnly?: boolean;
}

type WaitToRetry = (error: VenueError, tries: number) => Promise<void>;

interface ConnectedAccount {
  setup: Setup;
  broker?: Broker;
  /** The start-up check that failed, if the broker may only guard and close. */
  refusal?: VenueError;
}

export type Wired = Awaited<ReturnType<typeof wire>> & { close(): void };

/**
 * Builds the daemon from a configuration. Every check comes before the journal is created, so a mistake writes
 * nothing. While the venue is down, `waitToRetry` is called, and resolves when it is time to try again.
 */
export async function openDaemon(context: DaemonContext, waitToRetry: WaitToRetry = giveUp): Promise<Wired> {
  const { config } = context;
  const path = journalPath(config);
  if (!context.guardOnly) {
    await checkAnalystSecrets(context);
    sourcesOf(context);
  }
  notifySettings(config, context.env);
  let locked = existsSync(path) ? lockJournal(path, setupOf(config)) : undefined;
  try {
    const exchange = await exchangeFor(context, () => locked?.journal);
    const account = await connectAccount(exchange, context, locked?.journal, waitToRetry);
    locked ??= lockJournal(path, account.setup);
    return { ...(await wire(context, locked.journal, exchange, account)), close: locked.close };
  } catch (error) {
    locked?.close();
    throw error;
  }
}

/**
 * Builds a daemon that is exiting, on a copy in memory of whatever account can be read from `source`. It writes no
 * file and sends no message. The real journal later learns of its orders from the venue.
 */
export async function openCopy(
  given: DaemonContext,
  source: Journal | undefined,
  exit: ExitCommand,
  waitToRetry: WaitToRetry,
): Promise<Wired> {
  const context = { ...given, guardOnly: true };
  const journal = new Journal();
  try {
    const account = source?.state.get(ACCOUNT);
    const trade = account?.position && source?.trades.get(account.position.tradeId);
    if (trade) journal.trades.save(trade);
    journal.state.set(HOLDS, source?.state.get(HOLDS) ?? null);
    if (account) journal.state.set(ACCOUNT, { ...account, obeyed: { resumes: 0, flattens: 0, paused: false } });
    const control = source && readControl(source);
    if (control?.paused) command(journal, 'pause', control.until);
  } catch {
    // Without an account, the bot's size is known from the stop that rests on it.
  }
  command(journal, exit);
  const exchange = await exchangeFor(context, () => journal);
  const wired = await wire(
    { ...context, env: {} },
    journal,
    exchange,
    await connectAccount(exchange, context, journal, waitToRetry),
  );
  return { ...wired, close: () => journal.close() };
}

export function exchangeFor(context: DaemonContext, journal: () => Journal | undefined): Promise<Exchange> {
  const holdStore = {
    load: () => journal()?.state.get(HOLDS),
    save: (holds: unknown) => journal()?.state.set(HOLDS, holds),
  };
  return createExchange({ ...context, holdStore });
}

/** Plugs the parts into the loop, which runs on the venue's clock. Without a real broker, it trades on paper. */
export async function wire(
  machine: DaemonContext,
  journal: Journal,
  { market, clock }: Pick<Exchange, 'market' | 'clock'>,
  { setup: configured, broker, refusal }: ConnectedAccount,
) {
  const context = { ...machine, clock };
  const { log } = context;
  const last = journal.setup();
  const setup = (context.guardOnly && last) || { ...configured, analyst: standingOf(journal, configured).inCharge };
  const changes = last ? changedSettings(last, setup) : [];
  try {
    journal.claim(setup);
  } catch (error) {
    // A full disk must not keep a position unguarded just because the venue's contract has changed.
    if (!last || changes.length > 0 || error instanceof InputError) throw error;
  }
  const capital = setup.capital + (journal.state.get(ACCOUNT)?.writtenOff ?? 0);
  const notifier = createNotifier({ ...context, setup, journal });
  const emit: Emit = (event) => {
    logEvent(log, event, setup);
    notifier.enqueue(event);
  };
  const alerts = new Alerts(emit, journal.state.get(DAEMON_HEALTH)?.troubles, alertDetail);
  const parts = { ...context, journal, alerts, emit };
  const analysts = await createAnalysts(setup, parts);
  const news = context.guardOnly ? { at: () => NO_NEWS, refresh: async () => {} } : createNews(parts);
  const daemon = new Daemon({
    setup,
    journal,
    clock,
    market,
    ...analysts,
    emit,
    alerts,
    news,
    broker: broker ?? new PaperBroker({ ...setup, capital }, journalStorage(journal, alerts), clock),
    changes,
  });
  if (refusal) daemon.loop.guard.entryRefusal = refusal;
  if (broker) moveLedgerToVenueTime(daemon.loop.store.account, clock.now() - machine.clock.now());
  return { daemon, notifier, journal, setup, clock };
}

function lockJournal(path: string, setup: Setup): { journal: Journal; close(): void } {
  const unlock = tryLock(path);
  if (!unlock) throw new InputError(`Another looptrader is already running on ${path}.`);
  let journal: Journal | undefined;
  const close = () => {
    journal?.close();
    unlock();
  };
  try {
    journal = new Journal(path);
    journal.assertBelongsTo(setup);
    return { journal, close };
  } catch (error) {
    close();
    throw error;
  }
}

async function connectAccount(
  exchange: Exchange,
  { config, guardOnly }: DaemonContext,
  journal: Journal | undefined,
  waitToRetry: WaitToRetry,
): Promise<ConnectedAccount> {
  for (let tries = 1; ; tries++) {
    try {
      if (config.mode === 'paper')
        return { setup: setupOf(config, { contract: paperContract(config, await exchange.contract()) }) };
      const real = guardOnly ? { broker: await exchange.exitBroker() } : await checkedBroker(exchange, journal);
      return { setup: setupOf(config, { contract: real.broker.contract }), ...real };
    } catch (error) {
      if (!(error instanceof VenueError)) throw error;
      if (error.kind === 'config' || error.kind === 'rejected') throw new InputError(error.message);
      await waitToRetry(error, tries);
    }
  }
}

/** A failed start-up check keeps the bot from starting, unless it has size or orders that it must go on guarding. */
export async function checkedBroker(
  exchange: Exchange,
  journal: Journal | undefined,
): Promise<{ broker: Broker; refusal?: VenueError }> {
  try {
    return { broker: await exchange.broker() };
  } catch (error) {
    const account = journal?.state.get(ACCOUNT);
    if (!(error instanceof VenueError) || error.kind !== 'config' || !account) throw error;
    const broker = await exchange.exitBroker();
    // A restored backup may not know of the position, but the venue still shows its stop.
    if (!account.position && account.orders.length === 0 && looptraderStops(await broker.book()).length === 0)
      throw error;
    return { broker, refusal: new VenueError('config', `${error.message} Then restart the daemon.`) };
  }
}

function giveUp(error: VenueError): never {
  throw new Failure(`The venue cannot be reached: ${error.message}`);
}
