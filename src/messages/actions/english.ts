// The English sentences for what a follower must do. On paper they are instructions. On a real account the bot has
// already acted, so they are reports, which nobody will take for an order to place a second time.
import type { Lot, PositionTerms } from '../../domain/actions.ts';
import type { EventOf } from '../../domain/events.ts';
import { entrySide, exitSide, type OrderSide, type Side } from '../../domain/position.ts';
import { formatNumber, money, percent } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import type { Subject } from './subject.ts';

export const ACCOUNTS = { paper: 'Paper', testnet: 'Testnet', live: 'Live' };

const HEADLINES = {
  open: ['OPEN', 'OPENED'],
  add: ['ADD TO', 'ADDED TO'],
  reduce: ['REDUCE', 'REDUCED'],
  close: ['CLOSE', 'CLOSED'],
};
const VERBS = { buy: ['buy', 'bought'], sell: ['sell', 'sold'] };

const size = ({ coin }: Subject, quantity: number) => `${formatNumber(quantity)} ${coin}`;

/** "OPEN LONG: buy 0.02 BTC at 60000" */
function headline(subject: Subject, action: keyof typeof HEADLINES, side: Side, order: OrderSide, lot: Lot): string {
  const tense = subject.account === 'paper' ? 0 : 1;
  const traded = `${VERBS[order][tense]} ${size(subject, lot.quantity)} at ${formatNumber(lot.price)}`;
  return `${HEADLINES[action][tense]} ${side.toUpperCase()}: ${traded}`;
}

const stopFor = (subject: Subject, { stopPrice, quantity }: PositionTerms) =>
  `stop ${formatNumber(stopPrice)} for all ${size(subject, quantity)}`;

export const english = {
  entry: (subject: Subject, { role, lot, terms }: EventOf<'entry'>) =>
    `${headline(subject, role, terms.side, entrySide(terms.side), lot)}, ` +
    `${role === 'open' ? `stop ${formatNumber(terms.stopPrice)}` : stopFor(subject, terms)}.`,
  reduce: (subject: Subject, { lot, terms }: EventOf<'reduce'>) =>
    `${headline(subject, 'reduce', terms.side, exitSide(terms.side), lot)}, ${stopFor(subject, terms)} left.`,
  close: (subject: Subject, side: Side, lot: Lot) =>
    `${headline(subject, 'close', side, exitSide(side), lot)}` +
    (subject.account === 'paper'
      ? '. If you still hold it, close at market. Cancel its stop and any take-profit.'
      : '.'),
  stop: (subject: Subject, { from, terms: { stopPrice, side, quantity } }: EventOf<'stop'>) => {
    const level = `${formatNumber(stopPrice)} on the ${side} of ${size(subject, quantity)}`;
    if (from === stopPrice) return `STOP STAYS at ${level}.`;
    return `${subject.account === 'paper' ? 'MOVE STOP' : 'STOP MOVED'} to ${level} (was ${formatNumber(from)}).`;
  },

  pendingEntry: (subject: Subject, { side, quantity }: EventOf<'pending'>) =>
    `ORDER IN DOUBT: the venue has not said what became of a ${subject.account} order to ${entrySide(side)} ` +
    `${size(subject, quantity)}. Do nothing yet. The bot is looking it up, and reports any fill.`,
  unfilled: 'NO TRADE: the order that was in doubt has left no new position.',
  pendingExit: (subject: Subject, { side, quantity }: EventOf<'pending'>) =>
    `CLOSE ${side.toUpperCase()} NOW if you hold it: the bot's exit has not gone through, and its ${subject.account} ` +
    `${side} of ${size(subject, quantity)} may still be open. It keeps trying.`,
  exitConfirmed: 'EXIT CONFIRMED: the position is now closed.',
  unannounced: 'NOTHING TO DO: this trade had ended before its entry could be announced.',

  risk: ({ netAtStop, equity }: PositionTerms) =>
    netAtStop < 0
      ? `At risk: ${money(-netAtStop)} USDT with fees, ${percent((-netAtStop / equity) * 100, 2)} of equity.`
      : `The stop locks in ${money(netAtStop)} USDT after fees.`,
  trail: ({ trailsFrom, givebackPct }: PositionTerms) =>
    trailsFrom === null
      ? `The trailing stop is armed, ${givebackPct}% behind the best price.`
      : `Trailing starts at ${formatNumber(trailsFrom)}, ${givebackPct}% behind the best price.`,
  takeProfit: (price: number | null) => (price === null ? 'No take-profit.' : `Take-profit at ${formatNumber(price)}.`),
  closesAt: (time: number | null) =>
    time === null ? 'No closing time.' : `It closes at ${minuteText(time)} UTC at the latest.`,
  newTerms: 'These exit rules replace the earlier ones.',
  stopUnconfirmed: "The bot's stop is not confirmed on the venue yet.",
  partial: (subject: Subject, { filled, ordered }: { filled: number; ordered: number }) =>
    `Only ${formatNumber(filled)} of the ${size(subject, ordered)} ordered has filled.`,
  holding: (subject: Subject, { tradeId, quantity, entryPrice }: PositionTerms) =>
    `${ACCOUNTS[subject.account]} trade ${tradeId} holds ${size(subject, quantity)} ` +
    `(${money(quantity * entryPrice)} USDT) from ${formatNumber(entryPrice)}.`,
};

export type ActionWords = typeof english;
