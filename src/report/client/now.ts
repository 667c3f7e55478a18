// The cards that show the position, the next decision and the room left before each breaker trips.
import type { Breaker } from '../../domain/breakers.ts';
import { BLOCKERS } from '../../domain/decision.ts';
import { isHistory, sendsOrders } from '../../domain/modes.ts';
import { coinOf } from '../../domain/setup.ts';
import { formatNumber, money, percent } from '../../lib/format.ts';
import type { ListedDecision } from '../page/data.ts';
import type { Status } from '../views/status.ts';
import { isOutdated, type Sighting } from './condition.ts';
import { outcomeOf } from './decisions.ts';
import { type Child, el } from './dom.ts';
import { bar, barRow, card, change, clockTime, facts, lasting, note, pill, when, words } from './widgets.ts';

type HeldPosition = NonNullable<Status['position']>;

export function positionCard(sighting: Sighting): HTMLElement {
  const { status, now } = sighting;
  const { position, price, equity, capital, as_of, mode } = status;
  const account: [string, Child][] = [
    ['Price', price === null ? '–' : formatNumber(price)],
    ['Equity', money(equity)],
  ];
  const asOf = as_of && !isHistory(mode) && el('span.as-of', `as of ${clockTime(as_of, now)}`);
  const title = el('h3', isOutdated(sighting) ? 'Last known position' : 'Position', asOf);
  if (!position) {
    const side = el('div.position-side', pill('flat'), el('span.faint', 'No position is open.'));
    return el('div.card.position', title, side, facts([...account, ['Started with', money(capital)]]));
  }
  const { stop_pnl } = position;
  const riskShare = el('span.small', ` ${percent((-100 * stop_pnl) / equity, 2)}`);
  return el(
    'div.card.position',
    title,
    el(
      'div.position-side',
      pill(position.side, 'info'),
      el('strong', `${formatNumber(position.quantity)} ${coinOf(status.symbol)}`),
      el('span.small', `since ${when(position.opened_at)}`),
    ),
    facts([
      ['Open profit', change(position.open_pnl)],
      stop_pnl < 0 ? ['At risk', el('span', money(-stop_pnl), riskShare)] : ['Stop locks in', change(stop_pnl)],
      [position.trailing ? 'Trailing stop' : 'Hard stop', formatNumber(position.stop_price)],
      ['Entry', formatNumber(position.entry_price)],
      ...account,
      ['Value', money(position.value)],
      ['Margin', money(position.margin)],
      ['Leverage', `${position.leverage}×`],
    ]),
    note(stopNote(position, sighting), ' The risk is counted at the stop, with fees; a gap can cost more.'),
    el('details.aside', el('summary', 'Why it was opened'), el('p.prose', position.thesis)),
  );
}

function stopNote({ stop_confirmed_at }: HeldPosition, { status, now }: Sighting): HTMLElement {
  if (!sendsOrders(status.mode)) return el('span', 'The stop is simulated.');
  if (!stop_confirmed_at) return el('strong.bad', 'The stop is not confirmed on the venue.');
  return el('strong', `Stop confirmed on ${status.venue} at ${clockTime(stop_confirmed_at, now)}.`);
}

export function decisionCard(sighting: Sighting, last: ListedDecision | undefined): HTMLElement {
  const { status, now } = sighting;
  const [headline, remark] = nextDecisionOf(sighting);
  const lastAt = status.last_decision_at;
  const known = last?.time === lastAt && last;
  return el(
    'div.card.next',
    el('h3', 'Next decision'),
    el('p', el('strong', headline), ' ', el('span.faint', remark)),
    note(
      lastAt ? `The last was at ${clockTime(lastAt, now)}` : 'No candle has been decided yet.',
      ...(known ? [': ', known.answered && `${words(known.action)}, `, outcomeOf(known)] : [lastAt && '.']),
    ),
    known && el('p.note.excerpt', known.reason),
  );
}

function nextDecisionOf({ status, now, stall, contact }: Sighting): [headline: string, remark: string] {
  const { next_decision_at, asking_since, analyst, paused, position } = status;
  if (contact || !next_decision_at) return ['Not known', ''];
  if (stall === 'start') return ['Once the venue answers', ''];
  if (asking_since) return [`Asking ${analyst}`, `for ${lasting(now - Date.parse(asking_since))}`];
  const waitMs = Date.parse(next_decision_at) - now;
  if (waitMs <= 0) return ['Due now', `for the candle that closed at ${clockTime(next_decision_at, now)}`];
  const unasked = paused && !position ? '; the analyst is not asked while paused' : '';
  return [clockTime(next_decision_at, now), `in ${lasting(waitMs)}${unasked}`];
}

export function roomCard({ status, now }: Sighting): HTMLElement {
  const { limits, position, blocked_by, paused_until } = status;
  const blocks = blocked_by.map((reason) => BLOCKERS[reason]);
  const pauseEnd = paused_until && ` The pause ends at ${clockTime(paused_until, now)}.`;
  // A tripped breaker shows no room, even if its count has been reset or the loss has since shrunk.
  const used = (breaker: Breaker, amount: number, limit: number) =>
    [blocked_by.includes(breaker) ? Math.max(amount, limit) : amount, limit] as const;
  return card(
    'Room left',
    meter('Position size', position?.size_pct ?? 0, limits.max_single_pos_pct, '%'),
    meter('Adds', position?.adds ?? 0, limits.max_total_add_count),
    meter('Daily loss', ...used('daily_loss', status.daily_loss_pct, limits.max_daily_loss_pct), '%'),
    meter('Drawdown', ...used('drawdown', status.drawdown_pct, limits.max_drawdown_pct), '%'),
    meter('Losses in a row', ...used('loss_streak', status.losses_in_a_row, limits.loss_streak_trades)),
    blocks.length > 0 && note(el('span.warn', `No new risk: ${blocks.join('; ')}.`, pauseEnd)),
  );
}

/** Draws a bar whose filled part is the room that remains. */
function meter(label: string, used: number, limit: number, unit = ''): HTMLElement {
  const left = Number((limit - used).toFixed(1));
  const share = limit > 0 ? left / limit : 0;
  const amount =
    left < 0 ? el('span.warn', `${-left}${unit} over ${limit}${unit}`) : `${left}${unit} left of ${limit}${unit}`;
  return barRow(label, bar(share, share < 0.3 ? 'warn' : 'info'), amount);
}
