import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND_MS } from '../lib/time.ts';
import type { Daemon } from '../loop/daemon.ts';

/** Returns a function that sleeps for a second, and resolves to false once `seconds` have passed in all. */
export function secondsUpTo(seconds: number): () => Promise<boolean> {
  const deadline = AbortSignal.timeout(seconds * SECOND_MS);
  return () => sleep(SECOND_MS).then(() => !deadline.aborted);
}

/** For a command that exits: guard rounds, a second apart, until nothing is in doubt. False if something still is. */
export async function guardUntilSettled(daemon: Daemon): Promise<boolean> {
  // A minute is longer than any venue leaves an order in doubt.
  const wait = secondsUpTo(60);
  do await daemon.guard();
  while (!daemon.loop.engine.settled() && (await wait()));
  return daemon.loop.engine.settled();
}
