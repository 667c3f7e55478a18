import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type JournalOptions, journalPath } from '../../app/journal.ts';
import { loadSettings } from '../../config/load.ts';
import { copyInto } from '../../journal/upkeep.ts';
import { Failure, InputError, messageOf } from '../../lib/errors.ts';
import { show } from '../support/output.ts';

/** Copies the journal into a new file, which is safe while the daemon runs. */
export default async function backup(options: JournalOptions, given?: string): Promise<void> {
  const source = options.db ?? journalPath((await loadSettings(options.config)).config);
  if (!existsSync(source)) throw new InputError(`There is no journal at ${source} to back up.`);
  const file = fileIn(given ?? join(dirname(source), 'backups/'));
  if (resolve(file).startsWith(`${resolve(source)}-`)) {
    throw new InputError(`SQLite keeps its own files under names such as ${file}. Choose another.`);
  }

  reserve(file);
  try {
    copyInto(source, resolve(file));
  } catch (error) {
    rmSync(file, { force: true });
    throw new Failure(`${source} could not be copied to ${file}: ${messageOf(error)}.`);
  }
  const bytes = statSync(file).size;
  show(options, { source, file, bytes }, () => [`Copied ${source} to ${file} (${Math.ceil(bytes / 1024)} KiB).`]);
}

/** Returns `path` itself or, if it is a folder, a file in it that is named after the current UTC time. */
function fileIn(path: string): string {
  const isFolder = /[/\\]$/.test(path) || (existsSync(path) && statSync(path).isDirectory());
  return isFolder ? join(path, `looptrader-${new Date().toISOString().replace(/[-:.]/g, '')}.db`) : path;
}

/** Creating the file before the copy makes it private from its first byte, and fails if the name is taken. */
function reserve(file: string): void {
  if (existsSync(file)) throw new InputError(`${file} exists, and backup overwrites nothing. Name a new file.`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw new InputError(`${file} cannot be written: ${messageOf(error)}.`);
  }
}
