// The cards that show the bot's current state, its position and the room left before each breaker trips.

import type { Breaker } from '../../domain/breakers.ts';
import { BLOCKERS, type Blocker } from '../../domain/decision.ts';
import { coinOf } from '../../domain/setup.ts';
import { formatNumber, money } from '../../lib/format.ts';
import type { Figures } from '../figures/figures.ts';
import { isHistory, sendsOrders } from '../figures/modes.ts';
import type { Stall } from '../views/health.ts';
import type { Status } from '../views/status.ts';
import { type Child, el } from './dom.ts';
import { bar, barRow, card, change, facts, note, pill, sentence, type Tone, when, words } from './widgets.ts';

const STATES: Record<string, [string, Tone]> = {
  active: ['active', 'good'],
  reducing: ['exits only', 'warn'],
  halted: ['halted', 'bad'],
};

export const STALLS: Record<Stall, string> = {
  guard: 'The guard has stalled: stops are not being moved or checked. A stop resting on the venue still holds.',
  cycle: 'Cycles have stalled: candles are not being decided.',
};

/** If `warning` is given, it is shown in place of the state, which may then be out of date. */
export function identity(status: Status, warning: string | null, asOf: string): Child[] {
  const { mode, symbol, venue, timeframe, analyst, state } = status;
  const [label, tone] = warning ? [warning, 'bad' as const] : (STATES[state] ?? [state, 'plain']);
  return [
    mode === 'live' ? pill('live: real money', 'warn') : pill(mode === 'demo' ? 'synthetic demo' : mode, 'info'),
    !isHistory(mode) && pill(label, tone),
    el('strong', symbol),
    el('span', [mode !== 'demo' && venue, timeframe, `analyst: ${analyst}`].filter(Boolean).join(' · ')),
    el('span.as-of', asOf),
  ];
}

export function troublesOf({ troubles, position, mode }: Status): string[] {
  const lines = Object.entries(troubles).map(([trouble, detail]) => `${sentence(words(trouble))}: ${detail}`);
  return sendsOrders(mode) && position && !position.stop_resting
    ? ['No stop is resting on the venue.', ...lines]
    : lines;
}

export function positionCard(status: Status): HTMLElement {
  const { position, price, equity, capital, last_decision_at } = status;
  const account: [string, Child][] = [
    ['Last price', price === null ? '–' : formatNumber(price)],
    ['Equity', money(equity)],
  ];
  if (!position) {
    return card(
      'Position',
      el('div.position-side', pill('flat'), el('span.faint', 'No position is open.')),
      facts([...account, ['Started with', money(capital)]]),
      note(last_decision_at === null ? 'No candle has been decided yet.' : `Last decision: ${when(last_decision_at)}`),
    );
  }
  return card(
    'Position',
    el(
      'div.position-side',
      pill(position.side, 'info'),
      el('strong', `${formatNumber(position.quantity)} ${coinOf(status.symbol)}`),
      el('span.small', `since ${when(position.opened_at)}`),
    ),
    facts([
      ['Entry', formatNumber(position.entry_price)],
      [position.trailing ? 'Trailing stop' : 'Hard stop', formatNumber(position.stop_price)],
      ['Open profit', change(position.open_pnl)],
      ...account,
    ]),
    note(position.thesis),
  );
}

export function roomCard(status: Status, limits: Figures['limits']): HTMLElement {
  const blocks = status.blocked_by.map((reason) => BLOCKERS[reason as Blocker]);
  // A tripped breaker shows no room, even if its count has been reset or the loss has since shrunk.
  const used = (breaker: Breaker, amount: number) => (status.blocked_by.includes(breaker) ? Infinity : amount);
  return card(
    'Room left',
    meter('Position size', status.position?.size_pct ?? 0, limits.max_single_pos_pct, '%'),
    meter('Adds', status.position?.adds ?? 0, limits.max_total_add_count),
    meter('Daily loss', used('daily_loss', status.daily_loss_pct), limits.max_daily_loss_pct, '%'),
    meter('Drawdown', used('drawdown', status.drawdown_pct), limits.max_drawdown_pct, '%'),
    meter('Losses in a row', used('loss_streak', status.losses_in_a_row), limits.loss_streak_trades),
    blocks.length > 0 && note(el('span.warn', `No new risk: ${blocks.join('; ')}.`)),
  );
}

/** Draws a bar whose filled part is the room that remains. */
function meter(label: string, used: number, limit: number, unit = ''): HTMLElement {
  const left = Math.max(0, limit - used);
  const share = limit > 0 ? left / limit : 0;
  const amount = `${Number(left.toFixed(1))}${unit} left of ${limit}${unit}`;
  return barRow(label, bar(share, share < 0.3 ? 'warn' : 'info'), amount);
}
