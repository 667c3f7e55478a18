import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_CONFIG_PATH, loadSettings } from '../../config/load.ts';
import { ACCOUNT } from '../../execute/account.ts';
import type { Journal } from '../../journal/journal.ts';
import { daemonRuns } from '../../journal/lock.ts';
import { Failure, InputError } from '../../lib/errors.ts';
import { command, readControl } from '../../loop/control.ts';
import { statusOf } from '../../report/status.ts';
import { confirm, onTerminal } from '../support/confirm.ts';
import { openJournal } from '../support/journal.ts';
import { type CommonOptions, show } from '../support/output.ts';

const FLATTEN_WAIT_MS = 60_000;
const STILL_OPEN = 'The position is not closed yet, and the command stands. Check `looptrader status` and the account.';

export async function pause(options: CommonOptions): Promise<void> {
  const { journal, setup } = await botsJournal(options);
  command(journal, 'pause');
  show(options, statusOf(journal, setup, Date.now()), () => [
    'Paused: no new risk is taken. Stops and exits go on working. `looptrader resume` lifts it.',
  ]);
}

export async function resume(options: CommonOptions): Promise<void> {
  const { journal, setup } = await botsJournal(options);
  command(journal, 'resume');
  const status = statusOf(journal, setup, Date.now());
  show(options, status, () => [
    status.blocked_by.length === 0
      ? 'Resumed.'
      : `Resumed, but new risk is still blocked by: ${status.blocked_by.join(', ')}.`,
  ]);
}

export async function flatten(options: CommonOptions & { yes?: boolean }): Promise<number> {
  if (!options.yes) {
    if (!onTerminal())
      throw new InputError('flatten closes the position at market. Without a terminal, confirm with --yes.');
    if (!(await confirm('Close the position at market, and pause?'))) return 1;
  }
  const { journal, setup } = await botsJournal(options);
  if (!journal.setup())
    throw new InputError(`No bot has run on ${resolve(journal.path)}, so nothing was closed. Is this its folder?`);
  command(journal, 'flatten');
  if (daemonRuns(journal.path)) await waitForDaemon(journal);
  else if (journal.state.get(ACCOUNT)) await flattenAlone(options);
  show(options, statusOf(journal, setup, Date.now()), () => [
    'Flat and paused. `looptrader resume` lets it trade again.',
  ]);
  return 0;
}

/** In the wrong folder, "flat and paused" would be a dangerous thing to be told. */
async function botsJournal(options: CommonOptions): ReturnType<typeof openJournal> {
  const configured = options.config !== undefined || existsSync(DEFAULT_CONFIG_PATH);
  const opened = await openJournal(options, { create: configured });
  if (configured || opened.journal.setup()) return opened;
  throw new InputError(
    `There is no bot in ${process.cwd()}, so nothing was done. Run this in its folder, or give --config.`,
  );
}

async function waitForDaemon(journal: Journal): Promise<void> {
  const { flattens } = readControl(journal);
  for (const deadline = Date.now() + FLATTEN_WAIT_MS; Date.now() < deadline; await sleep(200)) {
    const account = journal.state.get(ACCOUNT);
    if (account && account.obeyed.flattens >= flattens && !account.exitWanted) return;
  }
  throw new Failure(STILL_OPEN);
}

/** Runs the daemon's own guard, and nothing else. */
async function flattenAlone(options: CommonOptions): Promise<void> {
  const [{ openDaemon }, { guardUntilSettled }, { createLogger }, { useProxy }] = await Promise.all([
    import('../support/daemon.ts'),
    import('../support/settle.ts'),
    import('../../adapters/log/logger.ts'),
    import('../../adapters/proxy.ts'),
  ]);
  const settings = await loadSettings(options.config);
  useProxy(settings.config, settings.env);
  const log = createLogger({ ...settings, out: process.stderr });
  const { daemon, notifier, close } = await openDaemon({ ...settings, clock: Date, log, guardOnly: true });
  const settled = await guardUntilSettled(daemon);
  await notifier.deliver();
  close();
  if (!settled) throw new Failure(STILL_OPEN);
}
