import { setFlagsFromString } from 'node:v8';

/**
 * V8 grows its young heap for throughput, which a daemon that mostly waits has no use for. Keeping it small lowers the
 * daemon's peak by about 18 MiB. Call this before the daemon's libraries load.
 */
export function favourMemory(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
