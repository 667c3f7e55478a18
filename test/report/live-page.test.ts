// Each case runs against one real daemon on a simulated venue, which a mouse and a phone read at the same time.
import { mkdirSync, rmSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { startServices } from '../cli/services.ts';
import { cli, cliJson, start } from '../support/cli.ts';
import { signal } from '../support/replay.ts';
import { chromiumPath, DEVICES } from './browser.ts';
import { servedDaemon, takePort } from './journals.ts';
import { useBrowser } from './reader.ts';

const LIVE = { mode: 'live', limits: { capital: 10_000 } };
const STATE = '.state .pill:last-child';

describe.skipIf(!chromiumPath)('the live page', () => {
  const open = useBrowser();

  /** Opens the page on both devices. Returns a function that runs a check on both. */
  async function readers(url, options = {}) {
    const pages = await Promise.all(
      Object.keys(DEVICES).map((device) => open(url, device, { quickPolls: true, ...options })),
    );
    return (check) => Promise.all(pages.map(check));
  }

  async function holdingLong(options) {
    const rig = await servedDaemon(options);
    rig.claude.always('decide', { answer: signal('hold') });
    rig.claude.next('decide', { answer: signal('open_long', { reason: 'A clean break upward.' }) });
    await rig.turn();
    const guard = (afterMs = 5 * SECOND_MS) => {
      rig.clock.advance(afterMs);
      return rig.wired().daemon.guard();
    };
    await guard();
    return { ...rig, guard };
  }

  const metricsAt = async (url) => (await fetch(`${url}metrics`)).text();

  it('shows real money, its risk and its return, and what protects it when the venue hangs and the stop fires', async () => {
    const rig = await holdingLong({ config: LIVE });
    const both = await readers(rig.url);
    const { quantity, entryPrice } = rig.wired().daemon.loop.store.account.position;
    const stop = rig.status().position.stop_price;
    await both(async ({ page, text, fact, overflow }) => {
      expect([await text('.masthead.real .mode'), await text(STATE)]).toEqual(['REAL MONEY', 'active']);
      expect(await page.title()).toContain('REAL MONEY');
      const shown = await Promise.all(
        ['At risk', 'Value', 'Margin', 'Leverage'].map((label) => fact('.position', label)),
      );
      const { leverage } = rig.config.limits;
      const expected = [
        (entryPrice - stop + (entryPrice + stop) * 0.0005) * quantity,
        50_000 * quantity,
        (entryPrice * quantity) / leverage,
        leverage,
      ];
      expect(shown.map(Number.parseFloat)).toEqual(expected.map((value) => expect.closeTo(value, 1)));
      expect(await text('.position')).toContain('Stop confirmed on okx at 10:00:25 UTC');
      expect(await text('.next')).toMatch(/11:00 UTC in 60m/);
      expect(await overflow()).toBe(0);
    });

    rig.venue.setPrice(54_000);
    await rig.guard();
    await both(async ({ text, fact, eventually }) => {
      await eventually(() => fact('.position', 'Price')).toBe('54000');
      const gainPct = (Number(await fact('.position', 'Equity')) / 10_000 - 1) * 100;
      expect(gainPct).toBeGreaterThan(0.5);
      expect(Number.parseFloat(await text('.tile .number .good'))).toBeCloseTo(gainPct, 1);
    });

    const hang = Promise.withResolvers();
    rig.venue.setFault(() => hang.promise);
    const round = rig.guard();
    rig.clock.advance(11 * SECOND_MS);
    rig.venue.setPrice(52_000);
    const showsOutage = async ({ page, text, eventually }) => {
      await eventually(STATE).toBe('out of date');
      expect(await page.locator('.alert').allInnerTexts()).toEqual([
        expect.stringMatching(
          /^Nothing usable has come from okx since 10:00:30 UTC.* A stop at 53460 was resting on the venue at 10:00:30 UTC/,
        ),
      ]);
      expect(await text('.outdated .position h3')).toMatch(/Last known position\s+as of 10:00:30 UTC/);
    };
    await both(showsOutage);
    expect(await metricsAt(rig.url)).toMatch(/^looptrader_active 0$[\s\S]*^looptrader_stale 1$/m);

    // The requests now fail, through a candle's close, and the daemon raises its own alerts.
    hang.resolve({ kind: 'drop-request' });
    await round;
    await rig.guard(HOUR_MS);
    await rig.wired().daemon.cycle(0);
    await rig.guard();
    expect(rig.status().troubles).toHaveProperty('market_data');
    await both(({ eventually }) => eventually('.decisions').toContain('stale data'));
    await both(showsOutage);

    rig.venue.setFault();
    await rig.runFor(2 * MINUTE_MS);
    await both(async ({ page, text, eventually }) => {
      await eventually(STATE).toBe('active');
      expect([await page.locator('.alert').count(), await text('.position-side .pill')]).toEqual([0, 'flat']);
    });
  });

  it('says that the analyst is being asked, and that it cannot decide, also after a restart with tighter limits', async () => {
    const rig = await holdingLong();
    const both = await readers(rig.url);
    const asked = Promise.withResolvers();
    rig.claude.always('decide', () => asked.promise);
    const candle = rig.runFor(HOUR_MS, HOUR_MS);
    await both(({ eventually }) => eventually('.next').toMatch(/Asking claude/));
    asked.resolve({ error: 'no_credit' });
    await candle;
    await rig.guard();

    const cannotDecide = (why) =>
      both(async ({ page, eventually }) => {
        await eventually('.alerts').toMatch(why);
        await eventually(STATE).toBe('cannot decide');
        expect(await page.title()).toMatch(/^⚠ cannot decide/);
      });
    await cannotDecide(/cannot decide since 11:00 UTC.*tries again at 12:00 UTC/);
    await both(async ({ text, press }) => {
      await press('.alert summary');
      expect(await text('.alert')).toMatch(/credit/i);
    });

    Object.assign(rig.config.limits, { max_drawdown_pct: 7, max_single_pos_pct: 1 });
    rig.config.analyst.max_daily_cost_usd = 0.001;
    await rig.restart();
    await rig.guard();
    await both(({ eventually }) => eventually('.now').toMatch(/% over 1%[\s\S]*left of 7%/));
    await cannotDecide(/model is not answering/);

    await rig.runFor(HOUR_MS, HOUR_MS);
    await rig.restart();
    await rig.guard();
    await cannotDecide(/since 12:00 UTC\. The model budget is spent/);
    expect(rig.status()).toMatchObject({ state: 'cannot_decide', blocked_by: ['budget'] });
    expect(await metricsAt(rig.url)).toMatch(/^looptrader_active 0$[\s\S]*^looptrader_can_decide 0$/m);

    command(rig.wired().journal, 'flatten');
    await both(async ({ text, eventually }) => {
      await eventually(STATE).toBe('closing');
      expect(await text('.alerts')).toMatch(/flatten.*may still be open/);
    });
    await rig.guard();
    await both(({ eventually }) => eventually('.alerts').not.toContain('flatten'));
  });

  it('shows the position without its history, leaves a reader alone, and says when it has lost the daemon', async () => {
    const env = { LOOPTRADER_WEB_TOKEN: 'a-long-marked-token' };
    const rig = await holdingLong({ env });
    await rig.runFor(12 * HOUR_MS, HOUR_MS);
    const obstacle = `${rig.journal.path}.page.new`;
    mkdirSync(obstacle);
    const httpCredentials = { username: '', password: env.LOOPTRADER_WEB_TOKEN };
    const both = await readers(rig.url, { httpCredentials, ready: '.alert' });
    await both(async ({ text }) =>
      expect(await text('.overview')).toMatch(/history could not be[\s\S]*long[\s\S]*Room left/),
    );

    rmSync(obstacle, { recursive: true });
    await rig.guard(MINUTE_MS);
    // The last row of the page is the one that a new decision would push off it.
    const row = '.decisions .entry:last-child > summary';
    const before = await both(async ({ page, press, text }) => {
      await page.locator('#prices .plot').press('ArrowLeft');
      await press(row);
      await page.locator(row).focus();
      return [await text(row), await text('.period'), (await page.locator(row).boundingBox()).y];
    });
    await rig.runFor(HOUR_MS, HOUR_MS);
    const after = await both(async ({ page, text, eventually }) => {
      await eventually('.decisions .range').toBe('2–13 of 14');
      return [
        await text('.entry[open] > summary:focus'),
        await text('.period'),
        (await page.locator(row).boundingBox()).y,
      ];
    });
    expect(after).toEqual(before.map(([words, period, y]) => [words, period, expect.closeTo(y, -1)]));
    await both(async ({ page, press, text, faults }) => {
      await press(page.getByText('Show 1 new'));
      expect(await text('.decisions .range')).toBe('1–12 of 14');
      expect(faults.filter((fault) => !fault.includes('503'))).toEqual([]);
    });

    const headerSays = (label) =>
      both(async ({ page, eventually }) => {
        await eventually(STATE).toBe(label);
        expect(await page.evaluate(() => scrollY)).toBeGreaterThan(500);
        expect((await page.locator(STATE).boundingBox()).y).toSatisfy((y) => y >= 0 && y < 40);
        expect(await page.title()).toContain(`⚠ ${label}`);
      });
    rig.journal.db.pragma('query_only = ON');
    await rig.guard(MINUTE_MS);
    await headerSays('out of date');
    await both(async ({ text }) => expect(await text('.alert')).toMatch(/^The journal cannot be written/));
    rig.journal.db.pragma('query_only = OFF');
    rig.clock.advance(HOUR_MS);
    await headerSays('stalled');
    await rig.server.close();
    await headerSays('no answer');
    env.LOOPTRADER_WEB_TOKEN = 'another-long-marked-token';
    await rig.restart();
    await headerSays('sign in again');
  });

  it('is served, with /healthz and the last position, by a daemon that starts while the venue is down', async () => {
    const { venue, claude, env, folder } = await startServices();
    const { port, close } = await takePort();
    await close();
    const options = { cwd: folder({ web: { port }, timeframe: '1d' }), env };
    claude.always('decide', { answer: signal('open_long') });
    expect((await cli(['run', '--once'], options)).status).toBe(0);

    venue.setFault(() => ({ kind: 'status', status: 503 }));
    onTestFinished(() => venue.setFault());
    start(['run'], options);
    const url = `http://127.0.0.1:${port}/`;
    const health = async () => (await fetch(`${url}healthz`)).text();
    await vi.waitFor(async () => expect(await health()).toBe('waiting for the venue\n'), 30_000);
    const both = await readers(url, { ready: '.position' });
    await both(async ({ text }) => {
      expect(await text(STATE)).toBe('waiting for the venue');
      expect(await text('.overview')).toMatch(/waiting for okx to answer[\s\S]*Last known position[\s\S]*long/);
    });

    venue.setFault();
    await both(({ eventually }) => eventually(STATE).toBe('active'));
    expect(await health()).toBe('ok\n');
    expect(await cliJson(['status'], options)).toMatchObject({ state: 'active', stale: false, running: true });
  });
});
