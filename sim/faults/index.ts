// The fault simulation: the whole daemon on a simulated venue, under faults that a seed chooses.
import { setImmediate } from 'node:timers/promises';
import { type Invariant, Violation } from './invariants.ts';
import { emptyTally, Run, type RunOptions, type Tally, venueOf } from './run.ts';

export interface Failure {
  seed: number;
  /** `crash` is an exception that escaped the daemon. */
  invariant: Invariant | 'crash';
  /** What broke, and the command that shows how. */
  report: string;
}

/** Plays `runs` seeds in a row: even ones on OKX, odd ones on Binance. */
export async function simulate(
  { from, runs, ...options }: RunOptions & { from: number; runs: number },
  onFailure: (failure: Failure) => void,
): Promise<Tally> {
  const tally = emptyTally();
  for (let seed = from; seed < from + runs; seed++) {
    await new Run(seed, tally, options).play().catch((error: Error) => {
      const known = error instanceof Violation;
      const without = options.without ? ` --without ${options.without}` : '';
      const report = [
        `Seed ${seed} (${venueOf(seed)}) failed: ${known ? error.message : error.stack}`,
        `  node sim/faults/main.ts --from ${seed} --runs 1 --trace${without}`,
      ].join('\n');
      onFailure({ seed, invariant: known ? error.invariant : 'crash', report });
    });
    // A run never leaves the microtask queue, and its memory is freed only once the event loop turns.
    await setImmediate();
  }
  return tally;
}
