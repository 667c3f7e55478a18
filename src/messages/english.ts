// The English sentences for the loop's events, as logs and notifications show them.
import type { Breaker } from '../domain/breakers.ts';
import { BLOCKERS, type Blocker } from '../domain/decision.ts';
import type { Alert, EventOf } from '../domain/events.ts';
import type { Position } from '../domain/position.ts';
import type { Review } from '../domain/review.ts';
import type { Signal } from '../domain/signal.ts';
import { type ClosedTrade, EXIT_REASONS, type Fill } from '../domain/trade.ts';
import { formatNumber, money, signed } from '../lib/format.ts';
import { minuteText } from '../lib/time.ts';
import { ALERT_TEXTS } from '../report/views/alerts.ts';
import { ACCOUNTS, english as actions } from './actions/english.ts';
import type { Subject } from './actions/subject.ts';

type TradeResult = Pick<ClosedTrade, 'id' | 'side' | 'quantity' | 'entryPrice' | 'exitPrice' | 'exitReason' | 'netPnl'>;

const ALERT_ENDINGS: Record<Alert, string> = {
  market_data: 'Market data is back.',
  venue: 'The venue answers again.',
  venue_config: 'The venue accepts the account again.',
  foreign_activity: "Only this bot's size and orders remain on the symbol.",
  books_disagree: 'The journal and the venue agree again.',
  stop_failed: 'The stop no longer needs attention.',
  stray_stop: 'The old stops are gone.',
  exit_blocked: 'The exit is no longer blocked.',
  second_daemon: 'The alert about a second daemon is lifted.',
  unsafe_shutdown: 'The position is guarded again.',
  stalled: 'The daemon runs again.',
  model: 'The model answers again.',
  budget: 'The model budget allows calls again.',
  news: 'News is back.',
  journal: 'The journal can be written again.',
};

const BREAKERS: Record<Breaker, string> = {
  daily_loss: 'daily loss',
  drawdown: 'drawdown',
  loss_streak: 'losing streak',
};

const spaced = (name: string) => name.replaceAll('_', ' ');
const at = (price: number | undefined) => (price === undefined ? '' : ` at ${formatNumber(price)}`);

export const english = {
  /** The separator between two sentences on one line. */
  gap: ' ',
  actions,
  accounts: { paper: 'paper', testnet: 'testnet', live: 'live' },
  happenedAt: (time: number) => `happened ${minuteText(time)} UTC`,
  repeated: (times: number) => `${times} times, this is the last`,
  test: 'This is a test. Signals will arrive here.',

  started: ({ mode, venue, symbol, timeframe, analyst, equity }: EventOf<'started'>) =>
    `Started in ${mode} mode: ${symbol} on ${venue}, ${timeframe} candles, analyst ${analyst}, equity ${money(equity)} USDT.`,
  changed: (changes: string[]) =>
    `Settings changed since the last run, and apply to any open position: ${changes.join(', ')}.`,
  stopped: ({ account, coin }: Subject, position: Position | null) => {
    if (!position) return 'Stopped, with no position open.';
    const stop =
      account === 'paper'
        ? 'is checked against the missed candles at the next start'
        : 'stays on the venue, but no longer trails';
    return `Stopped with a ${account} ${position.side} of ${formatNumber(position.quantity)} ${coin} open. Its stop at ${formatNumber(position.stopPrice)} ${stop}.`;
  },

  signal: (
    analyst: string,
    { action, confidence, technical_view, news_view }: Omit<Signal, 'reason'>,
    price: number | undefined,
  ) =>
    `Analyst ${analyst} says ${spaced(action)}${at(price)} ` +
    `(confidence ${Math.round(confidence)}, chart ${technical_view}, news ${news_view === 'no_data' ? 'none' : news_view}).`,
  unanswered: (analyst: string, rule: Blocker) =>
    `No signal from analyst ${analyst}, so this is a hold: ${BLOCKERS[rule]}.`,
  ordered: ({ account }: Subject) => `The ${account} order was sent.`,
  closing: ({ account }: Subject) => `The ${account} position is being closed at market.`,
  blocked: (rule: Blocker) => `NO TRADE: ${BLOCKERS[rule]}.`,
  details: (text: string) => `Details: ${text}`,
  reason: (text: string) => `Reason: ${text}`,

  fill: ({ account, coin }: Subject, tradeId: number, role: EventOf<'fill'>['role'], fill: Fill) =>
    `${ACCOUNTS[account]} trade ${tradeId}: ${fill.side === 'buy' ? 'bought' : 'sold'} ${formatNumber(fill.quantity)} ${coin} ` +
    `at ${formatNumber(fill.price)} to ${role}, fee ${money(fill.fee)} USDT.`,
  closed: ({ account, coin }: Subject, trade: TradeResult) =>
    `${ACCOUNTS[account]} trade ${trade.id} was ended by ${EXIT_REASONS[trade.exitReason]}: ${trade.side} ${formatNumber(trade.quantity)} ${coin} ` +
    `from ${formatNumber(trade.entryPrice)} to ${formatNumber(trade.exitPrice)}, net ${signed(trade.netPnl)} USDT.`,
  equity: (equity: number) => `Equity is ${money(equity)} USDT.`,
  reviewed: (
    { account }: Subject,
    analyst: string,
    trade: Pick<ClosedTrade, 'id' | 'netPnl'>,
    { outcome, mistake_type }: Review,
  ) =>
    `Analyst ${analyst} reviewed ${account} trade ${trade.id} (${outcome}, ${signed(trade.netPnl)} USDT): ` +
    `${mistake_type === 'none' ? 'no mistake' : `the mistake was "${spaced(mistake_type)}"`}.`,
  lesson: (text: string) => `Lesson: ${text}`,

  playbook: (analyst: string, { outcome, version }: EventOf<'playbook'>) =>
    ({
      adopted: `Playbook version ${version} is adopted for analyst ${analyst}.`,
      rejected: `A playbook proposal from analyst ${analyst} was rejected, so version ${version} stays.`,
      awaiting_approval: `A playbook proposal from analyst ${analyst} waits for a person to approve it. Until then version ${version} stays.`,
      rolled_back: `The playbook was rolled back, and is now version ${version}.`,
    })[outcome],
  size: ({ from, to }: EventOf<'size'>) =>
    `The ceiling on size ${to < from ? 'falls' : 'rises'} from ${from}% to ${to}%.`,

  promotion: ({ outcome, name, replaced, by }: EventOf<'promotion'>) =>
    ({
      promoted: `${name} is now in charge${by === 'person' ? ", by a person's choice" : ''}, and ${replaced} goes on as a challenger.`,
      awaiting_approval: `${name} has earned the place of ${replaced}. Approve it with /approve or \`looptrader playbook approve\`.`,
      ended: `The configuration has changed, so ${name} is in charge in place of ${replaced}.`,
    })[outcome],
  edge: ({ days, sharpe, low, high }: NonNullable<EventOf<'promotion'>['edge']>) =>
    `Its edge after all costs over ${days} days is a Sharpe ratio of ${signed(sharpe, 1)} (95%: ${signed(low, 1)} to ${signed(high, 1)}).`,
  challenger: ({ name, on }: EventOf<'challenger'>) =>
    `The challenger ${name} ${on ? 'gives no signals' : 'answers again'}.`,

  breaker: ({ breaker, on, until }: EventOf<'breaker'>) => {
    if (!on) return `The ${BREAKERS[breaker]} breaker has lifted.`;
    const end = until === null ? 'a person resumes trading' : `${minuteText(until)} UTC`;
    return `The ${BREAKERS[breaker]} breaker tripped: no new risk until ${end}. Stops and exits keep working.`;
  },
  control: ({ command, until }: EventOf<'control'>): string =>
    ({
      pause: `A person paused trading: no new risk until ${until ? `${minuteText(until)} UTC` : 'it is resumed'}. Stops and exits keep working.`,
      pause_ended: 'The timed pause has ended. A breaker that has tripped still applies.',
      resume: 'A person resumed trading.',
      close: 'A person asked to close any position at market. Trading is not paused by this.',
      flatten:
        'A person asked to flatten: any position is closed at market, and trading is paused until it is resumed.',
    })[command],
  alert: (alert: Alert, on: boolean) => (on ? ALERT_TEXTS : ALERT_ENDINGS)[alert],
};

/** The sentences that every language must provide. */
export type Words = typeof english;
