// The `status` command: the bot's state, equity, position and alerts, read from its journal.
import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { BLOCKERS, type Blocker } from '../../domain/decision.ts';
import { coinOf, type Setup } from '../../domain/setup.ts';
import { daemonRuns } from '../../journal/lock.ts';
import { count, formatNumber, money, percent, signed } from '../../lib/format.ts';
import { type Status, statusOf } from '../../report/views/status.ts';
import { facts, show } from '../support/output.ts';

export default async function status(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const value = { ...statusOf(journal, setup, Date.now()), running: daemonRuns(journal.path) };
  const { limits } = setup;
  const reasons = value.blocked_by.map((rule) => BLOCKERS[rule as Blocker]).join('; ');
  const idle = value.last_decision_at ? 'not running' : 'not running; start it with `looptrader run`';

  show(options, value, () =>
    facts([
      [
        'Mode',
        `${value.mode}, ${value.symbol} on ${value.venue}, ${value.timeframe} candles, analyst ${value.analyst}`,
      ],
      ['Daemon', value.running ? `running, last guard round ${value.last_guard_at ?? 'not yet'}` : idle],
      ['State', reasons ? `${value.state}: ${reasons}` : value.state],
      ...(value.paused_until ? [['Paused until', value.paused_until] as [string, string]] : []),
      ['Equity', `${money(value.equity)} USDT, on capital of ${money(value.capital)}`],
      ...positionFacts(value, setup),
      ['Daily loss', `${percent(value.daily_loss_pct, 2)} of the ${limits.max_daily_loss_pct}% allowed`],
      ['Drawdown', `${percent(value.drawdown_pct, 2)} of the ${limits.max_drawdown_pct}% allowed`],
      ['Last decision', value.last_decision_at ?? 'none'],
      ['Reviews waiting', String(value.reviews_waiting)],
      ...Object.entries(value.troubles).map(([name, detail]): [string, string] => ['Alert', `${name}: ${detail}`]),
    ]),
  );
}

function positionFacts({ position }: Status, { symbol }: Setup): [string, string][] {
  if (!position) return [['Position', 'flat']];
  const held = `${position.side} ${formatNumber(position.quantity)} ${coinOf(symbol)} from ${formatNumber(position.entry_price)}`;
  const stop = `${formatNumber(position.stop_price)}, ${position.trailing ? 'trailing' : 'hard'}`;
  return [
    ['Position', `${held}, ${signed(position.open_pnl)} USDT open, ${count(position.adds, 'add')}`],
    ['Stop', position.stop_resting ? stop : `${stop}; not confirmed on the venue`],
    ['Opened because', position.thesis],
  ];
}
