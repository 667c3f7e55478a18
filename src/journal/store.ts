import type { Statement } from 'better-sqlite3';
import type { Db } from './database.ts';

/** A group of tables. Statements are prepared on first use, so a short command pays only for its own. */
export abstract class Store {
  readonly #statements = new Map<string, Statement>();
  protected readonly db: Db;

  constructor(db: Db) {
    this.db = db;
  }

  protected sql<Row = unknown>(source: string): Statement<unknown[], Row> {
    return this.#statements.getOrInsertComputed(source, () => this.db.prepare(source)) as Statement<unknown[], Row>;
  }
}

/** SQLite's "no limit". */
export const ALL = -1;
