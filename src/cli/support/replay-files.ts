// Checks and saves the files that `replay` and `demo` write.
import { accessSync, constants, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { CallStore } from '../../journal/calls.ts';
import { copyDatabase } from '../../journal/database.ts';
import { Journal } from '../../journal/journal.ts';
import { PlaybookStore } from '../../journal/playbook.ts';
import { Failure, InputError, messageOf } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import { assertReportPath } from '../../report/page/path.ts';

export interface OutputOptions {
  db?: string;
  report?: string;
  yes?: boolean;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const SET_BY_A_PERSON = ['import', 'approval', 'rollback'];

/** Refuses outputs that cannot or must not be written, before any time or money is spent. */
export async function checkOutputs({ db, report, yes }: OutputOptions): Promise<void> {
  if (report) assertReportPath(report);
  if (db && report && resolve(db) === resolve(report)) throw new InputError('--db and --report name the same file.');
  for (const path of [db, report].filter((path) => path !== undefined)) {
    try {
      let folder = dirname(resolve(path));
      while (!existsSync(folder)) folder = dirname(folder);
      accessSync(`${folder}/.`, constants.W_OK);
    } catch (error) {
      throw new InputError(`${path} cannot be written: ${messageOf(error)}.`);
    }
  }

  const atStake = db && existsSync(db) && statSync(db).size > 0 ? irreplaceableIn(db) : [];
  if (atStake.length === 0 || yes) return;
  const { confirm, onTerminal } = await import('./confirm.ts');
  const holds = `${db} holds ${atStake.join(' and ')}.`;
  if (!onTerminal()) throw new InputError(`${holds} Name another file, or add --yes to replace it.`);
  if (!(await confirm(`${holds} Replace it?`))) throw new Failure(`${db} was left as it is.`);
}

/** Lists what an earlier replay's journal holds that running the replay again for free would not restore. */
function irreplaceableIn(path: string): string[] {
  const journal = new Journal(path);
  try {
    const mode = journal.setup()?.mode;
    if (mode !== 'replay' && mode !== 'demo')
      throw new InputError(`${path} is a daemon's journal, and a replay would replace it. Name another file.`);
    const { calls } = journal.store(CallStore).counts();
    const versions = journal.store(PlaybookStore).versions();
    return [
      calls > 0 && count(calls, 'paid model call'),
      versions.some(({ source }) => SET_BY_A_PERSON.includes(source)) && 'a playbook that a person imported or chose',
    ].filter((part) => part !== false);
  } finally {
    journal.close();
  }
}

/** Copies the journal to `path` atomically. Stop signals are ignored meanwhile, so that no partial file is left. */
export function saveJournal(journal: Journal, path: string): void {
  const draft = `${path}.${process.pid}.partial`;
  const ignore = () => {};
  for (const signal of STOP_SIGNALS) process.on(signal, ignore);
  try {
    mkdirSync(dirname(path), { recursive: true });
    copyDatabase(journal.db, draft);
    for (const suffix of ['-wal', '-shm']) rmSync(path + suffix, { force: true });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new Failure(`${path} cannot be written: ${messageOf(error)}.`);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, ignore);
  }
}
