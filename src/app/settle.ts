import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND_MS } from '../lib/time.ts';
import type { Daemon } from '../loop/daemon.ts';

/** Returns a function that sleeps for a second, and resolves to false once `seconds` have passed in all. */
export function secondsUpTo(seconds: number): () => Promise<boolean> {
  const deadline = AbortSignal.timeout(seconds * SECOND_MS);
  return () => sleep(SECOND_MS).then(() => !deadline.aborted);
}

/** Runs a guard round each second until the journal and the venue agree. Returns false if they still do not. */
export async function guardUntilSettled(daemon: Daemon): Promise<boolean> {
  // A minute is longer than any venue leaves an order in doubt.
  const wait = secondsUpTo(60);
  do await daemon.guard();
  while (!daemon.loop.engine.settled() && (await wait()));
  return daemon.loop.engine.settled();
}
