// The top of the page: the verdict, the caveats and the headline figures.
import { count, fixed, money, percent, signed } from '../../lib/format.ts';
import type { Figures } from '../figures/figures.ts';
import { resultVerdict } from '../figures/result.ts';
import type { PageData } from '../page/data.ts';
import type { Status } from '../views/status.ts';
import { type Child, el } from './dom.ts';
import { change, grouped } from './widgets.ts';

export function identity({ mode, symbol, venue, timeframe, analyst }: Status, period: string): Child[] {
  return [
    el('strong', symbol),
    el('span', [mode !== 'demo' && venue, timeframe, `analyst: ${analyst}`].filter(Boolean).join(' · ')),
    period && el('span.as-of', period),
  ];
}

/** Brings the figures that follow the price up to the live status, since the history is built only once a candle. */
export function markedToPrice({ figures, candles }: PageData, status: Status): Figures {
  const built = figures.summary;
  const lastClose = candles.columns.close?.at(-1);
  const sinceClose = status.price && lastClose ? status.price / lastClose : 1;
  const summary = {
    ...built,
    return_after_model_cost_pct: status.return_pct - (100 * built.model_cost_usd) / status.capital,
    buy_and_hold_pct: (100 + built.buy_and_hold_pct) * sinceClose - 100,
    max_drawdown_after_model_cost_pct: Math.max(built.max_drawdown_after_model_cost_pct, status.drawdown_pct),
  };
  const { verdict } = figures;
  return { ...figures, summary, verdict: verdict.enough_trades ? { ...verdict, ...resultVerdict(summary) } : verdict };
}

export function verdictBlock({ verdict }: Figures): HTMLElement {
  return el('div.verdict', el('h1', verdict.headline), el('p', `${verdict.working} ${verdict.learning}`));
}

export function caveatList({ caveats }: Figures): Child {
  const items = caveats.map(({ title, text }) => el('li', el('strong', `${title}. `), text));
  return items.length > 0 && el('ul.caveats', ...items);
}

export function tiles({ summary }: Figures): HTMLElement {
  const { sharpe, sharpe_margin, frozen_return_pct, frozen_tripped_at, win_rate_pct, trades } = summary;
  const frozenStop = frozen_tripped_at ? `, stopped by the breaker on ${frozen_tripped_at.slice(0, 10)}` : '';
  const measured = sharpe_margin !== null && trades > 0;
  // A demo's figures are labelled one by one and never green, so that a cropped picture of them is no claim.
  const staged = summary.mode === 'demo';
  const netPct = summary.return_after_model_cost_pct;
  return el(
    'div.tiles',
    tile(
      'Return after all costs',
      staged ? madeUp(`${signed(netPct)}%`) : change(netPct, '%'),
      `buy and hold ${signed(summary.buy_and_hold_pct)}%`,
      frozen_return_pct !== null && `frozen parameters ${signed(frozen_return_pct)}%${frozenStop}`,
    ),
    tile(
      'Deepest drawdown',
      percent(summary.max_drawdown_after_model_cost_pct, 2),
      'from the highest equity',
      'after all costs',
    ),
    tile(
      'Sharpe ratio',
      measured ? (staged ? madeUp(fixed(sharpe, 2)) : fixed(sharpe, 2)) : '–',
      measured && `±${sharpe_margin.toFixed(1)} at 95% confidence`,
      measured ? 'after all costs' : 'nothing to measure yet',
    ),
    tile(
      'Closed trades',
      grouped(trades),
      win_rate_pct !== null && `${percent(win_rate_pct, 0)} won`,
      count(summary.decisions, 'decision'),
    ),
    tile(
      'Fees paid',
      money(summary.fees),
      `funding paid ${money(summary.funding)}`,
      `model ${money(summary.model_cost_usd)} USD`,
    ),
  );
}

const madeUp = (figure: string) => el('span', el('span.faint', figure), el('div.warn', 'made up'));

function tile(label: string, value: Child, ...notes: (string | false)[]): HTMLElement {
  return el(
    'div.card.tile',
    el('div.label', label),
    el('div.number', value),
    ...notes.map((text) => text && el('p.note', text)),
  );
}
