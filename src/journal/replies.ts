import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { InputError, messageOf } from '../lib/errors.ts';
import type { Db } from './database.ts';
import { Store } from './store.ts';

/** "RPLY" in ASCII. */
const APPLICATION_ID = 0x52504c59;

/** The replies that replays have paid for, in a file of their own so that they outlive any one run's journal. */
export class ReplyStore extends Store {
  constructor(path: string) {
    super(open(path));
  }

  get(key: string): string | null {
    return this.sql<string>('SELECT reply FROM replies WHERE key = ?').pluck().get(key) ?? null;
  }

  add(key: string, reply: string): void {
    this.sql('INSERT OR REPLACE INTO replies VALUES (?, ?)').run(key, reply);
  }
}

function open(path: string): Db {
  let db: Db | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    db = new Database(path);
    const empty = db.prepare('SELECT count(*) FROM sqlite_schema').pluck().get() === 0;
    if (!empty && db.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
      throw new Error('it is some other database');
    }
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.exec('CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL) STRICT');
    return db;
  } catch (error) {
    db?.close();
    throw new InputError(`${path} cannot hold the replay's stored replies: ${messageOf(error)}.`);
  }
}
