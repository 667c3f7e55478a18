// Runs the daemon's jobs on timers, and reports a job that has stalled.
import type { Logger } from '../adapters/log/logger.ts';
import type { Clock } from '../domain/ports.ts';
import { messageOf } from '../lib/errors.ts';

export interface Job {
  name: string;
  everyMs: number;
  /** How long after each multiple of `everyMs` on the clock it runs. */
  offsetMs?: number;
  /** The daemon has stalled if this job has not succeeded for so long. */
  stallMs?: number;
  run(): Promise<void>;
}

interface SchedulerParts {
  clock: Clock;
  log: Logger;
  onStall(job: string): void;
}

/** A timer can fire a moment early, and must not then be set again for the same slot. */
const EARLY_MS = 20;

/**
 * Runs each job now and on its schedule, never two of the same at once, and returns a function that ends this. Timers
 * run on monotonic time and are never set for more than one period, so a clock that is stepped or a machine that slept
 * neither holds a job up nor brings a backlog.
 */
export function schedule(jobs: Job[], parts: SchedulerParts): () => void {
  const stops = jobs.map((job) => repeat(job, parts));
  return () => {
    for (const stop of stops) stop();
  };
}

function repeat(
  { name, everyMs, offsetMs = 0, stallMs = Infinity, run }: Job,
  { clock, log, onStall }: SchedulerParts,
) {
  let timer: NodeJS.Timeout;
  let running = false;
  let lastError = '';
  // Slots are counted, and not time, so that a process that was frozen is not taken to have stalled.
  let slotsSinceSuccess = 0;

  async function slot(): Promise<void> {
    timer = setTimeout(slot, everyMs + EARLY_MS - ((clock.now() + EARLY_MS - offsetMs) % everyMs));
    if (slotsSinceSuccess++ * everyMs >= stallMs) onStall(name);
    if (running) return;
    running = true;
    try {
      await run();
      lastError = '';
      slotsSinceSuccess = 0;
    } catch (error) {
      if (messageOf(error) !== lastError) log.error({ job: name }, `The ${name} job failed: ${messageOf(error)}`);
      lastError = messageOf(error);
    }
    running = false;
  }
  void slot();
  return () => clearTimeout(timer);
}
