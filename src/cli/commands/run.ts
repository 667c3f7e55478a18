import { setTimeout as sleep } from 'node:timers/promises';
import { createLogger } from '../../adapters/log/logger.ts';
import { useProxy } from '../../adapters/proxy.ts';
import { loadSettings } from '../../config/load.ts';
import { Failure } from '../../lib/errors.ts';
import { SECOND_MS } from '../../lib/time.ts';
import { accessOf } from '../../report/serve/access.ts';
import { stallOf } from '../../report/serve/health.ts';
import { type PageServer, startServer } from '../../report/server.ts';
import { openDaemon, type Surroundings, type Wired } from '../support/daemon.ts';
import type { CommonOptions } from '../support/output.ts';
import { schedule } from '../support/schedule.ts';
import { guardUntilSettled } from '../support/settle.ts';

/** Docker and systemd wait 10 s or more before they kill. An order cut short is picked up at the next start. */
const SHUTDOWN_MS = 8 * SECOND_MS;

export default async function run(options: CommonOptions & { once?: boolean }): Promise<void> {
  const settings = await loadSettings(options.config);
  const around = { ...settings, clock: Date, log: createLogger(settings) };
  useProxy(settings.config, settings.env);
  await (options.once ? runOnce(around) : runUntilStopped(around));
}

async function runOnce(around: Surroundings): Promise<void> {
  const { daemon, notifier, close } = await openDaemon(around);
  await daemon.guard();
  await daemon.chronicle();
  await decideNow(daemon);
  const settled = await guardUntilSettled(daemon);
  await daemon.loop.learn(true);
  await notifier.deliver();
  close();
  const { fault } = daemon.loop.cycle;
  if (fault) throw new Failure(`The newest candle could not be fetched, and is still undecided: ${fault}`);
  if (!settled) throw new Failure('The books and the venue do not agree yet. Run it again, and check the account.');
}

/** A venue can take a moment to publish a candle. If it cannot be asked at all, the candle is left for the next run. */
async function decideNow(daemon: Wired['daemon']): Promise<void> {
  for (let tries = 0; tries < 3 && daemon.undecided(); tries++) {
    await sleep(tries * SECOND_MS);
    await daemon.cycle(Number.POSITIVE_INFINITY);
  }
  if (daemon.undecided() && !daemon.loop.cycle.fault) await daemon.cycle(0);
}

async function runUntilStopped(around: Surroundings): Promise<void> {
  const { config, env, log } = around;
  // Unsafe page settings are refused before anything is written.
  if (config.web.port !== false) accessOf(config, env);
  const wired = await openDaemon(around, async (error, tries) => {
    const waitSeconds = Math.min(2 ** (tries - 1), 30);
    log[tries === 1 || tries % 20 === 0 ? 'warn' : 'debug'](
      `The venue cannot be reached; still trying. ${error.message}`,
    );
    await sleep(waitSeconds * SECOND_MS);
  });
  const { daemon, notifier } = wired;
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, resolve);
  });

  const page = await servePage(around, wired);
  daemon.announce();
  // The position is brought up to date before anything is decided, and the funding rate is known.
  const guarded = daemon.guard().catch(() => {});
  const ready = guarded.then(() => daemon.chronicle()).catch(() => {});
  const heartbeat = async () => {
    if (!stallOf(daemon.pulse, wired.setup.timeframeMs, Date.now())) await notifier.heartbeat();
  };
  const everyRound = `*/${Math.round(config.guard_interval / SECOND_MS)}`;
  const unschedule = schedule(
    [
      { name: 'guard', seconds: everyRound, run: () => daemon.guard() },
      { name: 'cycle', seconds: '2,12,22,32,42,52', run: () => ready.then(() => daemon.cycle()) },
      { name: 'learning', seconds: everyRound, run: () => daemon.learn() },
      { name: 'chronicle', seconds: '7', run: () => ready.then(() => daemon.chronicle()) },
      { name: 'news', seconds: '45', run: () => daemon.refreshNews() },
      { name: 'notifications', seconds: '*', run: () => notifier.deliver() },
      { name: 'heartbeat', seconds: '20', run: heartbeat },
    ],
    log,
  );
  notifier.listen();

  await signalled;
  unschedule();
  await Promise.race([daemon.stop().then(() => notifier.deliver()), sleep(SHUTDOWN_MS)]);
  await Promise.all([notifier.stop(), page?.close()]);
  wired.close();
  // A model call may still be open, and its answer must not be traded.
  process.exit(0);
}

/** The page is a convenience: a port that is taken does not keep the bot from guarding its position. */
async function servePage(around: Surroundings, { daemon, journal, setup }: Wired): Promise<PageServer | null> {
  try {
    const server = await startServer({ ...around, journal, setup, pulse: () => daemon.pulse });
    if (server) around.log.info({ event: 'page', url: server.url }, `The page is at ${server.url}`);
    return server;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    around.log.error(error.message);
    return null;
  }
}
