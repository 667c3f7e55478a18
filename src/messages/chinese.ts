// The Chinese sentences for the loop's events.
import type { Breaker } from '../domain/breakers.ts';
import type { Blocker } from '../domain/decision.ts';
import type { Alert } from '../domain/events.ts';
import type { Review } from '../domain/review.ts';
import type { Signal } from '../domain/signal.ts';
import type { ExitReason } from '../domain/trade.ts';
import { formatNumber, money, signed } from '../lib/format.ts';
import { minuteText } from '../lib/time.ts';
import { ACCOUNTS, chinese as actions, SIDES } from './actions/chinese.ts';
import type { Words } from './english.ts';

const ROLES = { open: '开仓', add: '加仓', exit: '平仓' };
const VIEWS = { bullish: '看涨', bearish: '看跌', neutral: '中性', no_data: '无数据' };
const OUTCOMES = { win: '盈利', loss: '亏损', breakeven: '持平' };
const BREAKERS: Record<Breaker, string> = { daily_loss: '单日亏损', drawdown: '回撤', loss_streak: '连续亏损' };

const ACTIONS: Record<Signal['action'], string> = {
  open_long: '开多',
  open_short: '开空',
  add_long: '加多',
  add_short: '加空',
  hold: '观望',
  close: '平仓',
};

export const BLOCKERS: Record<Blocker | 'no_edge' | 'rule', string> = {
  analyst_failed: '分析师没有给出可用的回答',
  budget: '模型预算已用完',
  stale_data: '行情数据过期或异常',
  late: '回答来得太晚，已不宜交易',
  contradiction: '信号自相矛盾',
  position_mismatch: '信号与当前持仓不符',
  conflict: '技术面与消息面没有同时支持',
  min_confidence: '置信度低于下限',
  no_edge: '在信号显示出优势之前，仓位保持为 0',
  rule: '已获支持的策略规则要求避开此次入场',
  add_cap: '加仓次数已达上限',
  position_cap: '仓位已达上限',
  min_order: '订单低于交易所的最小下单量',
  price_moved: '信号发出后价格已偏离过远',
  news_down: '所有新闻源均不可用，无法检查冲突',
  paused: '交易已被人工暂停',
  side: 'limits.sides 不允许这个方向',
  blackout: '处于禁止交易时段',
  cooldown: '上次平仓后的冷却期未结束',
  daily_loss: '已达单日亏损上限',
  drawdown: '已达回撤上限',
  loss_streak: '连续亏损后正在暂停',
  foreign_activity: '账户在该合约上有不属于本程序的仓位或订单',
  unsettled: '账本与交易所尚未对齐',
  venue: '交易所拒绝了订单或无法连接',
  interrupted: '程序在执行前已停止',
};

const EXIT_REASONS: Record<ExitReason, string> = {
  signal: '分析师信号',
  hard_stop: '硬止损',
  trailing_stop: '移动止损',
  take_profit: '止盈',
  max_hold: '达到最长持仓时间',
  blackout: '禁止交易时段即将开始',
  flatten: '人工清仓',
  close: '人工平仓',
  manual: '在本程序之外平仓',
  liquidation: '强制平仓',
  unprotected: '无法挂出止损单',
  end_of_data: '数据结束',
};

const MISTAKES: Record<Review['mistake_type'], string> = {
  none: '没有失误',
  chased_move: '失误在于追涨杀跌',
  ignored_news_conflict: '失误在于忽视了消息面冲突',
  stop_too_tight: '失误在于止损过紧',
  stop_too_wide: '失误在于止损过宽',
  overleveraged: '失误在于杠杆过高',
  held_too_long: '失误在于持仓过久',
  other: '存在其他失误',
};

const ALERTS: Record<Alert, [began: string, ended: string]> = {
  market_data: ['行情数据过期或缺失，暂停开仓和加仓。', '行情数据已恢复。'],
  venue: ['无法连接交易所，暂停开仓和加仓。', '交易所已恢复连接。'],
  venue_config: ['交易所拒绝了密钥或账户设置，需要人工处理。', '交易所已重新接受该账户。'],
  foreign_activity: [
    '账户在该合约上有不属于本程序的仓位或订单。程序不会动它们，并暂停开仓和加仓。',
    '该合约上只剩本程序的仓位和订单。',
  ],
  books_disagree: ['账本与交易所不一致，暂停开仓和加仓。', '账本与交易所已恢复一致。'],
  stop_failed: ['止损单未能挂出，请立即到交易所检查持仓。', '止损单的问题已解除。'],
  stray_stop: ['交易所未能撤销本程序的旧止损单，它可能平掉之后的仓位。撤销之前暂停开仓和加仓。', '旧止损单已清除。'],
  exit_blocked: ['另一笔挂单挡住了平仓，请立即到交易所撤销该挂单。', '平仓不再受阻。'],
  second_daemon: [
    '另一个程序正用数据库的副本交易同一账户，暂停开仓和加仓。请停止其中一个，再恢复另一个。',
    '重复运行的警报已解除。',
  ],
  unsafe_shutdown: ['程序正在停止，但持仓可能没有止损单或尚未平掉，请立即到交易所检查。', '持仓已重新受到保护。'],
  stalled: ['程序已卡住，即将退出以便重启。', '程序已恢复运行。'],
  model: ['模型没有响应。止损照常工作，复盘顺延。', '模型已恢复响应。'],
  budget: ['模型预算已用完，不再产生新信号。止损照常工作。', '模型预算已恢复。'],
  news: ['无法获取新闻，暂停开仓和加仓。', '新闻已恢复。'],
  journal: ['数据库无法使用，暂停开仓和加仓。止损和平仓照常工作。请检查磁盘和数据目录。', '数据库已恢复写入。'],
};

const MODES: Record<string, string> = { ...ACCOUNTS, replay: '回放', demo: '演示' };

export const chinese: Words = {
  gap: '',
  actions,
  accounts: ACCOUNTS,
  happenedAt: (time) => `发生于 ${minuteText(time)} UTC`,
  repeated: (times) => `共 ${times} 次，这是最近一次`,
  test: '这是一条测试消息。之后的信号会发到这里。',

  started: ({ mode, venue, symbol, timeframe, analyst, equity }) =>
    `已启动（${MODES[mode] ?? mode}）：${venue} ${symbol}，${timeframe} K线，分析师 ${analyst}，权益 ${money(equity)} USDT。`,
  changed: (changes) => `设置自上次运行后有改动，对现有持仓同样生效：${changes.join('，')}。`,
  stopped: ({ account, coin }, position) => {
    if (!position) return '已停止，当前没有持仓。';
    const stop = account === 'paper' ? '将在下次启动时按错过的K线核对' : '仍挂在交易所，但不再移动';
    return `已停止，仍持有${ACCOUNTS[account]}${SIDES[position.side]} ${formatNumber(position.quantity)} ${coin}。止损 ${formatNumber(position.stopPrice)} ${stop}。`;
  },

  signal: (analyst, { action, confidence, technical_view, news_view }, price) =>
    `分析师 ${analyst} 建议${ACTIONS[action]}${price === undefined ? '' : `，价格 ${formatNumber(price)}`}` +
    `（置信度 ${Math.round(confidence)}，技术面${VIEWS[technical_view]}，消息面${VIEWS[news_view]}）。`,
  unanswered: (analyst, rule) => `分析师 ${analyst} 没有给出信号，按观望处理：${BLOCKERS[rule]}。`,
  ordered: ({ account }) => `${ACCOUNTS[account]}订单已发出。`,
  closing: ({ account }) => `${ACCOUNTS[account]}持仓正按市价平掉。`,
  blocked: (rule) => `【未交易】${BLOCKERS[rule]}。`,
  details: (text) => `详情：${text}`,
  reason: (text) => `理由：${text}`,

  fill: ({ account, coin }, tradeId, role, fill) =>
    `${ACCOUNTS[account]}第 ${tradeId} 笔交易${ROLES[role]}：以 ${formatNumber(fill.price)} ${SIDES[fill.side]} ${formatNumber(fill.quantity)} ${coin}，手续费 ${money(fill.fee)} USDT。`,
  closed: ({ account, coin }, trade) =>
    `${ACCOUNTS[account]}第 ${trade.id} 笔交易已结束（${EXIT_REASONS[trade.exitReason]}）：${SIDES[trade.side]} ${formatNumber(trade.quantity)} ${coin}，` +
    `开仓价 ${formatNumber(trade.entryPrice)}，平仓价 ${formatNumber(trade.exitPrice)}，净盈亏 ${signed(trade.netPnl)} USDT。`,
  equity: (equity) => `当前权益 ${money(equity)} USDT。`,
  reviewed: ({ account }, analyst, trade, { outcome, mistake_type }) =>
    `分析师 ${analyst} 复盘了${ACCOUNTS[account]}第 ${trade.id} 笔交易（${OUTCOMES[outcome]}，${signed(trade.netPnl)} USDT）：${MISTAKES[mistake_type]}。`,
  lesson: (text) => `教训：${text}`,

  playbook: (analyst, { outcome, version }) =>
    ({
      adopted: `已为分析师 ${analyst} 采用策略手册第 ${version} 版。`,
      rejected: `分析师 ${analyst} 对策略手册的提案被否决，仍用第 ${version} 版。`,
      awaiting_approval: `分析师 ${analyst} 对策略手册的提案等待人工批准，在此之前仍用第 ${version} 版。`,
      rolled_back: `策略手册已回滚，现为第 ${version} 版。`,
    })[outcome],
  size: ({ from, to }) => `仓位上限从 ${from}% ${to < from ? '降' : '升'}至 ${to}%。`,

  promotion: ({ outcome, name, replaced, by }) =>
    ({
      promoted: `${name} 已${by === 'person' ? '由人工指定' : ''}接手交易，${replaced} 转为挑战者。`,
      awaiting_approval: `${name} 的表现足以接替 ${replaced}。请用 /approve 或 \`looptrader playbook approve\` 批准。`,
      ended: `配置已更改，现由 ${name} 接替 ${replaced}。`,
    })[outcome],
  edge: ({ days, sharpe, low, high }) =>
    `${days} 天内扣除全部成本后的夏普比率为 ${signed(sharpe, 1)}（95% 区间：${signed(low, 1)} 至 ${signed(high, 1)}）。`,
  challenger: ({ name, on }) => `挑战者 ${name} ${on ? '无法给出信号' : '已恢复'}。`,

  breaker: ({ breaker, on, until }) => {
    if (!on) return `${BREAKERS[breaker]}熔断已解除。`;
    const end = until === null ? '人工恢复交易' : `${minuteText(until)} UTC `;
    return `${BREAKERS[breaker]}熔断已触发：${end}之前不再开仓或加仓。止损和平仓照常工作。`;
  },
  control: ({ command, until }) =>
    ({
      pause: `交易已被人工暂停：${until ? `${minuteText(until)} UTC ` : '恢复'}之前不再开仓或加仓。止损和平仓照常工作。`,
      pause_ended: '定时暂停已结束。已触发的熔断仍然有效。',
      resume: '交易已被人工恢复。',
      close: '收到人工平仓指令：持仓将按市价平掉，交易不会因此暂停。',
      flatten: '收到人工清仓指令：持仓将按市价平掉，交易暂停至人工恢复。',
    })[command],
  alert: (alert, on) => ALERTS[alert][on ? 0 : 1],
};
