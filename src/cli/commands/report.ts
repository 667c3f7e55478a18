import { resolve } from 'node:path';
import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { caveatLine } from '../../report/figures/caveats.ts';
import { computeFigures } from '../../report/figures/figures.ts';
import { saveReport } from '../../report/page/file.ts';
import { show } from '../support/output.ts';

/** Saves the report page and prints its verdict, or prints its figures as JSON. */
export default async function report(options: JournalOptions & { out?: string }): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const now = Date.now();
  const out = options.out ?? 'report.html';
  const saves = options.out !== undefined || !options.json;
  const figures = saves
    ? await saveReport(journal, setup, out, now)
    : journal.store(ReportStore).atOneMoment(() => computeFigures(journal, setup, now).figures);
  journal.close();

  const { verdict, caveats, checklist } = figures;
  show(options, figures, () => [
    `${verdict.headline}. ${verdict.working} ${verdict.learning}`,
    ...caveats.map(caveatLine),
    `Before going live: ${checklist.summary}`,
    `Saved ${resolve(out)}`,
  ]);
}
