// The page's list of trades. Each row opens to the trade's decisions, fills and review.

import type { NewsView } from '../../domain/news.ts';
import { gainPct } from '../../domain/position.ts';
import { EXIT_REASONS } from '../../domain/trade.ts';
import { formatNumber, money, percent, signed } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import type { TradeDecision, TradeDetails } from '../views/trade-details.ts';
import { button, type Child, el, outsideLink } from './dom.ts';
import { PagedList } from './list.ts';
import { change, facts, lasting, note, part, pill, sentence, table, toneOf, words } from './widgets.ts';

export function tradeList(onShowInChart: (trade: TradeDetails) => void): PagedList<TradeDetails> {
  return new PagedList({
    name: 'trades',
    header: ['Opened', 'Side', 'Held', 'Closed by', 'Net', 'Lesson'],
    pageSize: 10,
    keyOf: ({ id }) => id,
    cells: ({ openedAt, closedAt, side, exitReason, netPnl, review }) => [
      minuteText(openedAt),
      `${side === 'long' ? '▲' : '▼'} ${side}`,
      closedAt === null ? null : lasting(closedAt - openedAt),
      exitReason && words(exitReason),
      closedAt === null ? pill('open', 'info') : change(netPnl),
      el('span.faint', review?.lesson),
    ],
    details: (trade) => {
      const shown = trade.steps[0]?.shown;
      const left = [part('Why', ...trade.steps.flatMap(reasonOf)), part('Review', ...reviewOf(trade))];
      const right = [part('Result', resultOf(trade)), part('Fills', fillsOf(trade))];
      if (shown) {
        left.push(part('Headlines at entry', headlinesOf(shown.news, trade.openedAt)));
        right.push(part('Snapshot at entry', snapshotOf(shown)));
      }
      return [
        el('div.trade-details', el('div.column', ...left), el('div.column', ...right)),
        button('Show in the chart', () => onShowInChart(trade)),
      ];
    },
  });
}

function reasonOf({ time, analyst, signal, playbookVersion }: TradeDecision): Child[] {
  const { action, confidence, technical_view, news_view, reason } = signal;
  const views = `confidence ${formatNumber(confidence)}, chart ${technical_view}, news ${words(news_view)}`;
  return [
    el('p.prose', el('strong', `${sentence(words(action))}. `), reason),
    el('p.prose.small', `${minuteText(time)} · ${views} · ${analyst}, playbook ${playbookVersion}`),
  ];
}

function reviewOf({ review, closedAt, netPnl }: TradeDetails): Child[] {
  if (!review) return [note(closedAt === null ? 'A trade is reviewed once it has closed.' : 'Not reviewed.')];
  const mistake = review.mistake_type !== 'none' && pill(words(review.mistake_type), 'warn');
  return [
    el('div.pills', pill(review.outcome, toneOf(netPnl)), mistake, ...review.tags.map((tag) => pill(tag))),
    el('p.prose', review.lesson),
  ];
}

function resultOf(trade: TradeDetails): HTMLElement {
  const { closedAt, exitPrice, exitReason } = trade;
  const ending = closedAt !== null && exitReason && `Ended by ${EXIT_REASONS[exitReason]} at ${minuteText(closedAt)}`;
  return el(
    'div',
    facts([
      ['Average entry', formatNumber(trade.entryPrice)],
      ['Average exit', exitPrice === null ? '–' : formatNumber(exitPrice)],
      ['Best', `${signed(gainPct(trade, trade.bestPrice))}%`],
      ['Worst', `${signed(gainPct(trade, trade.worstPrice))}%`],
      ['Adds', String(trade.adds)],
      ['Fees', money(trade.fees)],
      ['Funding paid', money(trade.funding)],
      [closedAt === null ? 'Realised so far' : 'Net', change(trade.netPnl)],
    ]),
    ending && note(`${ending}.`),
  );
}

function fillsOf({ fills }: TradeDetails): HTMLElement {
  return table(
    ['Time', 'Fill', 'Quantity', 'Price', 'Fee'],
    fills.map(({ time, side, quantity, price, fee }) => [
      minuteText(time).slice('2024-'.length),
      side,
      formatNumber(quantity),
      formatNumber(price),
      money(fee),
    ]),
  );
}

function headlinesOf({ status, headlines }: NewsView, openedAt: number): HTMLElement {
  if (headlines.length === 0) {
    return note({ ok: 'No recent headline.', off: 'No news source was set.', down: 'Every source was down.' }[status]);
  }
  const items = headlines.map(({ time, title, source, url }) =>
    el(
      'li',
      outsideLink(title, url),
      el('span.small', ` ${source}${source && ', '}${lasting(openedAt - time)} before`),
    ),
  );
  return el('ul.headlines', ...items);
}

function snapshotOf({ snapshot, fundingRate }: NonNullable<TradeDecision['shown']>): HTMLElement {
  const { price, trend, momentum, volatility, volume } = snapshot;
  return facts([
    ['Price', formatNumber(price)],
    ['EMA 12', formatNumber(trend.ema_fast)],
    ['EMA 26', formatNumber(trend.ema_slow)],
    ['MACD hist.', `${formatNumber(Number(trend.macd_hist.toPrecision(3)))} ${trend.macd_hist_rising ? '↑' : '↓'}`],
    ['RSI 14', momentum.rsi14.toFixed(1)],
    ['KDJ K / D', `${momentum.kdj_k.toFixed(0)} / ${momentum.kdj_d.toFixed(0)}`],
    ['Upper band', formatNumber(volatility.boll_upper)],
    ['Lower band', formatNumber(volatility.boll_lower)],
    ['ATR', percent(volatility.atr_pct, 2)],
    ['Volume ratio', volume.vol_ratio_to_ma20?.toFixed(2) ?? 'no data'],
    ['Funding rate', fundingRate === null ? 'no data' : percent(fundingRate * 100, 4)],
  ]);
}
