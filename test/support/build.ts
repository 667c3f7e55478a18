import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Each test run gets its own build, so it never tests a stale one or disturbs a daemon running from dist/. */
export default function setup() {
  const root = join(import.meta.dirname, '../..');
  const prefix = `.test-dist-${process.pid}`;
  process.env.LOOPTRADER_TEST_DIST = join(root, prefix);
  return () => {
    for (const name of readdirSync(root))
      if (name.startsWith(`${prefix}-`)) rmSync(join(root, name), { recursive: true });
  };
}

/** Builds on first use, so that a run of unit tests does not pay for it. */
export function buildInto(folder) {
  execFileSync(process.execPath, [join(import.meta.dirname, '../../scripts/build.mjs'), folder]);
}
