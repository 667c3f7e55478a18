import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { InputError, messageOf } from '../lib/errors.ts';

/**
 * The right to trade from a journal, as a function that gives it up; null if another process has it. It is a file
 * lock, which the system drops when its holder dies, so a crash leaves nothing to clean up.
 */
export function tryLock(journalPath: string, waitMs = 500): (() => void) | null {
  let db: Database.Database | undefined;
  try {
    mkdirSync(dirname(journalPath), { recursive: true });
    db = new Database(`${journalPath}.lock`, { timeout: waitMs });
    db.pragma('journal_mode = MEMORY');
    db.exec('BEGIN EXCLUSIVE');
    return db.close.bind(db);
  } catch (error) {
    db?.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return null;
    throw new InputError(`${dirname(journalPath)} cannot hold the journal: ${messageOf(error)}.`);
  }
}

export function daemonRuns(journalPath: string): boolean {
  if (!existsSync(`${journalPath}.lock`)) return false;
  const release = tryLock(journalPath, 0);
  release?.();
  return release === null;
}
