// Small building blocks that the page's sections share.
import { PARAMETERS } from '../../domain/parameters.ts';
import { EXIT_REASONS } from '../../domain/trade.ts';
import { signed } from '../../lib/format.ts';
import { clamp } from '../../lib/numbers.ts';
import { DAY_MS, HOUR_MS, iso, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import { type Child, el } from './dom.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

/** A change that rounds to 0.00 has no colour. */
export const toneOf = (change: number): Tone => (Math.abs(change) < 0.005 ? 'plain' : change > 0 ? 'good' : 'bad');

export const pill = (text: string, tone: Tone = 'plain'): HTMLElement => el(`span.pill.${tone}`, text);

/** A gain or loss, with its sign and colour. */
export const change = (value: number, unit = ''): HTMLElement => el(`span.${toneOf(value)}`, `${signed(value)}${unit}`);

export const note = (...children: Child[]): HTMLElement => el('p.note', ...children);

export const empty = (text: string): HTMLElement => el('p.empty', text);

export const card = (title: string, ...children: Child[]): HTMLElement => el('div.card', el('h3', title), ...children);

export const part = (title: string, ...children: Child[]): HTMLElement => el('div', el('h4', title), ...children);

export function section(id: string, title: string, ...children: Child[]): HTMLElement {
  return Object.assign(el('section', el('h2', title), ...children), { id });
}

export function facts(pairs: [label: string, value: Child][]): HTMLElement {
  return el('dl.facts', ...pairs.map(([label, value]) => el('div', el('dt', label), el('dd', value))));
}

/** A table whose first column holds text and whose other columns hold numbers. */
export function table(header: string[], rows: Child[][]): HTMLElement {
  const head = el('thead', el('tr', ...header.map((title) => el('th', title))));
  const body = el('tbody', ...rows.map((row) => el('tr', ...row.map((cell) => el('td', cell)))));
  return el('div.scrolls', el('table.figures', head, body));
}

/** A bar filled to `share` of its length, with an optional tick to compare it against. */
export function bar(share: number, tone: Tone = 'info', tickAt?: number): HTMLElement {
  const length = (fraction: number) => `${clamp(fraction, 0, 1) * 100}%`;
  const filled = el(`span.filled.${tone}`);
  filled.style.width = length(share);
  const node = el('div.bar', filled);
  if (tickAt !== undefined) node.appendChild(el('span.tick')).style.left = length(tickAt);
  return node;
}

export const barRow = (label: Child, drawn: HTMLElement, value: Child): HTMLElement =>
  el('div.bar-row', el('span', label), drawn, el('span.value', value));

/** Turns an identifier into words: `stop_too_tight` becomes "stop too tight". */
export const words = (name: string): string => name.replaceAll('_', ' ');

const SPELLINGS = new Map([
  ...Object.keys(EXIT_REASONS).map((name) => [name, words(name)] as const),
  ...Object.entries(PARAMETERS).map(([name, { label }]) => [name, label.replace(/, (.+)/, ' ($1)')] as const),
]);

/** Replaces the identifiers of parameters and exits in a text with their names on the page. */
export const spelledOut = (text: string): string => text.replace(/\w+_\w+/g, (name) => SPELLINGS.get(name) ?? name);

export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}`;

export const grouped = (amount: number): string => amount.toLocaleString('en');

export const when = (isoTime: string): string => isoTime.slice(0, 16).replace('T', ' ');

/** A time with its zone, such as "14:00 UTC". Seconds are left out when zero, and the date when it is that of `now`. */
export function clockTime(isoTime: string, now: number): string {
  const day = isoTime.slice(0, 10);
  return `${iso(now).startsWith(day) ? '' : `${day} `}${isoTime.slice(11, 19).replace(/:00$/, '')} UTC`;
}

/** A length of time, roughly: "20s", "40m", "7h", "3d". */
export function lasting(ms: number): string {
  if (ms < MINUTE_MS) return `${Math.max(0, Math.round(ms / SECOND_MS))}s`;
  if (ms < HOUR_MS) return `${Math.round(ms / MINUTE_MS)}m`;
  return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)}h` : `${Math.round(ms / DAY_MS)}d`;
}
