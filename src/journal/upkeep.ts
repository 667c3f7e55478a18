// Work on a journal's file that must leave it as it is, where opening it as a Journal would migrate it.
import Database from 'better-sqlite3';
import { type Db, IN_MEMORY, openDatabase } from './database.ts';

function using<T>(db: Db, work: (db: Db) => T): T {
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** Not read-only, since such a connection leaves its -wal and -shm files behind. */
const visit = <T>(path: string, work: (db: Db) => T): T => using(new Database(path, { fileMustExist: true }), work);

const markOf = (db: Db) => ({
  application: db.pragma('application_id', { simple: true }),
  format: db.pragma('user_version', { simple: true }) as number,
});

/** `damage` is SQLite's first complaint, if it has one. `outdated` means that the next start will migrate the file. */
export function examine(path: string): { damage: string | null; outdated: boolean } {
  const newest = using(openDatabase(IN_MEMORY), markOf);
  return visit(path, (db) => {
    const { application, format } = markOf(db);
    const blank = db.prepare('SELECT count(*) FROM sqlite_schema').pluck().get() === 0;
    const verdict = String(db.pragma('quick_check(1)', { simple: true }));
    return {
      damage: verdict === 'ok' ? null : verdict,
      outdated: (blank || application === newest.application) && format < newest.format,
    };
  });
}

/** Writes the journal as of one moment into an empty file. A daemon that is writing meanwhile is not held up. */
export function copyInto(path: string, emptyFile: string): void {
  visit(path, (db) => db.prepare('VACUUM INTO ?').run(emptyFile));
}
