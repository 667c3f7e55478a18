import { BLOCKERS, type Blocker } from '../../decide/decision.ts';
import { figure, money, percent } from '../../lib/format.ts';
import { coinOf } from '../../loop/setup.ts';
import type { Figures } from '../figures/figures.ts';
import type { Stall } from '../serve/health.ts';
import type { Status } from '../status.ts';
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

const isHistory = ({ mode }: Status): boolean => mode === 'replay' || mode === 'demo';

/** `unwell` replaces the state with a word on why it cannot be believed. */
export function identity(status: Status, unwell: string | null, asOf: string): Child[] {
  const { mode, symbol, venue, timeframe, analyst, state } = status;
  const [label, tone] = unwell ? [unwell, 'bad' as const] : (STATES[state] ?? [state, 'plain']);
  return [
    mode === 'live' ? pill('live: real money', 'warn') : pill(mode === 'demo' ? 'synthetic demo' : mode, 'info'),
    !isHistory(status) && pill(label, tone),
    el('strong', symbol),
    el('span', [!isHistory(status) && venue, timeframe, `analyst: ${analyst}`].filter(Boolean).join(' · ')),
    el('span.as-of', asOf),
  ];
}

export function troublesOf({ troubles, position, mode }: Status): string[] {
  const lines = Object.entries(troubles).map(([trouble, detail]) => `${sentence(words(trouble))}: ${detail}`);
  const real = mode === 'live' || mode === 'testnet';
  return real && position && !position.stop_resting ? ['No stop is resting on the venue.', ...lines] : lines;
}

export function positionCard(status: Status): HTMLElement {
  const { position, price, equity, capital, last_decision_at } = status;
  const account: [string, Child][] = [
    ['Last price', price === null ? '–' : figure(price)],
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
      el('strong', `${figure(position.quantity)} ${coinOf(status.symbol)}`),
      el('span.small', `since ${when(position.opened_at)}`),
    ),
    facts([
      ['Entry', figure(position.entry_price)],
      [position.trailing ? 'Trailing stop' : 'Hard stop', figure(position.stop_price)],
      ['Open profit', change(position.open_pnl)],
      ...account,
    ]),
    note(position.thesis),
  );
}

export function roomCard(status: Status, limits: Figures['limits']): HTMLElement {
  const whole = (amount: number) => String(amount);
  const blocks = status.blocked_by.map((reason) => BLOCKERS[reason as Blocker]);
  return card(
    'Room left',
    meter('Position size', status.position?.size_pct ?? 0, limits.max_single_pos_pct, percent),
    meter('Adds', status.position?.adds ?? 0, limits.max_total_add_count, whole),
    meter('Daily loss', status.daily_loss_pct, limits.max_daily_loss_pct, percent),
    meter('Drawdown', status.drawdown_pct, limits.max_drawdown_pct, percent),
    meter('Losses in a row', status.losses_in_a_row, limits.loss_streak_trades, whole),
    blocks.length > 0 && note(el('span.warn', `No new risk: ${blocks.join('; ')}.`)),
  );
}

function meter(label: string, used: number, limit: number, text: (amount: number) => string): HTMLElement {
  const share = limit > 0 ? used / limit : 0;
  const tone = share >= 1 ? 'bad' : share >= 0.7 ? 'warn' : 'info';
  return barRow(label, bar(share, tone), `${text(used)} of ${text(limit)} used`);
}
