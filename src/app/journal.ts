// Finds and opens the journal for a command.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Setup } from '../domain/setup.ts';
import { Journal } from '../journal/journal.ts';
import { InputError } from '../lib/errors.ts';

export interface JournalOptions {
  config?: string;
  json?: boolean;
  db?: string;
  limit?: number;
}

export const journalPath = (config: Config): string => join(config.data_dir, 'looptrader.db');

/**
 * Opens the journal that `--db` or the configuration names, with the settings it last ran under. Before the daemon's first
 * run there is no file: a reader then gets an empty journal in memory, and only `create` writes one.
 */
export async function openJournal(
  options: JournalOptions,
  { create = false } = {},
): Promise<{ journal: Journal; setup: Setup }> {
  if (options.db !== undefined) return openRecorded(options.db);

  const [{ loadSettings }, { setupOf }] = await Promise.all([
    import('../config/load.ts'),
    import('../config/setup.ts'),
  ]);
  const { config } = await loadSettings(options.config);
  const path = journalPath(config);
  const journal = new Journal(create || existsSync(path) ? path : undefined);
  const configured = setupOf(config);
  journal.assertBelongsTo(configured);
  // Bounds come from the file as it is now, since every read of the playbook is clamped to them.
  return { journal, setup: { ...(journal.setup() ?? configured), playbook: config.playbook } };
}

/** Opens a journal by its path, on which a loop must have run. */
export function openRecorded(path: string): { journal: Journal; setup: Setup } {
  if (!existsSync(path)) throw new InputError(`${path}: no such file.`);
  const journal = new Journal(path);
  const setup = journal.setup();
  if (setup) return { journal, setup };
  journal.close();
  throw new InputError(`${path} is empty: no loop has run on it.`);
}
