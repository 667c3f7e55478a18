import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { InputError, messageOf } from '../lib/errors.ts';

/**
 * Takes the exclusive right to trade from a journal. Returns a function that releases it, or null if another process
 * holds it. The system drops the file lock when its holder dies, so a crash leaves nothing to clean up.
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
