import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, it } from 'vitest';
import { Journal } from '../../src/journal/journal.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { saveReport } from '../../src/report/page/file.ts';
import { cli, scratch } from '../support/cli.ts';
import { replayOf, warmedUp } from '../support/replay.ts';
import { chromiumPath, DEVICES } from './browser.ts';
import { claudeReplay, LONG_PROSE, NOW, oneTrade, syntheticReplay } from './journals.ts';
import { useBrowser } from './reader.ts';

/** The colours of an entry's mark, and of an exit's at a gain and at a loss, in the light scheme. */
const MARKS = { entry: '43,95,208', gain: '15,123,90', loss: '194,59,59' };
const SECOND_ANALYST = '155,111,211';

/** Returns the middle of the leftmost patch of a colour in a chart, or null if there is none. */
const markAt = (page, colour, chart = '#prices canvas') =>
  page
    .locator(chart)
    .first()
    .evaluate((canvas, colour) => {
      const { width, height } = canvas;
      const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
      const [red, green, blue] = colour.split(',').map(Number);
      const found = [];
      for (let at = 0; at < data.length; at += 4) {
        if (data[at] === red && data[at + 1] === green && data[at + 2] === blue)
          found.push([(at / 4) % width, Math.floor(at / 4 / width)]);
      }
      const left = Math.min(...found.map(([x]) => x));
      const rows = found.filter(([x]) => x < left + 16).map(([, y]) => y);
      return found.length === 0 ? null : { x: left + 5, y: (Math.min(...rows) + Math.max(...rows)) / 2 };
    }, colour);

const headingSuffix = (page) =>
  page.locator('#equity h2').evaluate((heading) => getComputedStyle(heading, '::after').content);

describe.skipIf(!chromiumPath)('the saved page', () => {
  const open = useBrowser();
  let history;
  beforeAll(async () => {
    history = await syntheticReplay(90);
  });

  async function save({ journal, setup }) {
    const path = join(scratch(), 'report.html');
    return { figures: await saveReport(journal, setup, path, NOW), url: pathToFileURL(path).href };
  }

  async function openSaved(run, device, options) {
    const { figures, url } = await save(run);
    return { figures, ...(await open(url, device, options)) };
  }

  describe.each(Object.keys(DEVICES))('by %s', (device) => {
    // The tests that use this page each touch a different section of it, so it is loaded only once.
    let sharedPage;
    const historyPage = () => (sharedPage ??= openSaved(history, device, { offline: true, keepOpen: true }));

    it('shows the figures of --json, offline', async () => {
      const { page, text, figures, faults } = await historyPage();
      const { summary } = history;
      expect(await text('h1')).toBe(figures.verdict.headline);
      expect((await page.locator('.tile .number').allInnerTexts()).map(Number.parseFloat)).toEqual(
        [summary.return_pct, summary.max_drawdown_pct, summary.sharpe, summary.trades, summary.fees].map((value) =>
          Number(value.toFixed(2)),
        ),
      );
      expect(await text('.caveats')).toMatch(/Synthetic data[\s\S]*No model was asked/);
      expect(await text('#learning .lead')).toBe(
        `${figures.edge.sentence} Size is at most ${figures.edge.size_ceiling_pct}%.`,
      );
      expect(await page.locator('.checks .pill').allInnerTexts()).toEqual(
        figures.checklist.lines.map(({ passed }) => (passed ? 'passed' : 'not yet')),
      );
      expect(await page.locator('.param .number').allInnerTexts()).toEqual(
        figures.learning.params.map(({ value }) => String(value)),
      );
      expect(faults).toEqual([]);
    });

    it('finds the worst trade with its stop, and the focus follows it to the chart and back', async () => {
      const { page, text, press, fact, eventually, faults } = await historyPage();
      const list = page.locator('.trades');
      const losers = history.trades.filter(({ net_pnl }) => net_pnl <= 0).toSorted((a, b) => a.net_pnl - b.net_pnl);
      const [worst] = losers;
      const longs = history.trades.filter(({ side, opened_at }) => side === 'long' && opened_at >= '2025-02-01');
      await list.getByLabel('Side').selectOption('long');
      await list.getByLabel('From').fill('2025-02-01');
      expect(await text('.trades .range')).toMatch(new RegExp(` of ${longs.length}$`));
      await list.getByLabel('Side').selectOption({ index: 0 });
      await list.getByLabel('From').fill('');
      await list.getByLabel('Result').selectOption('lost');
      await list.getByLabel('Sort').selectOption('Worst first');
      expect(await text('.trades .range')).toMatch(new RegExp(` of ${losers.length}$`));
      await press('.trades summary');
      await eventually('.trades .opened').toContain(worst.net_pnl.toFixed(2));
      const stop = history.journal.orders.ofTrade(worst.id).find(({ role }) => role === 'stop');
      expect(Number(await fact('.trades', 'First stop'))).toBeCloseTo(stop.price, 1);

      await press(page.getByText('Show in the chart'));
      expect(Math.abs((await page.locator('#prices').boundingBox()).y)).toBeLessThan(100);
      expect(await page.locator('#prices .plot:focus').count()).toBe(1);
      // Each zoom keeps the trade in view, and the dates in view always name their month and year.
      const openedAt = Date.parse(worst.opened_at);
      for (const [range, days] of [
        ['Quarter', 90],
        ['Month', 30],
        ['Week', 7],
      ]) {
        await press(page.getByRole('button', { name: range }));
        const inView = async () => (await text('.period')).split(' to ').map((date) => Date.parse(`${date} UTC`));
        await eventually(inView).toSatisfy(([from, to]) => {
          const shownDays = (to - from) / (24 * HOUR_MS);
          return from <= openedAt && openedAt <= to + 24 * HOUR_MS && Math.abs(shownDays - days) <= 1;
        });
      }
      await page.locator('#prices .plot').focus();
      await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      expect(await text('.trades summary:focus')).toContain(worst.net_pnl.toFixed(2));
      expect(faults).toEqual([]);
    });

    it('narrows decisions to a week, counts them by cause, and searches the words that it shows', async () => {
      const { page, text, press, eventually, faults } = await historyPage();
      const list = page.locator('.decisions');
      const shown = async () => Number((await text('.decisions .range')).replace(/.* of |,/g, ''));
      const chip = (cause) => list.locator('.chips button', { hasText: cause });
      const counted = async (cause) => Number((await chip(cause).locator('b').innerText()).replace(',', ''));
      expect(await shown()).toBe(history.decisions.length);

      const conflicts = history.decisions.filter(({ blocked_by }) => blocked_by === 'conflict');
      await list.getByLabel('Search').fill('conflict');
      expect([await shown(), await counted('All'), await counted('Conflict')]).toEqual(Array(3).fill(conflicts.length));
      await list.getByLabel('Search').fill('no such words');
      expect(await text('.decisions .empty')).toBe('No decisions match.');
      await list.getByLabel('Search').fill('');

      await list.getByLabel('From').fill('2025-01-08');
      await list.getByLabel('To', { exact: true }).fill('2025-01-14');
      const week = history.decisions.filter(({ time }) => time >= '2025-01-08' && time < '2025-01-15');
      const weak = week.filter(({ time, action, direction, confidence }) => {
        const { input } = history.journal.decisions.at(Date.parse(time));
        return action === 'hold' && !input.position && direction !== 'none' && confidence < 65;
      });
      expect(weak).not.toEqual([]);
      expect([await shown(), await counted('Under the floor')]).toEqual([7 * 24, weak.length]);
      expect(await text('.decisions .filters .note')).toBe('Confidence floor in force: 65 from 2025-01-08.');
      await press(chip('Under the floor'));
      expect(await shown()).toBe(weak.length);
      await press('.decisions summary');
      await eventually('.decisions .opened').toContain(`confidence ${weak.at(-1).confidence}, under the floor of 65`);
      expect(faults).toEqual([]);
    });

    it("says whether a change has helped, and keeps a rejected change's evidence apart from a rule", async () => {
      const { page, text, press, eventually, figures } = await historyPage();
      const rulesOnly = figures.learning.updates
        .filter((one) => one.version && one.changed_params.length === 0)
        .reverse();
      const row = rulesOnly.findIndex(
        ({ evidence, effects }) =>
          evidence?.tries.some(({ passed, changes }) => passed && changes.length > 0) && effects.length > 0,
      );
      await press(page.locator('.proposals .chips').getByText('Rules only'));
      expect(await text('.proposals .range')).toMatch(new RegExp(` of ${rulesOnly.length}$`));
      await press(page.locator('.proposals .entry > summary').nth(row));
      await eventually('.proposals .opened').toContain(rulesOnly[row].effects[0]);
      expect(await text('.proposals .opened')).not.toMatch(/Passed|Held out/);
      await press(page.getByText('and were not adopted'));
      expect(await text('.proposals .opened')).toContain('Ahead on the shown days');
      await press(page.getByText('What the terms mean'));
      expect(await text('.terms')).toContain('could well be chance');
    });

    it('shows no raw identifier or negative zero, fits its width and suits a thumb', async () => {
      const { page, text, overflow } = await historyPage();
      expect(await text('body')).not.toMatch(/-0\.0+\b|hard_stop|trailing_stop|min_confidence|trail_\w+/);
      expect(await overflow()).toBe(0);
      const small = await page
        .locator('button:visible, select:visible, .field input:visible, summary:visible, nav a:visible')
        .evaluateAll((all) =>
          all.filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44).map((one) => one.outerHTML),
        );
      if (device === 'touch') expect(small).toEqual([]);
    });

    it('draws its charts across their width in either colour scheme', async () => {
      const { page, press, eventually, faults } = await historyPage();
      await press(page.getByRole('button', { name: 'Month' }));
      const leftHalf = (id) =>
        page.evaluate((id) => {
          const canvas = document.querySelector(`#${id} canvas`);
          const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width / 2, canvas.height);
          let coloured = 0;
          for (let at = 0; at < data.length; at += 4) if (Math.abs(data[at] - data[at + 1]) > 30) coloured++;
          return { drawn: coloured > 100, dark: data[0] < 100 };
        }, id);
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        for (const id of ['prices', 'equity', 'learning'])
          await eventually(() => leftHalf(id)).toEqual({ drawn: true, dark: colorScheme === 'dark' });
      }
      expect(faults).toEqual([]);
    });

    it("draws a losing long's entry above its exit, and each mark opens the trade from a thumb's distance", async () => {
      // The candle of the entry reaches below the exit, which is where a mark under the candle would be drawn.
      const series = warmedUp([100, [100, 100.2, 98.2, 99], 99, 99, 99, 99, 99, 99]);
      const run = await replayOf({ series, script: ['hold', 'open_long', ...Array(4).fill('hold'), 'close'] });
      const { page, press, eventually } = await openSaved(run, device);
      const plot = page.locator('#prices canvas').first();
      await eventually(() => markAt(page, MARKS.loss)).not.toBeNull();
      const [entry, exit] = [await markAt(page, MARKS.entry), await markAt(page, MARKS.loss)];
      expect(entry.y).toBeLessThan(exit.y - 50);
      for (const { x, y } of [entry, exit]) {
        await plot.evaluate((canvas) => canvas.scrollIntoView({ block: 'center' }));
        // Two presses within half a second are a double click, so the second is repeated until it counts.
        await eventually(async () => {
          await press(plot, { position: { x, y: y + 12 }, force: true });
          return page.locator('.trades .entry[open]').count();
        }).toBe(1);
        await press('.trades summary');
      }
    });
  });

  it('shows a Claude replay with its long prose, failed calls and cost', async () => {
    const { page: path, journal } = await claudeReplay();
    const { cost } = journal.db.prepare('SELECT total(cost_usd) AS cost FROM model_calls').get();
    const failed = journal.decisions.list().filter(({ answered }) => !answered).length;
    journal.close();
    expect([cost > 0.5, failed > 10]).toEqual([true, true]);
    for (const device of Object.keys(DEVICES)) {
      const { page, text, press, eventually, overflow, faults } = await open(pathToFileURL(path).href, device);
      expect(await text('.tiles')).toContain(`model ${cost.toFixed(2)} USD`);
      await press('.trades summary');
      await eventually('.trades .opened').toContain(LONG_PROSE.slice(0, 200));
      await press(page.getByRole('button', { name: `Analyst failed ${failed}` }));
      await press('.decisions summary');
      await eventually('.decisions .opened').toContain('the analyst gave no usable answer');
      expect([await overflow(), faults]).toEqual([0, []]);
    }
  });

  it("draws each analyst's curve beside its record, and owns up to the demo's planted one", async () => {
    const cwd = scratch();
    const { status } = await cli(['demo', '--days', '90', '--report', 'demo.html'], { cwd });
    expect(status).toBe(0);
    for (const device of Object.keys(DEVICES)) {
      const { page, text, eventually, overflow, faults } = await open(
        pathToFileURL(join(cwd, 'demo.html')).href,
        device,
      );
      expect(await page.locator('.caveats').innerText()).toContain('An analyst that cheats');
      expect(await text('h1')).toMatch(/^Not a real result: synthetic.*planted/);
      expect(await page.locator('.tile .number', { hasText: 'made up' }).count()).toBe(2);
      expect(await headingSuffix(page)).toContain('made up');
      expect(await text('#learning')).toMatch(/blocked (no signal|\d+ signals?) from planted/);
      const card = page.locator('.card', { hasText: 'Analysts side by side' });
      expect((await card.locator('tbody td:first-child').allInnerTexts()).join()).toMatch(/in charge.*,/);
      expect(await card.innerText()).toMatch(/rules[\s\S]*planted[\s\S]*is shown part of the next day's move/);
      for (const colour of [MARKS.entry, SECOND_ANALYST])
        await eventually(() => markAt(card, colour, 'canvas')).not.toBeNull();
      expect([await overflow(), faults]).toEqual([0, []]);
    }
  });

  it.each(Object.keys(DEVICES))(
    'shows no room for a tripped breaker, and no colour for a tiny loss, by %s',
    async (device) => {
      const config = { limits: { loss_streak: { trades: 1 } }, paper: { fee_pct: 0.001, slippage_pct: 0 } };
      const run = await replayOf({ series: warmedUp([100, 100, 100]), script: ['open_long', 'close'], config });
      const { page, text } = await openSaved(run, device);
      expect(await text('.bar-row:has-text("Losses in a row") .value')).toBe('0 left of 1');
      expect(await text('.tile .number .plain')).toBe('+0.00%');
      expect(`${await text('body')} ${await headingSuffix(page)}`).not.toContain('made up');
    },
  );

  it('leaves out of its menu the charts that an empty journal does not have', async () => {
    const { page, faults } = await openSaved({ journal: new Journal(), setup: history.setup });
    expect(await page.locator('nav a:visible').allInnerTexts()).toEqual([
      'Trades',
      'Decisions',
      'Learning',
      'Going live',
    ]);
    expect(faults).toEqual([]);
  });

  it('does not mark a trade from before the first candle', async () => {
    const run = await oneTrade();
    run.journal.db.exec(`UPDATE candles SET time = time + ${1000 * HOUR_MS}`);
    const { page, eventually } = await openSaved(run);
    await eventually('.period').toContain('2025');
    expect([await markAt(page, MARKS.entry), await markAt(page, MARKS.gain)]).toEqual([null, null]);
  });

  it.each(Object.keys(DEVICES))('shows outside markup as text, and links only to http(s), by %s', async (device) => {
    const markup = '</script><img src=x><b id="injected">bold</b> &amp;';
    const { page, text, press, eventually, faults } = await openSaved(
      await oneTrade(markup, 'javascript:void(0)'),
      device,
    );
    await press('.trades summary');
    await eventually('.trades .opened').toContain(markup);
    const places = ['reason', 'lesson', 'tag', 'headline', 'source'];
    expect((await text('.trades .opened')).split(markup)).toHaveLength(places.length + 1);
    expect(await text('.decisions')).toContain(markup);
    expect(await page.locator('#injected, img, .headlines a').count()).toBe(0);
    expect(faults).toEqual([]);

    const linked = await openSaved(await oneTrade(), device);
    await linked.press('.trades summary');
    expect(await linked.page.locator('.headlines a').getAttribute('href')).toBe('https://news.example/story');
  });
});
