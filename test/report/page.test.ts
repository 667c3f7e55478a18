import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Journal } from '../../src/journal/journal.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { saveReport } from '../../src/report/page/file.ts';
import { scratch } from '../support/cli.ts';
import { replayOf, signal, warmedUp } from '../support/replay.ts';
import { chromiumPath, launch, visit } from './browser.ts';
import { NOW, oneTrade, servedDaemon, syntheticReplay } from './journals.ts';

if (!chromiumPath)
  process.stderr.write('Skipped the browser tests: no chromium on PATH, and CHROMIUM_PATH is not set.\n');

describe.skipIf(!chromiumPath)('in Chromium', () => {
  let browser;
  let history;
  beforeAll(async () => {
    [browser, history] = await Promise.all([launch(), syntheticReplay(90)]);
  });
  afterAll(() => browser.close());

  async function open(url, { keepOpen = false, ...options } = {}) {
    const opened = await visit(browser, url, options);
    if (!keepOpen) onTestFinished(() => opened.page.close());
    const text = (selector) => opened.page.locator(selector).first().innerText();
    return { ...opened, text, eventually: (selector) => expect.poll(() => text(selector), { timeout: 30_000 }) };
  }

  async function openSaved({ journal, setup }, options) {
    const path = join(scratch(), 'report.html');
    const figures = await saveReport(journal, setup, path, NOW);
    return { figures, ...(await open(pathToFileURL(path).href, options)) };
  }

  // The tests that use this page each touch a different section of it, so it is built and loaded only once.
  let sharedPage;
  const historyPage = () => (sharedPage ??= openSaved(history, { offline: true, keepOpen: true }));

  it('the saved page shows the figures of --json, offline', async () => {
    const { page, text, figures, faults } = await historyPage();
    const { summary } = history;
    expect(await text('h1')).toBe(figures.verdict.headline);
    expect((await page.locator('.tile .number').allInnerTexts()).map(Number.parseFloat)).toEqual(
      [summary.return_pct, summary.max_drawdown_pct, summary.sharpe, summary.trades, summary.fees].map((value) =>
        Number(value.toFixed(2)),
      ),
    );
    expect(await text('.caveats')).toMatch(/Synthetic data[\s\S]*No model was asked/);
    expect(await page.locator('.checks .pill').allInnerTexts()).toEqual(
      figures.checklist.lines.map(({ passed }) => (passed ? 'passed' : 'not yet')),
    );
    expect(await page.locator('.param .number').allInnerTexts()).toEqual(
      figures.learning.params.map(({ value }) => String(value)),
    );
    expect(faults).toEqual([]);
  });

  it('a trade opens to its details, and links to the chart', async () => {
    const { page, text, faults } = await historyPage();
    await page.locator('.trades').getByText('Oldest').click();
    await page.locator('.trades summary').last().click();
    const [trade] = history.trades;
    const details = await text('.trades .opened');
    const entry = history.decisions.find(({ executed }) => executed);
    for (const part of [entry.reason, trade.review.lesson, trade.net_pnl.toFixed(2), 'RSI 14', 'synthetic'])
      expect(details).toContain(part);
    await page.getByText('Show in the chart').click();
    expect(Math.abs((await page.locator('#prices').boundingBox()).y)).toBeLessThan(100);
    expect(faults).toEqual([]);
  });

  it("a proposal's tries say what each one changed", async () => {
    const { page, text, figures } = await historyPage();
    const newest = figures.learning.updates.toReversed();
    const row = newest.findIndex(({ evidence }) => evidence?.tries.some(({ changes }) => changes.length > 0));
    await page.locator('.proposals summary').nth(row).click();
    const [, tries] = (await text('.proposals .opened')).split('TRIES');
    for (const change of newest[row].evidence.tries.flatMap(({ changes }) => changes)) expect(tries).toContain(change);
  });

  it('a tripped breaker shows no room left', async () => {
    const config = { limits: { loss_streak: { trades: 1 } } };
    const run = await replayOf({ series: warmedUp([100, 100, 100]), script: ['open_long', 'close'], config });
    const { text } = await openSaved(run);
    expect(await text('.bar-row:has-text("Losses in a row") .value')).toBe('0 left of 1');
  });

  it('the menu leaves out the charts that an empty journal does not have', async () => {
    const { page, faults } = await openSaved({ journal: new Journal(), setup: history.setup });
    expect(await page.locator('nav a:visible').allInnerTexts()).toEqual([
      'Trades',
      'Decisions',
      'Learning',
      'Going live',
    ]);
    expect(faults).toEqual([]);
  });

  it('a trade from before the first candle is not marked on it', async () => {
    const run = await oneTrade();
    const drawing = async () => {
      const { page } = await openSaved(run);
      return (await page.locator('#prices .plot').screenshot()).toString('base64');
    };
    run.journal.db.exec(`UPDATE candles SET time = time + ${1000 * HOUR_MS}`);
    const withTrade = await drawing();
    run.journal.db.exec('DELETE FROM fills');
    expect(await drawing()).toBe(withTrade);
  });

  it("a click on an exit's mark opens its trade", async () => {
    const { page, eventually } = await openSaved(await oneTrade());
    const plot = page.locator('#prices canvas').first();
    await plot.scrollIntoViewIfNeeded();
    const markAt = () =>
      plot.evaluate((canvas) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        const gainGreen = (pixel) => data.slice(4 * pixel, 4 * pixel + 3).join() === '15,123,90';
        const corner = Array.from({ length: data.length / 4 }).findIndex((_, pixel) => gainGreen(pixel));
        return corner < 0 ? null : { x: (corner % canvas.width) + 3, y: Math.floor(corner / canvas.width) + 3 };
      });
    await expect.poll(markAt, { timeout: 20_000 }).not.toBeNull();
    await plot.click({ position: await markAt(), force: true });
    await eventually('.trades').toContain("Ended by the analyst's signal");
  });

  it('decisions are filtered by what blocked them, by action and by text', async () => {
    const { page, text, faults } = await historyPage();
    const shown = async () => Number((await text('.decisions .range')).replace(/.* of |,/g, ''));
    const conflicts = history.decisions.filter(({ blocked_by }) => blocked_by === 'conflict');
    expect(await shown()).toBe(history.decisions.length);

    await page.getByLabel('Any outcome').selectOption('blocked: conflict');
    expect(await shown()).toBe(conflicts.length);
    await page.locator('.decisions summary').first().click();
    expect(await text('.decisions .opened')).toContain('the technical and news views do not both allow it');

    await page.getByLabel('Any action').selectOption('open long');
    expect(await shown()).toBe(conflicts.filter(({ action }) => action === 'open_long').length);
    await page.getByLabel('Search').fill('no such words');
    expect(await text('.decisions')).toBe('No decision matches.');
    expect(faults).toEqual([]);
  });

  it('the charts span their width, in either colour scheme, and a phone need not scroll sideways', async () => {
    const { page, faults } = await openSaved(history, { viewport: { width: 360, height: 700 } });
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
      for (const id of ['prices', 'equity']) {
        await expect
          .poll(() => leftHalf(id), { timeout: 20_000 })
          .toEqual({ drawn: true, dark: colorScheme === 'dark' });
      }
    }
    for (const list of ['trades', 'decisions', 'proposals', 'rules'])
      await page.locator(`.${list} summary`).first().click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(await page.locator('nav').evaluate((nav) => nav.scrollWidth - nav.clientWidth)).toBe(0);
    expect(faults).toEqual([]);
  });

  it('markup in a headline, reason or lesson shows as text, and only http(s) is linked', async () => {
    const markup = '</script><img src=x><b id="injected">bold</b> &amp;';
    const { page, text, faults } = await openSaved(await oneTrade(markup, 'javascript:void(0)'));
    await page.locator('.trades summary').click();
    const places = ['reason', 'lesson', 'tag', 'headline', 'source'];
    expect((await text('.trades .opened')).split(markup)).toHaveLength(places.length + 1);
    expect(await text('.decisions')).toContain(markup);
    expect(await page.locator('#injected, img, .headlines a').count()).toBe(0);
    expect(faults).toEqual([]);

    const linked = await openSaved(await oneTrade());
    await linked.page.locator('.trades summary').click();
    expect(await linked.page.locator('.headlines a').getAttribute('href')).toBe('https://news.example/story');
  });

  it('the served page, behind its token, follows a trade from flat to closed without losing the place', async () => {
    const password = 'a-long-marked-token';
    const rig = await servedDaemon({ env: { LOOPTRADER_WEB_TOKEN: password } });
    const { page, text, eventually, faults } = await open(rig.url, {
      httpCredentials: { username: '', password },
      quickPolls: true,
    });
    expect(await text('.position-side')).toContain('flat');
    expect(await text('.trades')).toBe('No trade yet.');

    rig.claude.always('decide', { answer: signal('hold') });
    rig.claude.next('decide', { answer: signal('open_long', { reason: 'A clean break upward.' }) });
    await rig.turn();
    await eventually('.trades').toContain('open');
    expect(await text('.cards')).toContain(String(rig.status().position.stop_price));
    await page.locator('.trades summary').click();
    await page.getByLabel('Any outcome').selectOption('executed');

    rig.venue.setPrice(48_000);
    await rig.runFor(HOUR_MS, HOUR_MS / 2);
    await eventually('.trades .opened').toMatch(/A clean break upward[\s\S]*Ended by the hard stop/);
    expect(await text('.decisions .range')).toBe('1–1 of 1');
    expect(faults).toEqual([]);
  });

  it('the served page says when the daemon stalls, and when it stops answering', async () => {
    const { url, clock, server } = await servedDaemon();
    const { eventually } = await open(url, { quickPolls: true });
    clock.advance(HOUR_MS);
    await eventually('.overview').toContain('The guard has stalled');
    await server.close();
    await eventually('.overview').toContain('The daemon does not answer');
  });
});
