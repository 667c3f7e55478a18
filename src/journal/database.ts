import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { InputError, messageOf } from '../lib/errors.ts';
import { packagePath } from '../lib/paths.ts';

export type Db = Database.Database;

export const IN_MEMORY = ':memory:';

/** "LOOP" in ASCII. It marks a file as ours, so that another program's database is never written to. */
const APPLICATION_ID = 0x4c4f4f50;

/** Opens a journal's file, creating it if need be, at the newest format. */
export function openDatabase(path: string, migrationsDir = packagePath('migrations')): Db {
  const migrations = readdirSync(migrationsDir)
    .filter((name) => name.endsWith('.sql'))
    .sort()
    .map((name) => ({ version: Number.parseInt(name, 10), file: join(migrationsDir, name) }));
  const newest = migrations.at(-1)?.version ?? 0;

  const { db, version } = connect(path, newest);
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = NORMAL');
  db.pragma('cache_size = -2000');
  if (version === newest) return db;

  if (version > 0) copyDatabase(db, `${path}.v${version}.bak`);
  const migrate = db.transaction(() => {
    // Read again under the write lock: another process may have migrated since.
    const current = formatVersion(db);
    for (const { version, file } of migrations) if (version > current) db.exec(readFileSync(file, 'utf8'));
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${newest}`);
  });
  migrate.immediate();
  return db;
}

/** Whether SQLite raised the error. */
export const isJournalError = (error: unknown): boolean => error instanceof Database.SqliteError;

/** False for an error which shows that the file, or a value in it, is damaged. */
export const isPassing = (error: unknown): boolean =>
  !(error instanceof SyntaxError || /^SQLITE_(CORRUPT|NOTADB)/.test(String((error as { code?: string }).code)));

/** A consistent single-file copy, safe while another process writes. */
export function copyDatabase(db: Db, destination: string): void {
  if (existsSync(destination)) rmSync(destination);
  db.prepare('VACUUM INTO ?').run(destination);
}

const formatVersion = (db: Db) => db.pragma('user_version', { simple: true }) as number;

/** Opens the file, and refuses another program's or a newer version's before anything is written to it. */
function connect(path: string, newest: number): { db: Db; version: number } {
  let db: Db | undefined;
  try {
    if (path !== IN_MEMORY) mkdirSync(dirname(path), { recursive: true });
    db = new Database(path);
    const version = formatVersion(db);
    const empty = db.prepare('SELECT count(*) FROM sqlite_schema').pluck().get() === 0;
    if (!empty && db.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
      throw new Error('it is not a looptrader journal');
    }
    if (version > newest) {
      throw new Error(`a newer looptrader wrote it (format ${version}; this one reads up to ${newest}), so upgrade`);
    }
    return { db, version };
  } catch (error) {
    db?.close();
    throw new InputError(`${path} cannot be opened: ${messageOf(error)}.`);
  }
}
