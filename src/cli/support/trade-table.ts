import { formatNumber, signed } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import type { TradeView } from '../../report/views/trades.ts';
import { table } from './output.ts';

/** The table of closed trades that `trades` and `demo` print. */
export function tradeTable(trades: TradeView[]): string[] {
  return table(
    ['id', 'side', 'closed (UTC)', 'entry', 'exit', 'net', 'ended by', 'lesson'],
    trades.map((trade) => [
      String(trade.id),
      trade.side,
      minuteText(Date.parse(trade.closed_at)),
      formatNumber(trade.entry_price),
      formatNumber(trade.exit_price),
      signed(trade.net_pnl),
      trade.exit_reason,
      trade.review?.lesson ?? '(not reviewed)',
    ]),
  );
}
