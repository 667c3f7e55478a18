import { readFileSync, statSync } from 'node:fs';
import { InputError, messageOf } from '../lib/errors.ts';

const MAX_BYTES = 1024 * 1024;

/** The text of a file that a person edits by hand. */
export function readSettingsFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(`${path}: no such file.`);
  if (stats.size > MAX_BYTES) throw new InputError(`${path} is larger than the limit of 1 MiB.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const cause = error instanceof TypeError ? 'it is not UTF-8 text. Save it as UTF-8.' : messageOf(error);
    throw new InputError(`${path} cannot be read: ${cause}`);
  }
}
