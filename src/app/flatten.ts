// Carries out `close` or `flatten` by whichever route is open.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLogger } from '../adapters/log/logger.ts';
import { notifySettings } from '../adapters/notify/settings.ts';
import { useProxy } from '../adapters/proxy.ts';
import { loadEnv } from '../config/env.ts';
import { DEFAULT_CONFIG_PATH, loadSettings, parseConfig, type Settings } from '../config/load.ts';
import { setupOf } from '../config/setup.ts';
import { readYaml } from '../config/yaml.ts';
import { ACCOUNT } from '../domain/account.ts';
import type { VenueError } from '../domain/broker.ts';
import { coinOf } from '../domain/setup.ts';
import type { ExitCommand } from '../domain/trade.ts';
import { Journal } from '../journal/journal.ts';
import { daemonRuns } from '../journal/lock.ts';
import { Failure, InputError, messageOf } from '../lib/errors.ts';
import { SECOND_MS } from '../lib/time.ts';
import { command, exitAsked, readControl } from '../loop/control.ts';
import { carryOutFlatten } from '../loop/flatten.ts';
import { leftoverText } from '../messages/alerts.ts';
import { type Status, statusOf } from '../report/views/status.ts';
import { type DaemonContext, openCopy, openDaemon, systemClock, type Wired } from './daemon.ts';
import { journalPath } from './journal.ts';
import { secondsUpTo } from './settle.ts';

/** How long past its next guard round a running daemon is given, before this process closes the position itself. */
const DAEMON_GRACE_MS = 10 * SECOND_MS;
/** How long a venue that cannot be reached is tried before anything has been sent to it. */
const MAX_CONNECT_TRIES = 5;

/**
 * Closes the bot's position through the running daemon, or else on the journal, or else on a copy of the account in
 * memory. It throws `Failure` unless the venue was then read flat. `journalFault` says why the command was not stored.
 */
export async function flattenAccount(
  name: ExitCommand,
  configPath?: string,
): Promise<{ status: Status; journalFault: string | null }> {
  const settings = await exitSettings(configPath);
  const { config } = settings;
  const path = journalPath(config);
  const paper = config.mode === 'paper';
  const log = createLogger({ ...settings, out: process.stderr });
  const context = { ...settings, clock: systemClock, log };
  useProxy(config, settings.env);

  let journalFault: string | null = null;
  const attempt = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      journalFault ??= messageOf(error);
      return undefined;
    }
  };
  if (!paper && !existsSync(path))
    log.warn(`There was no journal at ${resolve(path)}. A bot that runs in another folder does not get this command.`);
  const journal = paper && !existsSync(path) ? new Journal() : attempt(() => new Journal(path));
  journal?.waitForLocks(SECOND_MS);
  if (attempt(() => journal?.setup())) journal?.assertBelongsTo(setupOf(config));
  else if (paper && !journalFault)
    throw new InputError(`No bot has run on ${resolve(path)}, so nothing was closed. Is this its folder?`);
  attempt(() => journal && command(journal, name));
  if (paper && journalFault) throw new Failure(`Nothing was closed, as the journal cannot be used: ${journalFault}`);

  let wired: Wired | undefined;
  if (journal && !journalFault && daemonRuns(path)) {
    const closed = await waitForDaemon(journal, config.guard_interval + DAEMON_GRACE_MS);
    if (paper && closed)
      return { status: statusOf(journal, journal.setup() ?? setupOf(config), Date.now()), journalFault };
    if (paper) throw new Failure('The position is not closed yet, and the command stands. Check `looptrader status`.');
  } else if (!journalFault) {
    wired = await openDaemon({ ...context, guardOnly: true }, waitToRetry).catch((error) => {
      if (paper || error instanceof Failure) throw error;
      return undefined;
    });
  }
  return {
    status: await finish(wired ?? (await openCopy(context, journal, name, waitToRetry)), name, context),
    journalFault,
  };
}

/** Loads the settings, leaving out those that are wrong and that an exit does not need. */
async function exitSettings(path?: string): Promise<Settings> {
  const { config, env } = await loadSettings(path).catch((error) => {
    try {
      const { mode, exchange, data_dir, proxy } = readYaml(path ?? DEFAULT_CONFIG_PATH) as Record<string, unknown>;
      // The limits are those that the journal last ran under, so this capital only satisfies the schema.
      const config = parseConfig({ mode, exchange, data_dir, proxy, limits: { capital: 10_000 } });
      if (existsSync(journalPath(config))) return { config, env: loadEnv() };
    } catch {
      // The first error names every fault in the file.
    }
    throw error;
  });
  try {
    createLogger({ config, env, out: process.stderr });
    notifySettings(config, env);
    return { config, env };
  } catch {
    return { config, env: { ...env, LOG_LEVEL: 'info', TELEGRAM_BOT_TOKEN: '', WEBHOOK_URL: '', HEARTBEAT_URL: '' } };
  }
}

async function finish(
  { daemon, notifier, journal, setup, close }: Wired,
  name: ExitCommand,
  { clock }: DaemonContext,
): Promise<Status> {
  try {
    const left = await carryOutFlatten(daemon, secondsUpTo(45), name);
    await notifier.deliver();
    if (left) throw new Failure(leftoverText(left, coinOf(setup.symbol)));
    return statusOf(journal, setup, clock.now());
  } finally {
    close();
  }
}

async function waitForDaemon(journal: Journal, timeoutMs: number): Promise<boolean> {
  const deadline = AbortSignal.timeout(timeoutMs);
  try {
    const asked = readControl(journal);
    for (; !deadline.aborted; await sleep(200)) {
      const account = journal.state.get(ACCOUNT);
      if (account && !exitAsked(account.obeyed, asked) && !account.exitWanted) return true;
    }
  } catch {
    // A journal that cannot be read gives no answer, and the caller asks the venue.
  }
  return false;
}

async function waitToRetry(error: VenueError, tries: number): Promise<void> {
  if (tries >= MAX_CONNECT_TRIES)
    throw new Failure(`The venue cannot be reached, so nothing is known to be closed: ${error.message}`);
  await sleep(SECOND_MS);
}
