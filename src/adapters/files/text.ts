// Reads a file as UTF-8 text in pieces, within limits on its size.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { InputError, messageOf } from '../../lib/errors.ts';
import { truncate } from '../../lib/text.ts';

export const MIB = 1024 * 1024;
/** With small pieces, the garbage collector frees rows while they are young, which saves time and memory. */
const CHUNK_BYTES = 8 * 1024;

/** An error in one row or cell. The caller that knows the file and line turns it into an `InputError`. */
export class RowError extends Error {}

export const isDigitAt = (text: string, at: number): boolean => text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57;

export const quoted = (cell: string): string => `"${truncate(cell, 60)}"`;

/** Returns the file's size. Lines are counted first, where the size allows too many, so that memory never fills. */
export function checkSize(
  path: string,
  maxBytes: number,
  maxLines = Number.POSITIVE_INFINITY,
  minLineBytes = 1,
): number {
  const stats = withPathInErrors(path, () => statSync(path));
  if (!stats.isFile()) throw new InputError(`${path} is a folder, pipe or device. Give a saved file.`);
  if (stats.size > maxBytes) throw new InputError(`${path} is larger than the limit of ${maxBytes / MIB} MiB.`);
  let lines = 0;
  for (const chunk of stats.size / minLineBytes > maxLines ? chunksOf(path) : []) {
    lines += countLines(chunk);
    if (lines > maxLines) throw new InputError(`${path} has more than the limit of ${maxLines / 1e6} million lines.`);
  }
  return stats.size;
}

export function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** Yields the file's text a piece at a time, with every line ending as "\n". */
export function* chunksOf(path: string): Generator<string> {
  const file = withPathInErrors(path, () => openSync(path, 'r'));
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const bytes = new Uint8Array(CHUNK_BYTES);
  try {
    let heldBack = '';
    for (let more = true; more; ) {
      const length = withPathInErrors(path, () => readSync(file, bytes));
      more = length > 0;
      const text = heldBack + withPathInErrors(path, () => decoder.decode(bytes.subarray(0, length), { stream: more }));
      // The other half of a Windows line ending may open the next piece.
      heldBack = more ? (/\r+$/.exec(text.slice(-2))?.[0] ?? '') : '';
      const whole = text.slice(0, text.length - heldBack.length);
      yield whole.includes('\r') ? whole.replace(/\r\r?\n|\r/g, '\n') : whole;
    }
  } finally {
    closeSync(file);
  }
}

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Unpack it if it is an archive, or save it as CSV UTF-8.',
};

function withPathInErrors<T>(path: string, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    throw new InputError(`${path}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}`);
  }
}
