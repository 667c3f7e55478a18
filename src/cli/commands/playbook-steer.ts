// The `playbook` commands that change, export or import the playbook.

import { statSync } from 'node:fs';
import { isJournalPath } from '../../app/history.ts';
import { type JournalOptions, openJournal, openRecorded } from '../../app/journal.ts';
import { readSettingsFile } from '../../config/file.ts';
import { importJournal } from '../../learn/experience.ts';
import { exportPlaybook, importPlaybook, parsePlaybook } from '../../learn/portable.ts';
import { approve, pin, rollback, type SteerResult, unpin } from '../../learn/steer.ts';
import { InputError } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import { print, show } from '../support/output.ts';

function tell(options: JournalOptions, result: SteerResult): void {
  show(options, result, () => [result.message, ...result.changes.map((change) => `  ${oneLine(change)}`)]);
}

export async function rollBack(options: JournalOptions, version?: number): Promise<void> {
  const { journal, setup } = await openJournal(options);
  tell(options, rollback(journal, setup, Date.now(), version));
}

export async function approveProposal(options: JournalOptions, id?: number): Promise<void> {
  const { journal, setup } = await openJournal(options);
  tell(options, approve(journal, setup, Date.now(), id));
}

export async function pinPlaybook(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options, { create: true });
  tell(options, pin(journal, setup));
}

export async function unpinPlaybook(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  tell(options, unpin(journal, setup));
}

export async function exportFile(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  print(JSON.stringify(exportPlaybook(journal, setup), null, 2));
}

export async function importFile(options: JournalOptions, path: string): Promise<void> {
  if (isJournalPath(path)) return importOtherJournal(options, path);
  // The file is read first, so that a bad file creates no journal.
  const file = parsePlaybook(readSettingsFile(path), path, Date.now());
  const { journal, setup } = await openJournal(options, { create: true });
  tell(options, importPlaybook(journal, setup, Date.now(), file));
}

async function importOtherJournal(options: JournalOptions, path: string): Promise<void> {
  const source = openRecorded(path);
  try {
    const target = await openJournal(options, { create: true });
    const [theirs, ours] = [statSync(path), statSync(target.journal.path)];
    if (theirs.ino === ours.ino && theirs.dev === ours.dev)
      throw new InputError(`${path} is this bot's own journal. Name the journal of the bot that you are moving from.`);
    tell(options, importJournal(source, target, Date.now()));
  } finally {
    source.journal.close();
  }
}
