// Retakes docs/report.png from the demo's page. Run it with: npm run build && node bench/picture.ts
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../src/lib/paths.ts';
import { launch, visit } from '../test/report/browser.ts';
import { BIN, scratchFolder } from './measure.ts';

const WIDTH = 1200;

const cwd = scratchFolder();
execFileSync(process.execPath, [BIN, 'demo', '--report', 'demo.html'], { cwd });
await using browser = await launch();
const { page } = await visit(browser, pathToFileURL(join(cwd, 'demo.html')).href);
await page.setViewportSize({ width: WIDTH, height: 2400 });
// The charts follow a new size a frame or two later.
await page.waitForTimeout(500);
const trades = await page.locator('#trades').boundingBox();
const clip = { x: 0, y: 0, width: WIDTH, height: (trades?.y ?? 0) - 16 };
await page.screenshot({ path: packagePath('docs/report.png'), clip });
rmSync(cwd, { recursive: true });
