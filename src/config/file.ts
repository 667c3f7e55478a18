import { readFileSync, statSync } from 'node:fs';
import { InputError, messageOf } from '../lib/errors.ts';

const MAX_BYTES = 1024 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EACCES: 'this user may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8',
};

/** Reads the configuration or `.env` as UTF-8 with Unix line ends. Throws `InputError` with the cause on failure. */
export function readSettingsFile(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_BYTES) throw new Error('it is larger than the limit of 1 MiB');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new InputError(`${path}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}.`);
  }
}
