// The `pause`, `resume`, `close` and `flatten` commands.
import { existsSync } from 'node:fs';
import { openJournal } from '../../app/journal.ts';
import { DEFAULT_CONFIG_PATH } from '../../config/load.ts';
import type { ExitCommand } from '../../domain/trade.ts';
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

type ExitOptions = CommonOptions & { yes?: boolean };

export async function close(options: ExitOptions): Promise<number> {
  const result = await exit('close', 'Close the position at market, and go on trading?', options);
  if (!result) return 1;
  const { status, journalFault } = result;
  show(options, status, () => [
    status.paused ? 'Flat. Trading was already paused, and stays so.' : 'Flat. The next signal may open a position.',
  ]);
  if (journalFault !== null) remark(`The journal cannot be used, so it does not hold this exit yet: ${journalFault}.`);
  return 0;
}

export async function flatten(options: ExitOptions): Promise<number> {
  const result = await exit('flatten', 'Close the position at market, and pause?', options);
  if (!result) return 1;
  const { status, journalFault } = result;
  show(options, { ...status, paused: journalFault === null }, () => [
    journalFault === null
      ? 'Flat and paused. `looptrader resume` lets it trade again.'
      : `Flat, but the pause could not be stored: ${journalFault}. Put that right, then run \`looptrader pause\`.`,
  ]);
  return 0;
}

/** Returns null if the person declines, and throws unless the venue was read flat. */
async function exit(name: ExitCommand, question: string, options: ExitOptions) {
  if (!options.yes) {
    if (!onTerminal())
      throw new InputError(`${name} exits the position at market. Without a terminal, confirm with --yes.`);
    if (!(await confirm(question))) return null;
  }
  if (!isConfigured(options)) await botsJournal(options);
  const { flattenAccount } = await import('../../app/flatten.ts');
  return flattenAccount(name, options.config);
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
