// Serves the page for a daemon, from before it has reached the venue.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setupOf } from '../config/setup.ts';
import { Journal } from '../journal/journal.ts';
import { standingOf } from '../learn/roster.ts';
import { Failure } from '../lib/errors.ts';
import { SECOND_MS } from '../lib/time.ts';
import type { ServedDaemon } from '../report/serve/routes.ts';
import { type PageServer, startServer } from '../report/serve/server.ts';
import type { DaemonContext } from './daemon.ts';
import { journalPath } from './journal.ts';

/** A start-up that is over in this time needs no page in between. */
const QUICK_START_MS = 2 * SECOND_MS;

/** The page is a convenience: a port that is taken does not keep the bot from guarding its position. */
export async function servePage({ config, env, log }: DaemonContext, daemon: ServedDaemon): Promise<PageServer | null> {
  const level = daemon.jobTimes() ? 'info' : 'debug';
  try {
    const server = await startServer({ ...daemon, config, env });
    if (server) log[level]({ event: 'page', url: server.url }, `The page is at ${server.url}`);
    return server;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (level === 'info') log.error(error.message);
    return null;
  }
}

/** Waits for the daemon to open. If that takes a while, the last run's journal is served until then. */
export async function servingMeanwhile<Opened>(context: DaemonContext, opening: Promise<Opened>): Promise<Opened> {
  const { config, clock } = context;
  const slow = await Promise.race([opening.then(() => false), sleep(QUICK_START_MS, true, { ref: false })]);
  if (!slow || config.web.port === false) return opening;

  const path = journalPath(config);
  const journal = new Journal(existsSync(path) ? path : undefined);
  const configured = setupOf(config);
  // A new capital applies only once the daemon has carried the account over to it.
  const { capital } = journal.setup() ?? configured;
  const setup = { ...configured, capital, analyst: standingOf(journal, configured).inCharge };
  const server = await servePage(context, { journal, setup, clock, jobTimes: () => null });
  try {
    return await opening;
  } finally {
    await server?.close();
    journal.close();
  }
}
