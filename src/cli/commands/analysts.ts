// The `analysts` command, and its subcommands that change who is in charge.
import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { promote, undoPromotion } from '../../learn/roster.ts';
import { oneLine } from '../../lib/text.ts';
import { analystsOf } from '../../report/views/analysts.ts';
import { analystTable } from '../support/analyst-table.ts';
import { show } from '../support/output.ts';

export default async function analysts(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const rows = analystsOf(journal, setup);
  const waiting = rows.find(({ promotion }) => promotion === 'awaiting_approval');
  show(options, rows, () => [
    ...analystTable(rows),
    '',
    "Each analyst's signals are traded on paper at the starting size. The return, and the edge as an annual Sharpe ratio,",
    'are after trading and model costs. A signal is right if price stands further in its direction a day later.',
    ...(rows.some(({ remembered }) => remembered)
      ? [
          "A dry run lies before the model's training cutoff. The model may remember those days, so they are no evidence.",
        ]
      : []),
    '',
    ...rows.map(({ name, confidence }) => oneLine(`${name}: ${confidence.sentence}`)),
    ...(waiting ? ['', `${waiting.name} has earned a promotion. To approve it: looptrader playbook approve`] : []),
  ]);
}

export async function promoteAnalyst(options: JournalOptions, name: string): Promise<void> {
  const { journal, setup } = await openJournal(options, { create: true });
  const result = promote(journal, setup, name);
  show(options, result, () => [result.message]);
}

export async function undo(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const result = undoPromotion(journal, setup);
  show(options, result, () => [result.message]);
}
