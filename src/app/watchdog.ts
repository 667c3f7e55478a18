// Ends a daemon whose event loop is blocked. Such a process can neither guard, alert nor handle a signal, and a
// supervisor restarts only a process that has ended.
import { Worker } from 'node:worker_threads';

const CHECKS = 12;

/** The watchdog's thread counts checks and not time, so that a machine that slept is not taken for a blocked daemon. */
const THREAD = `
  const { missed, everyMs } = require('node:worker_threads').workerData;
  setInterval(() => {
    if (Atomics.add(missed, 0, 1) < ${CHECKS}) return;
    require('node:fs').write(2, 'error: The daemon is frozen, and is ending so that it can be restarted.\\n', () => {});
    setTimeout(() => process.kill(process.pid, 'SIGKILL'), 100);
  }, everyMs);`;

/** Kills this process once its event loop has been blocked for `limitMs`. */
export function startWatchdog(limitMs: number, onError: (error: unknown) => void): void {
  const workerData = { missed: new Int32Array(new SharedArrayBuffer(4)), everyMs: limitMs / CHECKS };
  new Worker(THREAD, { eval: true, workerData, env: {}, execArgv: [] }).on('error', onError).unref();
  setInterval(() => Atomics.store(workerData.missed, 0, 0), workerData.everyMs).unref();
}
