import type { Clock } from '../../domain/ports.ts';
import { messageOf } from '../../lib/errors.ts';
import { MINUTE_MS } from '../../lib/time.ts';
import type { Logger } from '../log/logger.ts';
import { SendError } from './channels/channel.ts';
import { errorOf, type Fetch, request, succeeded } from './channels/http.ts';

/** Just under a minute, so that a caller who comes once a minute is never turned away. */
const MIN_GAP_MS = 0.9 * MINUTE_MS;

export async function ping(url: URL, fetch: Fetch, signal?: AbortSignal): Promise<void> {
  const reply = await request(fetch, { url }, signal);
  if (!succeeded(reply)) throw errorOf(reply, reply.text);
  // Healthchecks.io answers 200 to a ping that it ignores, with the cause in brackets.
  if (reply.text.startsWith('OK (')) throw new SendError('config', reply.text);
}

/** Tells an outside monitor that the loop is alive. It logs only when it begins to fail, and when it recovers. */
export function createHeartbeat(url: URL, { clock, log, fetch }: { clock: Clock; log: Logger; fetch: Fetch }) {
  let lastAt = Number.NEGATIVE_INFINITY;
  let failing = false;
  return async (signal: AbortSignal): Promise<void> => {
    if (Math.abs(clock.now() - lastAt) < MIN_GAP_MS) return;
    lastAt = clock.now();
    try {
      await ping(url, fetch, signal);
      if (failing) log.info({ event: 'notify', channel: 'heartbeat' }, 'The heartbeat gets through again.');
      failing = false;
    } catch (error) {
      if (failing || signal.aborted) return;
      failing = true;
      log.warn({ event: 'notify', channel: 'heartbeat' }, `The heartbeat does not get through: ${messageOf(error)}`);
    }
  };
}
