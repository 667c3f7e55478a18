// The process that PageCache starts. It writes the page's data and exits.
import { renameSync, writeFileSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import type { Setup } from '../../domain/setup.ts';
import { Journal } from '../../journal/journal.ts';
import { packedPage } from '../page/pack.ts';

export interface PageBuildJob {
  journalPath: string;
  setup: Setup;
  now: number;
  out: string;
}

// On a machine with one core, the guard must get it first.
setPriority(constants.priority.PRIORITY_LOW);
// When memory runs out, Linux ends the largest process, which may be the daemon. This setting picks the builder first.
try {
  writeFileSync('/proc/self/oom_score_adj', '1000', { flag: 'r+' });
} catch {
  // Other systems have no such setting.
}

const { journalPath, setup, now, out }: PageBuildJob = JSON.parse(process.argv[2] ?? '');
const journal = new Journal(journalPath);
const { packed } = packedPage(journal, setup, now);
writeFileSync(`${out}.new`, packed);
renameSync(`${out}.new`, out);
journal.close();
