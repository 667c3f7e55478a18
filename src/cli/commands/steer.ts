// The `pause`, `resume` and `flatten` commands.
import { existsSync } from 'node:fs';
import { openJournal } from '../../app/journal.ts';
import { DEFAULT_CONFIG_PATH } from '../../config/load.ts';
import type { Journal } from '../../journal/journal.ts';
import { Failure, InputError, messageOf } from '../../lib/errors.ts';
import { minuteText } from '../../lib/time.ts';
import { type Command, type Control, command, pauseLengthMs } from '../../loop/control.ts';
import { DAEMON_HEALTH } from '../../loop/health.ts';
import { statusOf } from '../../report/views/status.ts';
import { confirm, onTerminal } from '../support/confirm.ts';
import { type CommonOptions, remark, show } from '../support/output.ts';

export async function pause(options: CommonOptions & { for?: string }): Promise<void> {
  const lengthMs = pauseLengthMs(options.for ?? '');
  if (options.for !== undefined && !lengthMs)
    throw new InputError('--for must be a length such as 90m, 2h or 3d, up to a year. Nothing was paused.');
  const { journal, setup } = await botsJournal(options);
  // The daemon ends the pause by the venue's clock, so a slow clock on this machine must not cut it short.
  const until = lengthMs && Math.max(Date.now(), journal.state.get(DAEMON_HEALTH)?.guardAt ?? 0) + lengthMs;
  const stored = store(journal, 'pause', until);
  const end = stored.until ? ` until ${minuteText(stored.until)} UTC` : '';
  show(options, statusOf(journal, setup, Date.now()), () => [
    `Paused${end}: no new risk is taken. Stops and exits go on working. \`looptrader resume\` lifts it.`,
  ]);
  if (until && !stored.until) remark('A pause without an end was already in force, and it was not shortened.');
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
  const { status, journalFault } = await flattenAccount(options.config);
  show(options, { ...status, paused: journalFault === null }, () => [
    journalFault === null
      ? 'Flat and paused. `looptrader resume` lets it trade again.'
      : `Flat, but the pause could not be stored: ${journalFault}. Put that right, then run \`looptrader pause\`.`,
  ]);
  return 0;
}

function store(journal: Journal, name: Command, until?: number): Control {
  try {
    return command(journal, name, until);
  } catch (error) {
    throw new Failure(`The ${name} could not be stored, so nothing has changed: ${messageOf(error)}.`);
  }
}

const isConfigured = ({ config }: CommonOptions) => config !== undefined || existsSync(DEFAULT_CONFIG_PATH);

/** Opens the bot's journal. A folder with no bot is refused, because reporting success there would be dangerous. */
async function botsJournal(options: CommonOptions): ReturnType<typeof openJournal> {
  const configured = isConfigured(options);
  const opened = await openJournal(options, { create: configured });
  if (configured || opened.journal.setup()) return opened;
  throw new InputError(
    `There is no bot in ${process.cwd()}, so nothing was done. Run this in its folder, or give --config.`,
  );
}
