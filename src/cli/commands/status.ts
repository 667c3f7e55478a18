// The `status` command: the bot's state, equity, position and alerts, read from its journal.
import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { BLOCKERS } from '../../domain/decision.ts';
import { sendsOrders } from '../../domain/modes.ts';
import { coinOf, type Setup } from '../../domain/setup.ts';
import { EXIT_REASONS } from '../../domain/trade.ts';
import { daemonRuns } from '../../journal/lock.ts';
import { edgeReport } from '../../learn/edge/report.ts';
import { count, formatNumber, money, percent, signed } from '../../lib/format.ts';
import { SECOND_MS } from '../../lib/time.ts';
import { type Status, statusOf } from '../../report/views/status.ts';
import { facts, show } from '../support/output.ts';

/** The journal does not hold `guard_interval`, so staleness is judged by the longest that it may be. */
const SLOWEST_GUARD_MS = 30 * SECOND_MS;

export default async function status(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const running = daemonRuns(journal.path);
  const edge = edgeReport(journal, setup);
  const value = { ...statusOf(journal, setup, Date.now(), running ? SLOWEST_GUARD_MS : undefined), edge, running };
  const ceiling = edge.size_ceiling_pct === null ? '' : ` Size is at most ${formatNumber(edge.size_ceiling_pct)}%.`;
  const { limits } = setup;
  const reasons = value.blocked_by.map((rule) => BLOCKERS[rule]).join('; ');
  const idle = value.last_decision_at ? 'not running' : 'not running; start it with `looptrader run`';

  show(options, value, () =>
    facts([
      [
        'Mode',
        `${value.mode}, ${value.symbol} on ${value.venue}, ${value.timeframe} candles, analyst ${value.analyst}`,
      ],
      ['Daemon', value.running ? `running, last guard round ${value.last_guard_at ?? 'not yet'}` : idle],
      ['State', reasons ? `${value.state.replace('_', ' ')}: ${reasons}` : value.state],
      ...factIf('Paused until', value.paused_until),
      ...factIf('Closing', value.closing && `by ${EXIT_REASONS[value.closing]}, not confirmed yet`),
      ...factIf('Figures as of', value.as_of && `${value.as_of}${value.stale ? ', which is out of date' : ''}`),
      ['Equity', `${money(value.equity)} USDT, on capital of ${money(value.capital)}`],
      ...positionFacts(value, setup),
      ['Daily loss', `${percent(value.daily_loss_pct, 2)} of the ${limits.max_daily_loss_pct}% allowed`],
      ['Drawdown', `${percent(value.drawdown_pct, 2)} of the ${limits.max_drawdown_pct}% allowed`],
      ['Edge', edge.sentence + ceiling],
      ['Last decision', value.last_decision_at ?? 'none'],
      ...factIf(
        'Next decision',
        running && (value.asking_since ? 'the analyst is being asked' : value.next_decision_at),
      ),
      ['Reviews waiting', String(value.reviews_waiting)],
      ...Object.entries(value.troubles).map(([name, detail]): [string, string] => ['Alert', `${name}: ${detail}`]),
    ]),
  );
}

const factIf = (label: string, text: string | null | false): [string, string][] => (text ? [[label, text]] : []);

function positionFacts({ position }: Status, { symbol, mode }: Setup): [string, string][] {
  if (!position) return [['Position', 'flat']];
  const held = `${position.side} ${formatNumber(position.quantity)} ${coinOf(symbol)} from ${formatNumber(position.entry_price)}`;
  const stop = `${formatNumber(position.stop_price)}, ${position.trailing ? 'trailing' : 'hard'}`;
  const confirmed = position.stop_resting
    ? `confirmed on the venue at ${position.stop_confirmed_at}`
    : 'not confirmed on the venue';
  return [
    ['Position', `${held}, ${signed(position.open_pnl)} USDT open, ${count(position.adds, 'add')}`],
    ['Stop', sendsOrders(mode) ? `${stop}; ${confirmed}` : stop],
    ['At the stop', `${signed(position.stop_pnl)} USDT after fees`],
    ['Value', `${money(position.value)} USDT, on a margin of ${money(position.margin)} at ${position.leverage}x`],
    ['Opened because', position.thesis],
  ];
}
