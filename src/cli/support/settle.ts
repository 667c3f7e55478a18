import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '../../loop/daemon.ts';

/** Longer than any venue leaves an order in doubt. */
const MAX_ROUNDS = 60;

/** For a command that exits: guard rounds, a second apart, until nothing is in doubt. False if something still is. */
export async function guardUntilSettled(daemon: Daemon): Promise<boolean> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    await daemon.guard();
    if (daemon.loop.desk.settled()) return true;
    await sleep(1000);
  }
  return false;
}
