// The Chinese sentences for what a follower must do. As in English, they instruct on paper and report otherwise.
import type { Lot, PositionTerms } from '../../domain/actions.ts';
import { entrySide, exitSide, type OrderSide, type Side } from '../../domain/position.ts';
import { formatNumber, money, percent } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import type { ActionWords } from './english.ts';
import type { Subject } from './subject.ts';

export const ACCOUNTS = { paper: '模拟盘', testnet: '测试网', live: '实盘' };
export const SIDES = { long: '多单', short: '空单', buy: '买入', sell: '卖出' };
const HEADLINES = { open: '开', add: '加', reduce: '减', close: '平' };
const DIRECTIONS = { long: '多', short: '空' };

const size = ({ coin }: Subject, quantity: number) => `${formatNumber(quantity)} ${coin}`;
const done = ({ account }: Subject) => (account === 'paper' ? '' : '已');

const headline = (subject: Subject, action: keyof typeof HEADLINES, side: Side, order: OrderSide, lot: Lot) =>
  `【${done(subject)}${HEADLINES[action]}${DIRECTIONS[side]}】${SIDES[order]} ${size(subject, lot.quantity)}，价格 ${formatNumber(lot.price)}`;

const stopFor = (subject: Subject, { stopPrice, quantity }: PositionTerms) =>
  `止损 ${formatNumber(stopPrice)}，适用于全部 ${size(subject, quantity)}`;

export const chinese: ActionWords = {
  entry: (subject, { role, lot, terms }) =>
    `${headline(subject, role, terms.side, entrySide(terms.side), lot)}，` +
    `${role === 'open' ? `止损 ${formatNumber(terms.stopPrice)}` : stopFor(subject, terms)}。`,
  reduce: (subject, { lot, terms }) =>
    `${headline(subject, 'reduce', terms.side, exitSide(terms.side), lot)}，${stopFor(subject, terms)}。`,
  close: (subject, side, lot) =>
    `${headline(subject, 'close', side, exitSide(side), lot)}。` +
    (subject.account === 'paper' ? '如仍持有请市价平仓。请撤销剩余的止损单和止盈单。' : ''),
  stop: (subject, { from, terms: { stopPrice, side, quantity } }) => {
    const level = `止损 ${formatNumber(stopPrice)}，${SIDES[side]} ${size(subject, quantity)}`;
    if (from === stopPrice) return `【止损不变】${level}。`;
    return `【${done(subject)}移动止损】${level}（原为 ${formatNumber(from)}）。`;
  },

  pendingEntry: (subject, { side, quantity }) =>
    `【订单结果未知】交易所尚未告知${ACCOUNTS[subject.account]}${SIDES[entrySide(side)]} ${size(subject, quantity)} 的订单结果。` +
    '请暂勿操作。程序正在查询，如有成交会另行通知。',
  unfilled: '【未交易】结果未知的那笔订单没有留下新的持仓。',
  pendingExit: (subject, { side, quantity }) =>
    `【立即平${DIRECTIONS[side]}】如仍持有请平仓：程序的平仓尚未完成，` +
    `${ACCOUNTS[subject.account]}${SIDES[side]} ${size(subject, quantity)} 可能仍在。程序会继续尝试。`,
  exitConfirmed: '【平仓已确认】持仓现已平掉。',
  unannounced: '【无需操作】这笔交易在开仓通知发出之前就已结束。',

  risk: ({ netAtStop, equity }) =>
    netAtStop < 0
      ? `风险：${money(-netAtStop)} USDT（含手续费），占权益 ${percent((-netAtStop / equity) * 100, 2)}。`
      : `该止损锁定盈利 ${money(netAtStop)} USDT（已扣手续费）。`,
  trail: ({ trailsFrom, givebackPct }) =>
    trailsFrom === null
      ? `移动止损已启动，距最优价 ${givebackPct}%。`
      : `价格到 ${formatNumber(trailsFrom)} 时启动移动止损，距最优价 ${givebackPct}%。`,
  takeProfit: (price) => (price === null ? '不设止盈。' : `止盈价 ${formatNumber(price)}。`),
  closesAt: (time) => (time === null ? '不限持仓时间。' : `最迟于 ${minuteText(time)} UTC 平仓。`),
  newTerms: '以下平仓规则取代之前的规则。',
  stopUnconfirmed: '程序的止损单尚未得到交易所确认。',
  partial: (subject, { filled, ordered }) => `下单 ${size(subject, ordered)}，只成交了 ${formatNumber(filled)}。`,
  holding: (subject, { tradeId, quantity, entryPrice }) =>
    `${ACCOUNTS[subject.account]}第 ${tradeId} 笔交易持有 ${size(subject, quantity)}` +
    `（${money(quantity * entryPrice)} USDT），开仓价 ${formatNumber(entryPrice)}。`,
};
