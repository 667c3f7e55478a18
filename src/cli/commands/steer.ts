import { existsSync } from 'node:fs';
import { openJournal } from '../../app/journal.ts';
import { DEFAULT_CONFIG_PATH, loadSettings } from '../../config/load.ts';
import type { Journal } from '../../journal/journal.ts';
import { Failure, InputError, messageOf } from '../../lib/errors.ts';
import { type Command, command } from '../../loop/control.ts';
import { statusOf } from '../../report/views/status.ts';
import { confirm, onTerminal } from '../support/confirm.ts';
import { type CommonOptions, show } from '../support/output.ts';

export async function pause(options: CommonOptions): Promise<void> {
  const { journal, setup } = await botsJournal(options);
  store(journal, 'pause');
  show(options, statusOf(journal, setup, Date.now()), () => [
    'Paused: no new risk is taken. Stops and exits go on working. `looptrader resume` lifts it.',
  ]);
}

export async function resume(options: CommonOptions): Promise<void> {
  const { journal, setup } = await botsJournal(options);
  store(journal, 'resume');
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
  if (!isConfigured(options)) await botsJournal(options);
  const { flattenAccount } = await import('../../app/flatten.ts');
  const { status, journalFault } = await flattenAccount(await loadSettings(options.config));
  show(options, { ...status, paused: journalFault === null }, () => [
    journalFault === null
      ? 'Flat and paused. `looptrader resume` lets it trade again.'
      : `Flat, but the pause could not be stored: ${journalFault}. Put that right, then run \`looptrader pause\`.`,
  ]);
  return 0;
}

function store(journal: Journal, name: Command): void {
  try {
    command(journal, name);
  } catch (error) {
    throw new Failure(`The ${name} could not be stored, so nothing has changed: ${messageOf(error)}.`);
  }
}

const isConfigured = ({ config }: CommonOptions) => config !== undefined || existsSync(DEFAULT_CONFIG_PATH);

/** In the wrong folder, "flat and paused" would be a dangerous thing to be told. */
async function botsJournal(options: CommonOptions): ReturnType<typeof openJournal> {
  const configured = isConfigured(options);
  const opened = await openJournal(options, { create: configured });
  if (configured || opened.journal.setup()) return opened;
  throw new InputError(
    `There is no bot in ${process.cwd()}, so nothing was done. Run this in its folder, or give --config.`,
  );
}
