import { gzipSync } from 'node:zlib';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import type { Figures } from '../figures/figures.ts';
import { type PageLimits, readPage } from './data.ts';

/** Data of this size, encoded as base64 and added to the script, makes a file of under 5 MB. */
const MAX_PACKED_BYTES = 3_400_000;

const MOST: PageLimits = { trades: 2000, decisions: 25_000, reasons: 25_000 };

/** These limits are tried in order until the page fits. The reasons of old, unexecuted decisions go first. */
const CUTS: PageLimits[] = [
  MOST,
  { ...MOST, reasons: 12_000 },
  { ...MOST, reasons: 5000 },
  { ...MOST, trades: 1000, reasons: 2000 },
  { ...MOST, trades: 400, reasons: 1000 },
  { trades: 100, decisions: 1000, reasons: 200 },
];

/** Builds the page's data as gzipped JSON, dropping the oldest details until it fits the size limit. */
export function packedPage(journal: Journal, setup: Setup, now: number): { packed: Buffer; figures: Figures } {
  const { figures, within } = journal.store(ReportStore).atOneMoment(() => readPage(journal, setup, now, MOST));
  let packed = Buffer.alloc(0);
  for (const limits of CUTS) {
    packed = gzipSync(JSON.stringify(within(limits)));
    if (packed.length <= MAX_PACKED_BYTES) break;
  }
  return { packed, figures };
}
