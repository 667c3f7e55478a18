// Draws a comparison as one HTML file: the curves, a heat map of the grid, and the table.
import type { VariantComparison } from '../../backtest/compare/compare.ts';
import type { SideBySide } from '../../backtest/compare/finished-runs.ts';
import type { DailyCurve } from '../../backtest/figures.ts';
import { signed } from '../../lib/format.ts';
import { clamp } from '../../lib/numbers.ts';
import { iso } from '../../lib/time.ts';
import { html, type Markup, pageOf } from './markup.ts';
import {
  gain,
  monthTable,
  settingsText,
  sharedDatesText,
  type TextTable,
  valueText,
  variantsText,
  variantTable,
  variedKeys,
} from './words.ts';

const MAX_ROWS = 25;
const COLOURS = ['#3b6fe0', '#d9822b', '#1a9e77', '#c2418f', '#7a5bd6'];
const HOLD_COLOUR = '#8a919c';
/** A heat map's colour is strongest at this Sharpe ratio, so that weak results look weak in every report. */
const FULL_COLOUR_SHARPE = 2.5;

interface Line {
  name: string;
  colour: string;
  levels: readonly number[];
}

/** `levels` holds the daily equity of the first row and of today's settings, and the daily price. */
export function variantsPage(
  comparison: VariantComparison,
  notes: readonly string[],
  times: readonly number[],
  levels: readonly (readonly number[])[],
): string {
  const { method, verdict, findings } = variantsText(comparison, MAX_ROWS);
  return pageOf('Settings compared', [
    html`<p class="verdict">${verdict}</p>`,
    paragraphs([method, ...findings]),
    heatMaps(comparison),
    charts(times, ['first row', "today's settings"], levels, Date.parse(comparison.split_at)),
    html`<h2>Ranking</h2>${tableOf(variantTable(comparison, MAX_ROWS))}`,
    html`<h2>Before you trust it</h2><ul class="quiet">${notes.map((note) => html`<li>${note}</li>`)}</ul>`,
  ]);
}

export function finishedRunsPage(result: SideBySide, curves: readonly DailyCurve[]): string {
  const names = result.runs.map(({ file, analyst }) => `${file} (${analyst})`);
  const levels = curves.map(({ equities }) => equities);
  return pageOf('Runs compared', [
    paragraphs(sharedDatesText(result)),
    charts(curves[0]?.times ?? [], names, levels),
    html`<h2>By month</h2>${tableOf(monthTable(result))}`,
  ]);
}

const paragraphs = (texts: readonly string[]): Markup[] => texts.map((text) => html`<p>${text}</p>`);

const tableOf = ({ header, rows }: TextTable): Markup =>
  html`<div class="scroll"><table><tr>${header.map((title) => html`<th>${title}</th>`)}</tr>
${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</table></div>`;

/** Shows the two keys with the most values. A cell stands for its best-ranked variant, in both parts. */
function heatMaps(comparison: VariantComparison): Markup {
  const [down, across, ...hidden] = variedKeys(comparison);
  if (!down) return html``;
  const place = (row: string, column: string) => JSON.stringify([row, column]);
  const cells = Map.groupBy(comparison.runs, ({ settings }) =>
    place(valueText(settings[down.key]), across ? valueText(settings[across.key]) : 'Sharpe'),
  );
  const columns = across?.values ?? ['Sharpe'];

  const map = (part: 'earlier' | 'later', caption: string) => {
    const cell = (row: string, column: string) => {
      const [run] = cells.get(place(row, column)) ?? [];
      if (!run) return html`<td></td>`;
      const { sharpe, return_pct: returnPct } = run[part];
      const strength = (0.7 * clamp(Math.abs(sharpe) / FULL_COLOUR_SHARPE, 0, 1)).toFixed(2);
      const colour = `rgb(${sharpe < 0 ? '217 110 43' : '59 111 224'} / ${strength})`;
      const title = `${settingsText(run.settings)}: ${gain(returnPct)}`;
      return html`<td class="${run.rank === 1 ? 'first' : ''}" style="background: ${colour}" title="${title}">${sharpe.toFixed(2)}</td>`;
    };
    return html`<div class="scroll"><table><caption>${caption}</caption>
<tr><th></th>${columns.map((column) => html`<th>${column}</th>`)}</tr>
${down.values.map((row) => html`<tr><th>${row}</th>${columns.map((column) => cell(row, column))}</tr>\n`)}</table></div>`;
  };
  const others = hidden.length > 0 ? `, each at its best-ranked ${hidden.map(({ key }) => key).join(' and ')}` : '';
  return html`<h2>Sharpe ratio across the grid</h2>
<p class="quiet">Rows are ${down.key}${across ? `, and columns are ${across.key}` : ''}${others}. The first row of the ranking
is outlined. Trust a broad area that holds in both parts more than a single bright cell.</p>
<div class="maps">${map('earlier', 'Earlier part, used for ranking')}${map('later', 'Later part, held out')}</div>`;
}

/** Buy-and-hold, the last of the `levels`, can move far more than a small position, so it gets a chart of its own. */
function charts(times: readonly number[], names: string[], levels: readonly (readonly number[])[], splitAt?: number) {
  const runs = names.map((name, index) => ({
    name,
    colour: COLOURS[index % COLOURS.length] as string,
    levels: levels[index] ?? [],
  }));
  const held = { name: 'buy and hold', colour: HOLD_COLOUR, levels: levels.at(-1) ?? [] };
  return html`<h2>Return</h2>${chart(times, runs, splitAt)}<h2>Beside buy-and-hold</h2>${chart(times, [...runs, held], splitAt)}`;
}

/** Labels are placed in percent and only the lines are stretched, so that the text keeps its size on any screen. */
function chart(times: readonly number[], lines: readonly Line[], splitAt?: number): Markup {
  const [from = 0, to = 0] = [times[0], times.at(-1)];
  const returns = lines.map(({ levels }) => levels.map((level) => (level / (levels[0] as number) - 1) * 100));
  const lowest = Math.min(...returns.map((line) => Math.min(...line)));
  const highest = Math.max(lowest + 0.1, ...returns.map((line) => Math.max(...line)));
  const power = 10 ** Math.floor(Math.log10((highest - lowest) / 6));
  const step = power * ([1, 2, 5].find((factor) => 6 * factor * power >= highest - lowest) ?? 10);
  const [bottom, top] = [Math.floor(lowest / step), Math.ceil(highest / step)];
  const x = (time: number) => ((100 * (time - from)) / (to - from)).toFixed(2);
  const y = (pct: number) => ((100 * (top - pct / step)) / (top - bottom)).toFixed(2);

  const grid = Array.from({ length: top - bottom + 1 }, (_, index) => {
    const pct = (bottom + index) * step;
    return html`<line x2="100%" y1="${y(pct)}%" y2="${y(pct)}%"/>
<text x="-6" y="${y(pct)}%" dy="4" text-anchor="end">${signed(pct, step < 1 ? 2 : 0)}%</text>`;
  });
  const later =
    splitAt === undefined
      ? ''
      : html`<rect x="${x(splitAt)}%" width="${100 - Number(x(splitAt))}%" height="100%" fill="#8882"/>
<text x="${x(splitAt)}%" y="-6">later part</text>`;
  const drawn = lines.map(({ colour }, line) => {
    const points = times.map((time, index) => `${x(time)},${y(returns[line]?.[index] ?? 0)}`).join(' ');
    return html`<polyline stroke="${colour}" points="${points}"/>`;
  });
  return html`<p class="legend">${lines.map(({ name, colour }) => html`<span><b style="color: ${colour}">━</b> ${name}</span>`)}</p>
<div class="chart"><svg role="img" aria-label="The return of each line over time">${later}${grid}
<text y="100%" dy="18">${iso(from).slice(0, 10)}</text>
<text x="100%" y="100%" dy="18" text-anchor="end">${iso(to).slice(0, 10)}</text>
<svg viewBox="0 0 100 100" preserveAspectRatio="none">${drawn.toReversed()}</svg></svg></div>`;
}
