import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { csvLine } from '../../report/views/csv.ts';
import { TABLES } from '../../report/views/tables.ts';
import { print } from '../support/output.ts';

/** Prints the journal's trades, decisions or fills as CSV or JSON. */
export default async function exportTable(options: JournalOptions, what: keyof typeof TABLES): Promise<void> {
  const { journal } = await openJournal(options);
  const { columns, rows } = TABLES[what](journal, options.limit);
  journal.close();
  if (options.json) return print(JSON.stringify(rows));
  const lines = rows.map((row) => csvLine(columns.map((column) => row[column])));
  print([csvLine(columns), ...lines].join('\n'));
}
