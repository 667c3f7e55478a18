// The `run` command: the daemon's schedule and shutdown, and the single pass of `--once`.
import { setTimeout as sleep } from 'node:timers/promises';
import { createLogger } from '../../adapters/log/logger.ts';
import { useProxy } from '../../adapters/proxy.ts';
import { type DaemonContext, openDaemon, systemClock, type Wired } from '../../app/daemon.ts';
import { servePage, servingMeanwhile } from '../../app/page.ts';
import { schedule } from '../../app/schedule.ts';
import { guardUntilSettled, secondsUpTo } from '../../app/settle.ts';
import { startWatchdog } from '../../app/watchdog.ts';
import { loadSettings } from '../../config/load.ts';
import { Failure, messageOf } from '../../lib/errors.ts';
import { backoffMs } from '../../lib/retry.ts';
import { MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import { accessOf } from '../../report/serve/access.ts';
import { stallOf } from '../../report/views/health.ts';
import type { CommonOptions } from '../support/output.ts';

/** Docker waits 10 s before it kills, and these two must fit in that. The next start picks up an order cut short. */
const WIND_DOWN_SECONDS = 7;
const LAST_MESSAGES_MS = 2500;
/** A guard round in which every request times out takes about two minutes. */
const GUARD_STALL_MS = 4 * MINUTE_MS;
const CYCLE_STALL_MS = 30 * MINUTE_MS;

export default async function run(options: CommonOptions & { once?: boolean }): Promise<void> {
  const settings = await loadSettings(options.config);
  const context = { ...settings, clock: systemClock, log: createLogger(settings) };
  useProxy(settings.config, settings.env);
  await (options.once ? runOnce(context) : runUntilStopped(context));
}

async function runOnce(context: DaemonContext): Promise<void> {
  const wired = await openDaemon(context);
  const { daemon, notifier, close } = wired;
  // The run did not finish, so the status is 1 even if the position is left safe.
  void signalled().then(() => shutDown(wired).finally(() => process.exit(1)));
  if (daemon.settingsChanged) daemon.announce();
  await daemon.guard();
  await daemon.recordMarket();
  await decideNow(daemon);
  const settled = await guardUntilSettled(daemon);
  await daemon.loop.learn(true);
  await notifier.deliver();
  await daemon.loop.parts.challengers?.settled();
  await notifier.deliver();
  close();
  const { fault } = daemon.loop.cycle;
  if (fault) throw new Failure(`The newest candle could not be fetched, and is still undecided: ${fault}`);
  if (!settled) throw new Failure('The journal and the venue do not agree yet. Run it again, and check the account.');
}

/** A venue can take a moment to publish a candle. If it cannot be asked at all, the candle is left for the next run. */
async function decideNow(daemon: Wired['daemon']): Promise<void> {
  for (let tries = 0; tries < 3 && daemon.undecided(); tries++) {
    await sleep(tries * SECOND_MS);
    await daemon.cycle(Number.POSITIVE_INFINITY);
  }
  if (daemon.undecided() && !daemon.loop.cycle.fault) await daemon.cycle(0);
}

async function runUntilStopped(context: DaemonContext): Promise<void> {
  const { config, env, log } = context;
  // Unsafe page settings are refused before anything is written.
  if (config.web.port !== false) accessOf(config, env);
  const opening = openDaemon(context, async (error, tries) => {
    log[tries === 1 || tries % 20 === 0 ? 'warn' : 'debug'](
      `The venue cannot be reached; still trying. ${error.message}`,
    );
    await sleep(backoffMs(tries - 1, SECOND_MS, 30 * SECOND_MS));
  });
  const wired = await servingMeanwhile(context, opening);
  const { daemon, notifier, clock } = wired;
  startWatchdog(GUARD_STALL_MS, (error) => log.warn(`The watchdog is off: ${messageOf(error)}`));
  const stall = Promise.withResolvers<string>();
  const ending = Promise.race([signalled(), stall.promise]);

  const page = await servePage(context, { ...wired, jobTimes: () => daemon.jobTimes });
  daemon.announce();
  // The position is brought up to date before anything is decided, and the funding rate is known.
  const guarded = daemon.guard().catch(() => {});
  const ready = guarded.then(() => daemon.recordMarket()).catch(() => {});
  const heartbeat = async () => {
    if (!stallOf(daemon.jobTimes, wired.setup.timeframeMs, clock.now())) await notifier.heartbeat();
  };
  const round = { everyMs: config.guard_interval };
  const minute = (second: number) => ({ everyMs: MINUTE_MS, offsetMs: second * SECOND_MS });
  const afterClose = { everyMs: 10 * SECOND_MS, offsetMs: 2 * SECOND_MS };
  const unschedule = schedule(
    [
      { name: 'guard', ...round, stallMs: GUARD_STALL_MS, run: () => daemon.guard() },
      { name: 'cycle', ...afterClose, stallMs: CYCLE_STALL_MS, run: () => ready.then(() => daemon.cycle()) },
      { name: 'learning', ...round, run: () => daemon.learn() },
      { name: 'recording', ...minute(7), run: () => ready.then(() => daemon.recordMarket()) },
      { name: 'news', ...minute(45), run: () => daemon.refreshNews() },
      { name: 'notifications', everyMs: SECOND_MS, run: () => notifier.deliver() },
      { name: 'heartbeat', ...minute(20), run: heartbeat },
    ],
    { clock, log, onStall: stall.resolve },
  );
  notifier.listen((name) => daemon.loop.guard.obeyUnstored(name));

  const stalledJob = await ending;
  unschedule();
  if (stalledJob) daemon.alert('stalled', `The ${stalledJob} job has not finished for minutes.`);
  const safe = await shutDown(wired);
  await Promise.all([notifier.stop(), page?.close()]);
  wired.close();
  // A model call may still be open, and its answer must not be traded.
  process.exit(safe && !stalledJob ? 0 : 1);
}

/** The handlers stay, so that a second signal cannot end the process between an entry and its stop. */
function signalled(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}

/** Returns false if the position may be left without its stop. */
async function shutDown({ daemon, notifier }: Wired): Promise<boolean> {
  await Promise.race([daemon.windDown(secondsUpTo(WIND_DOWN_SECONDS)), sleep(WIND_DOWN_SECONDS * SECOND_MS)]);
  const safe = daemon.signOff();
  await Promise.race([notifier.deliver(), sleep(LAST_MESSAGES_MS)]);
  return safe;
}
