// The cards that show the mistakes found in reviews, and what price did after each kind of signal.
import { count, percent, signed } from '../../lib/format.ts';
import type { Figures } from '../figures/figures.ts';
import type { SignalFigures, SignalScore } from '../figures/signals.ts';
import { el } from './dom.ts';
import { bar, barRow, card, empty, grouped, note, table, words } from './widgets.ts';

export function mistakesCard(mistakes: Figures['mistakes']): HTMLElement {
  if (mistakes.length === 0) return card('Mistakes named in reviews', empty('No trade has been reviewed yet.'));
  const most = Math.max(...mistakes.map(({ trades }) => trades));
  const rows = mistakes.map(({ mistake_type, trades }) =>
    barRow(words(mistake_type), bar(trades / most, mistake_type === 'none' ? 'good' : 'warn'), grouped(trades)),
  );
  return card('Mistakes named in reviews', el('div.mistakes', ...rows));
}

export function confidenceCard({ confidence, horizon_candles }: SignalFigures): HTMLElement {
  const title = 'Confidence against hit rate';
  if (confidence.length === 0) return card(title, empty('No signal is old enough to be judged yet.'));
  const rows = confidence.map(({ from, to, mean_confidence, hit_rate_pct, scored }) =>
    barRow(
      `${from}–${to}`,
      bar((hit_rate_pct ?? 0) / 100, 'info', mean_confidence / 100),
      `${percent(hit_rate_pct ?? 0, 0)} of ${grouped(scored)}`,
    ),
  );
  return card(
    title,
    el('div.calibration', ...rows),
    note(
      `Bars: how often price stood the signal's way ${count(horizon_candles, 'candle')} later, traded or not. ` +
        'Ticks: the confidence claimed. A coin gets 50%. Overlapping signals count once.',
    ),
  );
}

/** Only the signals of the analyst in charge are scored, so the card names it. */
export function conflictCard(signals: SignalFigures, analyst: string): HTMLElement {
  const { blocked_by_conflict: blocked, executed, horizon_candles } = signals;
  const title = 'What the conflict rule blocked';
  if (blocked.signals === 0) return card(title, empty(`It has blocked no signal from ${analyst}.`));
  const row = (label: string, { scored, hit_rate_pct, mean_move_pct, mean_move_error_pct }: SignalScore) => [
    label,
    grouped(scored),
    hit_rate_pct === null ? '–' : percent(hit_rate_pct, 0),
    el(
      'span',
      mean_move_pct === null ? '–' : `${signed(mean_move_pct)}%`,
      mean_move_error_pct !== null && el('span.small', ` ±${mean_move_error_pct.toFixed(2)}`),
    ),
  ];
  return card(
    title,
    table(['', 'Scored', 'Right', 'Mean move'], [row('Blocked', blocked), row('Executed', executed)]),
    note(
      `It blocked ${count(blocked.signals, 'signal')} from ${analyst}. The move is in the signal's direction, ` +
        `${count(horizon_candles, 'candle')} later, before costs, ± one standard error. ` +
        'The rule earns its keep if blocked signals do clearly worse.',
    ),
  );
}
