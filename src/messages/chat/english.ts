import { BLOCKERS, type Blocker } from '../../domain/decision.ts';
import type { Rule } from '../../domain/playbook.ts';
import type { RosterResult } from '../../learn/roster.ts';
import type { SteerResult } from '../../learn/steer.ts';
import { count, formatNumber, money, percent, signed } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import type { AnalystRow } from '../../report/views/analysts.ts';
import type { Profit } from '../../report/views/profit.ts';
import type { Status } from '../../report/views/status.ts';
import type { Why } from '../../report/views/why.ts';
import type { Subject } from '../actions/subject.ts';
import type { Day } from './lines.ts';

const ROLES = {
  in_charge: 'in charge',
  challenger: 'challenger',
  baseline: 'baseline',
  when_flat: 'next, once the bot is flat',
  awaiting_approval: 'has earned the place; /approve gives it',
};
const PERIODS = { today: 'Today (UTC)', week: 'Last 7 days', month: 'Last 30 days', all: 'All time' };

/** The English replies to chat commands, and the daily summary. */
export const english = {
  help: [
    '/status: equity, position and anything that blocks trading',
    '/why: the last decision, holds included, and why the position was opened',
    '/profit: the result today, over 7 and 30 days, and in all',
    '/trades [n]: the last closed trades, with their lessons',
    '/playbook: the parameters and rules in force',
    '/analysts: the analyst in charge beside its challengers',
    '/pause [2h]: take no new risk, for that long or until /resume; stops keep working',
    '/resume: trade again, and lift a drawdown breaker',
    '/close: close the position and go on trading, once confirmed',
    '/flatten: close the position and pause, once confirmed',
    '/approve [proposal]: adopt the playbook proposal or the promotion that waits',
    '/promote NAME: put that analyst in charge',
    '/rollback [version]: return to an earlier playbook',
  ],
  unknown: 'There is no such command. These work:',
  notANumber: (name: string) => `/${name} takes a whole number, or nothing. Nothing was done.`,
  tooLate: (names: string) =>
    `Not acted on: ${names}. That was sent while the daemon was down or out of reach. Send it again if you still want it.`,
  failed: (cause: string) => `Nothing was done. ${cause}`,
  mayNotSteer: (userId: number) =>
    `Nothing was done. In a group, only listed users may steer the bot. Your user id is ${userId}: ` +
    "the bot's owner can add it to notify.telegram.user_ids and restart the daemon.",
  anonymous:
    'Nothing was done. That was sent anonymously or as a channel, so the bot cannot tell who you are. ' +
    'A user listed in notify.telegram.user_ids must send it under their own name.',

  paused: (until?: number) => `Paused: no new risk until ${until ? `${minuteText(until)} UTC` : '/resume'}.`,
  notADuration: 'The length was not understood, so the pause has no end. Write it like 90m, 2h or 3d, up to a year.',
  alreadyPaused: 'A pause without an end was already in force, and it was not shortened.',
  resumed: 'Resuming. A daily loss or losing streak breaker still lifts only with time.',
  confirmFlatten: (seconds: number) =>
    `To close any position at market and pause, send /confirm within ${seconds} seconds.`,
  confirmClose: (seconds: number) =>
    `To close any position at market without pausing, send /confirm within ${seconds} seconds.`,
  nothingToConfirm: 'No /close or /flatten of yours is waiting, or it has expired. Nothing was done.',
  flattening: 'Flattening at the next guard round. Trading stays paused until /resume.',
  closing:
    'Any position is closed at the next guard round, and a message reports the exit. ' +
    'This does not pause trading, so the next signal may open another.',
  steered: ({ message }: SteerResult) => message,
  promoted: ({ message }: RosterResult) => message,

  state: ({ state, blocked_by }: Status): string => {
    if (state === 'active') return 'Trading is active.';
    if (state === 'halted') return 'Trading is halted: no order can be sent.';
    return `No new risk, because ${blocked_by.map((rule) => BLOCKERS[rule as Blocker]).join(', and ')}.`;
  },
  standing: ({ equity, daily_loss_pct, drawdown_pct }: Status) =>
    `Equity is ${money(equity)} USDT. Today's loss is ${percent(daily_loss_pct)}, and the drawdown ${percent(drawdown_pct)}.`,
  position: ({ account, coin }: Subject, { position, price }: Status) =>
    position
      ? `Holding a ${account} ${position.side} of ${formatNumber(position.quantity)} ${coin} from ${formatNumber(position.entry_price)}, ` +
        `stop ${formatNumber(position.stop_price)}: ${signed(position.open_pnl)} USDT at ${formatNumber(price ?? position.entry_price)}.`
      : 'No position is open.',
  stale: (time: number) => `These figures are from ${minuteText(time)} UTC, when the venue last answered.`,
  beingClosed: 'The position is being closed, and the venue has not confirmed that yet.',
  lastDecision: (analyst: string, time: number | null) =>
    `Analyst ${analyst} ${time === null ? 'has decided no candle yet' : `last decided at ${minuteText(time)} UTC`}.`,

  decidedAt: (time: number) => `Last decision, for the candle that closed at ${minuteText(time)} UTC:`,
  actedOn: 'The bot acted on it.',
  thesis: ({ account }: Subject, { trade_id, side, opened_at, thesis }: NonNullable<Why['position']>) =>
    `The ${account} ${side} of trade ${trade_id} has been open since ${minuteText(Date.parse(opened_at))} UTC. Thesis: ${thesis}`,
  flat: 'No position is open.',

  period: (name: keyof Profit['periods'], { trades, wins, net_pnl }: Profit['periods']['all']) =>
    `${PERIODS[name]}: ${trades === 0 ? 'no trade closed' : `${signed(net_pnl)} USDT from ${count(trades, 'trade')}, ${wins} won`}.`,
  openTrade: (netPnl: number) => `The open trade stands at ${signed(netPnl)} USDT.`,
  total: ({ account }: Subject, { net_pnl, return_pct, fees, funding }: Profit) =>
    `Total ${account} result: ${signed(net_pnl)} USDT (${signed(return_pct)}% of capital), ` +
    `after fees of ${money(fees)} and funding of ${money(Math.abs(funding))} ${funding < 0 ? 'received' : 'paid'}.`,
  modelCost: ({ model_cost_usd, net_after_model_cost }: Profit) =>
    `The model cost ${money(model_cost_usd)} USD, which leaves ${signed(net_after_model_cost)}.`,

  analysts: "Each analyst's signals are traded on paper at the starting size. These figures are after all costs.",
  analyst: ({ name, days, trades, edge, return_after_model_cost_pct }: AnalystRow, role: keyof typeof ROLES) =>
    `${name} (${ROLES[role]}): ` +
    (days === 0
      ? 'no day is scored yet.'
      : `${signed(return_after_model_cost_pct)}% over ${count(days, 'day')} and ${count(trades, 'trade')}, ` +
        `Sharpe ${signed(edge.sharpe, 1)} (95%: ${signed(edge.low, 1)} to ${signed(edge.high, 1)}).`),

  noTrades: 'No trade has closed yet.',
  version: (version: number, pinned: boolean) => `Playbook version ${version}${pinned ? ', pinned' : ''}.`,
  rule: ({ id, kind, status, text }: Rule) => `${id} (${kind}, ${status.replace('_', ' ')}) ${text}`,
  proposal: (id: number) => `Proposal ${id} waits for approval:`,

  summary: (analyst: string, day: Day) => [
    `Daily summary, for the 24 hours to ${minuteText(day.until)} UTC.`,
    `${count(day.trades, 'trade')} closed, ${day.wins} of them won, net ${signed(day.netPnl)} USDT.`,
    `Analyst ${analyst}: ${count(day.decisions, 'decision')}, of which ${day.executed} acted on, ${day.blocked} blocked ` +
      `and ${day.unanswered} unanswered. Model cost ${money(day.costUsd)} USD.`,
  ],
};

export type ChatWords = typeof english;
