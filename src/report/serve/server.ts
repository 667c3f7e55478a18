import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { Failure, messageOf } from '../../lib/errors.ts';
import { SECOND_MS } from '../../lib/time.ts';
import { accessOf } from './access.ts';
import { PageCache } from './cache.ts';
import { answerWith, type ServedDaemon } from './routes.ts';

const MAX_CONNECTIONS = 32;
const REQUEST_TIMEOUT_MS = 10 * SECOND_MS;
/** A connection is silent while the page's data is built, so this must be longer than a build. */
const IDLE_TIMEOUT_MS = 150 * SECOND_MS;

export interface PageServer {
  url: string;
  close(): Promise<void>;
}

/**
 * Serves the page, `/healthz` and `/metrics`, or returns null if `web.port` is false. Unsafe settings throw an
 * InputError. An unavailable address throws a Failure, after which trading can go on without the page.
 */
export async function startServer(parts: ServedDaemon & { config: Config; env: Env }): Promise<PageServer | null> {
  const { config, env, journal, setup, clock } = parts;
  if (config.web.port === false) return null;
  const access = accessOf(config, env);
  const cache = new PageCache(journal.path, setup, clock);

  const server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: REQUEST_TIMEOUT_MS },
    answerWith(parts, access, cache, config.guard_interval),
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = IDLE_TIMEOUT_MS;
  try {
    await once(server.listen(config.web.port, access.host), 'listening');
  } catch (error) {
    throw new Failure(`The page and /healthz are off: ${explainListenError(error, config.web.port, access.host)}`);
  }
  // A connection that could not be accepted must not end a daemon that holds a position.
  server.on('error', () => {});

  return {
    url: urlOf(server.address() as AddressInfo),
    async close() {
      server.close();
      server.closeAllConnections();
      await cache.close();
    },
  };
}

function urlOf({ address, port }: AddressInfo): string {
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}/`;
}

function explainListenError(error: unknown, port: number, host: string): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'EADDRINUSE':
      return `port ${port} on ${host} is in use. Set web.port to a free port, or to false.`;
    case 'EACCES':
      return `this user may not listen on port ${port}. Set web.port above 1023.`;
    case 'EADDRNOTAVAIL':
      return `${host} is not an address of this machine. Check web.host.`;
    default:
      return `${messageOf(error)}.`;
  }
}
