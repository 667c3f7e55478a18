import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/journal/database.ts';
import { Journal } from '../../src/journal/journal.ts';
import { cli, cliJson, scratch } from '../support/cli.ts';

function journalIn(cwd) {
  const journal = new Journal(join(cwd, 'data/looptrader.db'));
  journal.state.set('note', 'kept');
  onTestFinished(() => journal.close());
  return journal;
}

/** The shipped migrations, and one from a later version. */
function laterMigrations(sql) {
  const folder = scratch({ '900_later.sql': sql });
  cpSync('migrations', folder, { recursive: true });
  return folder;
}

const formatOf = (path) => {
  const db = new Database(path);
  onTestFinished(() => void db.close());
  return db.pragma('user_version', { simple: true });
};

test('a backup taken in the middle of a write is one private file of all that was committed', async () => {
  const cwd = scratch();
  const journal = journalIn(cwd);
  journal.db.exec('BEGIN IMMEDIATE');
  journal.state.set('note', 'not committed');

  const { file, bytes } = await cliJson(['backup'], { cwd });
  expect(file).toMatch(/^data\/backups\/looptrader-\d{8}T\d+Z\.db$/);
  expect(readdirSync(join(cwd, 'data/backups'))).toHaveLength(1);
  const { size, mode } = statSync(join(cwd, file));
  expect([size, mode & 0o777]).toEqual([bytes, 0o600]);
  const copy = new Journal(join(cwd, file));
  expect(copy.state.get('note')).toBe('kept');
  copy.close();
});

test.each(['mine.db', 'data/looptrader.db', 'data/looptrader.db-journal'])(
  'backup refuses to write %s',
  async (file) => {
    const cwd = scratch({ 'mine.db': 'mine' });
    const journal = journalIn(cwd);
    expect((await cli(['backup', file], { cwd })).status).toBe(2);
    expect(readFileSync(join(cwd, 'mine.db'), 'utf8')).toBe('mine');
    expect(journal.state.get('note')).toBe('kept');
  },
);

test('with no journal, or an unreadable one, nothing is left behind', async () => {
  const cwd = scratch({ 'broken.db': 'not a database, though long enough to look at' });
  expect((await cli(['backup'], { cwd })).status).toBe(2);
  expect((await cli(['backup', 'copy.db', '--db', 'broken.db'], { cwd })).status).toBe(1);
  expect(readdirSync(cwd)).toEqual(['broken.db']);
});

test('backup does not migrate what it copies', async () => {
  const cwd = scratch();
  const { db, path } = journalIn(cwd);
  db.pragma('user_version = 1');
  await cliJson(['backup', 'old.db'], { cwd });
  expect([formatOf(path), formatOf(join(cwd, 'old.db'))]).toEqual([1, 1]);
});

test('a journal written by version 0.1.0 opens whole', async () => {
  const cwd = scratch();
  const db = new Database(join(cwd, 'old.db'));
  db.exec(readFileSync(join(import.meta.dirname, 'journal-0.1.0.sql'), 'utf8')).close();
  const read = (...args) => cliJson([...args, '--db', 'old.db'], { cwd });

  expect(await read('status')).toMatchObject({
    equity: expect.closeTo(9996.95),
    losses_in_a_row: 1,
    position: { side: 'long', quantity: 0.0269, stop_price: 52_403.6 },
  });
  expect(await read('trades')).toMatchObject([
    { net_pnl: expect.closeTo(-2.04), review: { outcome: 'loss' }, fills: [{ side: 'buy' }, { side: 'sell' }] },
  ]);
  expect(await read('decisions')).toMatchObject([{ executed: true }, { executed: true }]);
  expect(await read('decisions', 'show', '2')).toMatchObject({ call: { user: expect.stringContaining('Fed holds') } });
  expect(await read('playbook', 'log')).toMatchObject([{ version: 1, params: { min_confidence: 65 } }]);
});

test('a migration first saves the journal as it was', () => {
  const { path } = journalIn(scratch());
  const format = formatOf(path);
  openDatabase(path, laterMigrations('DELETE FROM state;')).close();

  expect(formatOf(path)).toBe(900);
  const saved = new Journal(`${path}.v${format}.bak`);
  expect(saved.state.get('note')).toBe('kept');
  saved.close();
});

test('a migration that fails changes nothing', () => {
  const journal = journalIn(scratch());
  const format = formatOf(journal.path);
  expect(() => openDatabase(journal.path, laterMigrations('DELETE FROM state; NOT SQL;'))).toThrow();
  expect([formatOf(journal.path), journal.state.get('note')]).toEqual([format, 'kept']);
});

test('a journal from a newer version is refused untouched', async () => {
  const cwd = scratch();
  const path = join(cwd, 'data/looptrader.db');
  openDatabase(path, laterMigrations('CREATE TABLE later (id);')).close();
  const before = readFileSync(path);

  expect(await cli(['status'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('newer looptrader'),
  });
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(join(cwd, 'data'))).toEqual(['looptrader.db']);
});
