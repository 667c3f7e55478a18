import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));

export const chromiumPath = process.env.CHROMIUM_PATH ?? onPath.find((path) => existsSync(path));

export function launch() {
  const quiet = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((name) => `--disable-${name}`);
  return chromium.launch({ executablePath: chromiumPath, args: [...quiet, '--no-first-run'] });
}

/** The two ways in which the page is used: with a mouse at a desk, and by touch on a small phone. */
export const DEVICES = {
  mouse: {},
  touch: { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true },
};

/** Runs in the browser, and shortens the page's three-second pause between polls so that tests need not wait for it. */
function hurryPolls() {
  const original = window.setTimeout;
  const setTimeout = (run: () => void, ms?: number) => original(run, ms === 3000 ? 150 : ms);
  Object.assign(window, { setTimeout });
}

/** Opens a page and waits for its verdict, or for the selector `ready`. `faults` gathers console errors and every request to an address outside `url`. */
export async function visit(browser: Browser, url: string, { quickPolls = false, ready = 'h1', ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const faults: string[] = [];
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(`requested ${request.url()}`));
  if (quickPolls) await page.addInitScript(hurryPolls);
  await page.goto(url);
  await page.waitForSelector(ready);
  return { page, faults };
}
