import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { count, signed } from '../../lib/format.ts';
import { tradesOf } from '../../report/views/trades.ts';
import { show } from '../support/output.ts';
import { tradeTable } from '../support/trade-table.ts';

const DEFAULT_TABLE_ROWS = 20;

/** Lists the newest closed trades with their lessons. */
export default async function trades(options: JournalOptions): Promise<void> {
  const { journal } = await openJournal(options);
  const list = tradesOf(journal, options.limit ?? (options.json ? undefined : DEFAULT_TABLE_ROWS));
  show(options, list, () => {
    if (list.length === 0) return ['No trade has closed yet.'];
    const { closed, wins, netPnl } = journal.trades.totals();
    const more = closed > list.length ? ` These are the newest ${list.length}; --limit shows more.` : '';
    return [
      ...tradeTable(list),
      '',
      `${count(closed, 'trade')}, ${wins} won, ${signed(netPnl)} USDT booked after fees and funding.${more}`,
    ];
  });
}
