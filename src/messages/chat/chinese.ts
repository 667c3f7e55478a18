import type { Blocker } from '../../domain/decision.ts';
import { formatNumber, money, percent, signed } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import { ACCOUNTS, SIDES } from '../actions/chinese.ts';
import { BLOCKERS } from '../chinese.ts';
import type { ChatWords } from './english.ts';

const KINDS = { do: '应当', avoid: '避免' };
const ROLES = {
  in_charge: '当前负责',
  challenger: '挑战者',
  baseline: '基准',
  when_flat: '空仓后接手',
  awaiting_approval: '已足以接替，发送 /approve 批准',
};
const PERIODS = { today: '今日（UTC）', week: '近 7 天', month: '近 30 天', all: '全部' };
const STANDINGS = { on_trial: '试用中', supported: '已获支持', dropped: '已弃用' };

const takesCharge = (name: string) => `空仓后的下一根K线起由 ${name} 接手。`;

/** The Chinese replies to chat commands, and the daily summary. */
export const chinese: ChatWords = {
  help: [
    '/status：权益、持仓，以及阻止交易的原因',
    '/why：最近一次决策（包括观望），以及开仓理由',
    '/profit：今日、近 7 天、近 30 天和全部的盈亏',
    '/trades [笔数]：最近结束的交易及其教训',
    '/playbook：当前生效的参数和规则',
    '/analysts：当前负责的分析师及其挑战者',
    '/pause [2h]：暂停开仓和加仓，可指定时长，止损照常工作',
    '/resume：恢复交易，并解除回撤熔断',
    '/close：确认后平仓，不暂停交易',
    '/flatten：确认后平仓并暂停',
    '/approve [提案号]：批准等待中的策略手册提案或分析师更替',
    '/promote 名称：改由该分析师负责',
    '/rollback [版本号]：回到较早的策略手册',
  ],
  unknown: '没有这个指令。可用的有：',
  notANumber: (name) => `/${name} 后面只能跟一个整数，或者留空。未做任何操作。`,
  tooLate: (names) => `未执行：${names}。发送时程序没有运行或无法连接。如仍需要，请重新发送。`,
  failed: (cause) => `未做任何操作。${cause}`,
  mayNotSteer: (userId) =>
    `未做任何操作。在群组里，只有名单上的用户可以操控机器人。你的用户 ID 是 ${userId}：` +
    '机器人的主人可以把它加入 notify.telegram.user_ids，然后重启程序。',
  anonymous:
    '未做任何操作。这条指令是匿名或以频道身份发送的，无法确认你是谁。请由 notify.telegram.user_ids 名单上的用户以本人身份发送。',

  paused: (until) => `已暂停：${until ? `${minuteText(until)} UTC` : '发送 /resume'} 之前不再开仓或加仓。`,
  notADuration: '无法识别时长，因此暂停不会自动结束。请写成 90m、2h 或 3d，最长一年。',
  alreadyPaused: '此前已有不限时的暂停，它没有被缩短。',
  resumed: '即将恢复交易。单日亏损和连续亏损熔断仍须到期才解除。',
  confirmFlatten: (seconds) => `如要市价平仓并暂停交易，请在 ${seconds} 秒内发送 /confirm`,
  confirmClose: (seconds) => `如要市价平仓而不暂停交易，请在 ${seconds} 秒内发送 /confirm`,
  nothingToConfirm: '你没有待确认的 /close 或 /flatten 指令，或者它已过期。未做任何操作。',
  flattening: '将在下一轮检查时平仓。发送 /resume 之前交易保持暂停。',
  closing: '如有持仓，将在下一轮检查时平掉，并另行通知。交易不会因此暂停，下一个信号仍可能开仓。',
  promoted: ({ name, pending }) => (pending ? takesCharge(name) : `仍由 ${name} 负责。`),
  steered: ({ version, changes, analyst }) =>
    analyst
      ? takesCharge(analyst)
      : `${changes.length > 0 ? '已完成' : '内容没有变化'}，当前生效的是第 ${version} 版。`,

  state: ({ state, blocked_by }) => {
    if (state === 'active') return '交易正常进行。';
    if (state === 'halted') return '交易已中止：无法发送任何订单。';
    return `暂停开仓和加仓，原因：${blocked_by.map((rule) => BLOCKERS[rule as Blocker]).join('；')}。`;
  },
  standing: ({ equity, daily_loss_pct, drawdown_pct }) =>
    `当前权益 ${money(equity)} USDT，今日亏损 ${percent(daily_loss_pct)}，回撤 ${percent(drawdown_pct)}。`,
  position: ({ account, coin }, { position, price }) =>
    position
      ? `持有${ACCOUNTS[account]}${SIDES[position.side]} ${formatNumber(position.quantity)} ${coin}，开仓价 ${formatNumber(position.entry_price)}，` +
        `止损 ${formatNumber(position.stop_price)}，现价 ${formatNumber(price ?? position.entry_price)}，浮动盈亏 ${signed(position.open_pnl)} USDT。`
      : '当前没有持仓。',
  stale: (time) => `以上数据停留在 ${minuteText(time)} UTC，此后交易所没有响应。`,
  beingClosed: '正在平仓，交易所尚未确认。',
  lastDecision: (analyst, time) =>
    `分析师 ${analyst} ${time === null ? '尚未做出决策' : `最近一次决策在 ${minuteText(time)} UTC`}。`,

  decidedAt: (time) => `最近一次决策（${minuteText(time)} UTC 收盘的K线）：`,
  actedOn: '程序已执行该信号。',
  thesis: ({ account }, { trade_id, side, opened_at, thesis }) =>
    `${ACCOUNTS[account]}第 ${trade_id} 笔交易的${SIDES[side]}开于 ${minuteText(Date.parse(opened_at))} UTC。开仓理由：${thesis}`,
  flat: '当前没有持仓。',

  period: (name, { trades, wins, net_pnl }) =>
    `${PERIODS[name]}：${trades === 0 ? '没有结束的交易' : `${signed(net_pnl)} USDT，共 ${trades} 笔，盈利 ${wins} 笔`}。`,
  openTrade: (netPnl) => `当前持仓盈亏 ${signed(netPnl)} USDT。`,
  total: ({ account }, { net_pnl, return_pct, fees, funding }) =>
    `${ACCOUNTS[account]}总盈亏 ${signed(net_pnl)} USDT（占本金 ${signed(return_pct)}%），` +
    `已计入手续费 ${money(fees)} 和${funding < 0 ? '收到' : '支付'}的资金费 ${money(Math.abs(funding))}。`,
  modelCost: ({ model_cost_usd, net_after_model_cost }) =>
    `模型费用 ${money(model_cost_usd)} USD，扣除后为 ${signed(net_after_model_cost)}。`,

  analysts: '每位分析师的信号都按初始仓位模拟交易。以下数字已扣除全部成本。',
  analyst: ({ name, days, trades, edge, return_after_model_cost_pct }, role) =>
    `${name}（${ROLES[role]}）：` +
    (days === 0
      ? '尚无评分。'
      : `${days} 天 ${trades} 笔交易，收益 ${signed(return_after_model_cost_pct)}%，` +
        `夏普比率 ${signed(edge.sharpe, 1)}（95% 区间：${signed(edge.low, 1)} 至 ${signed(edge.high, 1)}）。`),

  noTrades: '还没有结束的交易。',
  version: (version, pinned) => `策略手册第 ${version} 版${pinned ? '，已锁定' : ''}。`,
  rule: ({ id, kind, status, text }) => `${id}（${KINDS[kind]}，${STANDINGS[status]}）${text}`,
  proposal: (id) => `提案 ${id} 等待批准：`,

  summary: (analyst, day) => [
    `每日总结：截至 ${minuteText(day.until)} UTC 的 24 小时。`,
    `结束交易 ${day.trades} 笔，其中盈利 ${day.wins} 笔，净盈亏 ${signed(day.netPnl)} USDT。`,
    `分析师 ${analyst} 共决策 ${day.decisions} 次：执行 ${day.executed} 次，被拦截 ${day.blocked} 次，` +
      `未作答 ${day.unanswered} 次。模型费用 ${money(day.costUsd)} USD。`,
  ],
};
