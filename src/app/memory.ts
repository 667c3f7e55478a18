import { setFlagsFromString } from 'node:v8';

/**
 * Stops V8's young heap from growing any further. A daemon that mostly waits has no use for the throughput, and saves
 * about 18 MiB if it calls this before its libraries load. A sweep, whose garbage dies at once, saves about 60 MiB.
 */
export function favourMemory(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}

/**
 * Also has V8 collect its old heap sooner, which saves a daemon another 6 MiB and would slow a sweep. Call it before the
 * daemon's libraries load.
 */
export function favourDaemonMemory(): void {
  favourMemory();
  setFlagsFromString('--optimize-for-size');
}
