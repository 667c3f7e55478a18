import { join } from 'node:path';
import { expect } from 'vitest';
import { InputError } from '../../../src/lib/errors.ts';
import { scratch } from '../../support/cli.ts';

export const HEADER = 'time,open,high,low,close,volume';

export const saved = (content, name = 'data.csv') => join(scratch({ [name]: content }), name);

export const lines = (...rows) => `${rows.join('\n')}\n`;

/** A candle file with the same prices at each of these times. */
export const atTimes = (...times) => saved(lines(HEADER, ...times.map((time) => `"${time}",2,3,1,2,5`)));

/** The message with which the file is refused. It must begin with the file's name. */
export function refusal(read, path) {
  try {
    read(path);
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    expect(error.message.slice(0, path.length)).toBe(path);
    return error.message.slice(path.length);
  }
  throw new Error('The file was accepted.');
}

/** What a reader returns, and the notes that it makes. */
export function withNotes(read, path, options = {}) {
  const notes = [];
  return [read(path, { ...options, notes }), notes];
}
