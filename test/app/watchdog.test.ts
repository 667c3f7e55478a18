import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

const watchdog = new URL('../../src/app/watchdog.ts', import.meta.url);
const run = (limitMs, code) => {
  const script = `import { startWatchdog } from '${watchdog}'; startWatchdog(${limitMs}, console.error); ${code}`;
  return spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8', timeout: 30_000 });
};

it('kills a process whose event loop is blocked, and says why', () => {
  const ended = run(120, 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);');
  expect(ended).toMatchObject({ signal: 'SIGKILL', stderr: expect.stringContaining('frozen') });
});

it('leaves a process alone that only waits, and does not keep it alive', () => {
  expect(run(1000, 'setTimeout(() => {}, 1500);')).toMatchObject({ status: 0, stderr: '' });
});
