import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { chromiumPath, DEVICES, launch, visit } from './browser.ts';

if (!chromiumPath)
  process.stderr.write('Skipped the browser tests: no chromium on PATH, and CHROMIUM_PATH is not set.\n');

/** Starts one browser for the suite that calls it, and returns a function that opens a page as a reader would. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  return async function open(url, device = 'mouse', { keepOpen = false, ...options } = {}) {
    const { page, faults } = await visit(browser, url, { ...DEVICES[device], ...options });
    if (!keepOpen) onTestFinished(() => page.close());
    const text = (selector) => page.locator(selector).first().innerText();
    const eventually = (read) =>
      expect.poll(typeof read === 'string' ? () => text(read) : read, { timeout: 30_000, interval: 40 });
    return {
      page,
      faults,
      text,
      eventually,
      /** Clicks or taps, as the device does. */
      press: (target, options = {}) =>
        (typeof target === 'string' ? page.locator(target).first() : target)[device === 'touch' ? 'tap' : 'click'](
          options,
        ),
      /** The value beside a label in the first list of facts within `scope`. */
      fact: (scope, label) => text(`${scope} dt:text-is("${label}") + dd`),
      overflow: () => page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth),
    };
  };
}
