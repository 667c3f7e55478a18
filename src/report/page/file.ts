import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { InputError, messageOf } from '../../lib/errors.ts';
import type { Figures } from '../figures/figures.ts';
import { savedPage } from './html.ts';
import { packedPage } from './pack.ts';
import { assertReportPath } from './path.ts';

/** Saves the page as one HTML file that works offline, and returns the figures that it shows. */
export async function saveReport(journal: Journal, setup: Setup, path: string, now: number): Promise<Figures> {
  assertReportPath(path);
  const { packed, figures } = packedPage(journal, setup, now);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, savedPage(packed));
  } catch (error) {
    throw new InputError(`${path} cannot be written: ${messageOf(error)}.`);
  }
  return figures;
}
