import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');

/** Each test run gets its own build, so it never tests a stale one or disturbs a daemon running from dist/. */
export default function setup() {
  const prefix = `.test-dist-${process.pid}-`;
  process.env.LOOPTRADER_TEST_DIST = join(ROOT, prefix);
  return () => {
    for (const name of readdirSync(ROOT)) if (name.startsWith(prefix)) rmSync(join(ROOT, name), { recursive: true });
  };
}

/** The folder of the build that all workers share. It is built on first use, so unit tests do not pay for it. */
export function sharedBuild() {
  const folder = `${process.env.LOOPTRADER_TEST_DIST}shared`;
  if (existsSync(folder)) return folder;
  const draft = `${process.env.LOOPTRADER_TEST_DIST}${process.pid}`;
  execFileSync(process.execPath, [join(ROOT, 'scripts/build.mjs'), draft]);
  try {
    renameSync(draft, folder);
  } catch (error) {
    // Another worker may have finished the same build first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
