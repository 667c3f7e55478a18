// The `why` and `profit` commands, which print what the chat commands of the same names reply.
import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { oneLine } from '../../lib/text.ts';
import { profitLines, whyLines } from '../../messages/chat/lines.ts';
import { profitOf } from '../../report/views/profit.ts';
import { whyOf } from '../../report/views/why.ts';
import { show } from '../support/output.ts';

export async function why(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const value = whyOf(journal);
  show(options, value, () => whyLines(value, setup).map(oneLine));
}

export async function profit(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const value = profitOf(journal, setup, Date.now());
  show(options, value, () => profitLines(value, setup));
}
