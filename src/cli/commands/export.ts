import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { InputError } from '../../lib/errors.ts';
import { csvLine } from '../../report/views/csv.ts';
import { exportTable, type RowSelection, type TableName } from '../../report/views/tables.ts';
import { print } from '../support/output.ts';

/** Prints one of the journal's tables as CSV or JSON. */
export default async function exportCommand(options: JournalOptions & RowSelection, name: TableName): Promise<void> {
  const { from = 0, to = Number.POSITIVE_INFINITY } = options;
  if (from >= to) throw new InputError('--to must be later than --from: it is where to stop, and is not included.');
  const { journal, setup } = await openJournal(options);
  const { columns, rows } = exportTable(name, journal, setup, options);
  journal.close();
  if (options.json) return print(JSON.stringify(rows));
  const lines = rows.map((row) => csvLine(columns.map((column) => row[column])));
  print([csvLine(columns), ...lines].join('\n'));
}
