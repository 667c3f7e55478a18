// The page's list of trades. Each row opens to the trade's decisions, fills and review.

import type { NewsView } from '../../domain/news.ts';
import { gainPct } from '../../domain/position.ts';
import { EXIT_REASONS } from '../../domain/trade.ts';
import { formatNumber, money, percent, signed } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import type { TradeDecision, TradeDetails } from '../views/trade-details.ts';
import { button, type Child, el, outsideLink } from './dom.ts';
import { PagedList } from './list.ts';
import { change, facts, lasting, note, part, pill, sentence, spelledOut, table, toneOf, words } from './widgets.ts';

export function tradeList(onShowInChart: (trade: TradeDetails) => void): PagedList<TradeDetails> {
  return new PagedList({
    name: 'trades',
    header: ['Opened', 'Side', 'Entry → exit', 'First stop', 'Held', 'Closed by', 'Net', 'Lesson'],
    pageSize: 10,
    whenEmpty: 'No trade yet.',
    keyOf: ({ id }) => id,
    dayOf: ({ openedAt }) => minuteText(openedAt).slice(0, 10),
    textOf: (trade) =>
      [endingOf(trade), trade.review?.lesson, ...trade.steps.map(({ signal }) => signal.reason)].join('\n'),
    facets: [
      { label: 'Side', of: ({ side }) => side },
      { label: 'Result', of: ({ closedAt, netPnl }) => (closedAt === null ? 'open' : netPnl > 0 ? 'won' : 'lost') },
      { label: 'Closed by', of: endingOf },
    ],
    orders: {
      'Oldest first': (a, b) => a.id - b.id,
      'Worst first': (a, b) => a.netPnl - b.netPnl,
      'Best first': (a, b) => b.netPnl - a.netPnl,
      'Longest first': (a, b) => heldMs(b) - heldMs(a),
    },
    cells: (trade) => [
      minuteText(trade.openedAt),
      `${trade.side === 'long' ? '▲' : '▼'} ${trade.side}`,
      `${priceText(trade.entryPrice)} → ${priceText(trade.exitPrice)}`,
      priceText(trade.stops[0]?.[1]),
      trade.closedAt !== null && lasting(heldMs(trade)),
      trade.exitReason && words(trade.exitReason),
      trade.closedAt === null ? pill('open', 'info') : change(trade.netPnl),
      el('span.faint', spelledOut(trade.review?.lesson ?? '')),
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

const endingOf = ({ exitReason }: TradeDetails): string => (exitReason ? words(exitReason) : 'still open');

const heldMs = ({ openedAt, closedAt }: TradeDetails): number => (closedAt ?? openedAt) - openedAt;

/** Six digits are enough for a row. The details give prices in full. */
const priceText = (price?: number | null): string => (price ? formatNumber(Number(price.toPrecision(6))) : '–');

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
    el('div.pills', pill(review.outcome, toneOf(netPnl)), mistake, ...review.tags.map((tag) => pill(words(tag)))),
    el('p.prose', spelledOut(review.lesson)),
  ];
}

function resultOf(trade: TradeDetails): HTMLElement {
  const { closedAt, exitPrice, exitReason, stops } = trade;
  const [firstStop, lastStop] = [stops[0]?.[1], stops.at(-1)?.[1]];
  const ending = closedAt !== null && exitReason && `Ended by ${EXIT_REASONS[exitReason]} at ${minuteText(closedAt)}`;
  return el(
    'div',
    facts([
      ['Average entry', formatNumber(trade.entryPrice)],
      ['Average exit', exitPrice === null ? '–' : formatNumber(exitPrice)],
      ['First stop', firstStop ? formatNumber(firstStop) : '–'],
      ['Last stop', lastStop ? formatNumber(lastStop) : '–'],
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
