import cron from 'node-cron';
import type { Logger } from '../../adapters/log/logger.ts';
import { messageOf } from '../../lib/errors.ts';

export interface Job {
  name: string;
  /** The seconds of each minute at which it runs, in cron's notation. */
  seconds: string;
  run(): Promise<void>;
}

/** Runs each job now and on its schedule, never two of the same at once. No failure ends the daemon. Returns `stop`. */
export function schedule(jobs: Job[], log: Logger): () => void {
  const debug = (message: string | Error) => log.debug(`cron: ${messageOf(message)}`);
  const logger = { info: debug, warn: debug, error: debug, debug };

  const tasks = jobs.map(({ name, seconds, run }) => {
    let running = false;
    let lastFault = '';
    const once = async () => {
      if (running) return;
      running = true;
      try {
        await run();
        lastFault = '';
      } catch (error) {
        if (messageOf(error) !== lastFault) log.error({ job: name }, `The ${name} job failed: ${messageOf(error)}`);
        lastFault = messageOf(error);
      }
      running = false;
    };
    void once();
    // node-cron drops a slot that is over a second late unless told otherwise.
    const options = { timezone: 'UTC', missedExecutionTolerance: 60_000, logger };
    return cron.schedule(`${seconds} * * * * *`, () => void once(), options);
  });
  return () => {
    for (const task of tasks) void task.destroy();
  };
}
