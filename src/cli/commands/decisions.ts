import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { formatNumber } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import { minuteText } from '../../lib/time.ts';
import { type DecisionView, decisionsOf } from '../../report/views/decisions.ts';
import { show, table } from '../support/output.ts';

const DEFAULT_TABLE_ROWS = 20;

/** Lists the newest decisions. */
export default async function decisions(options: JournalOptions): Promise<void> {
  const { journal } = await openJournal(options);
  const list = decisionsOf(journal, options.limit ?? (options.json ? undefined : DEFAULT_TABLE_ROWS));
  show(options, list, () => {
    if (list.length === 0) return ['No decisions yet.'];
    const header = ['id', 'time (UTC)', 'price', 'action', 'conf', 'chart', 'news', 'result', 'reason'];
    const analysts = [...new Set(list.map(({ analyst }) => analyst))].join(' and ');
    const footer = `The newest ${list.length} of ${journal.decisions.count()}, by ${oneLine(analysts)}. \`decisions show ID\` prints one in full.`;
    return [...table(header, list.map(rowOf)), '', footer];
  });
}

/** When the analyst did not answer, the recorded hold has no real views or confidence, so none are shown. */
function rowOf(decision: DecisionView): string[] {
  const { id, time, price, action, confidence, technical_view, news_view, reason } = decision;
  return [
    String(id),
    minuteText(Date.parse(time)),
    price === null ? '-' : formatNumber(price),
    action,
    ...(decision.answered ? [formatNumber(confidence), technical_view, news_view] : ['-', '-', '-']),
    decision.executed ? 'executed' : (decision.blocked_by ?? '-'),
    reason,
  ];
}
