import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Gateway } from './gateway.ts';

export interface Listener {
  url: string;
  close(): Promise<void>;
}

const JSON_HEADERS = { 'content-type': 'application/json' };

function timedOut(): DOMException {
  return new DOMException('This operation was aborted', 'AbortError');
}

/** An in-process `fetch`. Where a socket would hang, it fails at once with the error that a timeout would raise. */
export async function fetchInProcess(gateway: Gateway, url: string | URL, init: RequestInit = {}): Promise<Response> {
  init.signal?.throwIfAborted();
  const headers = Object.fromEntries(new Headers(init.headers));
  const outcome = await gateway.receive(init.method ?? 'GET', new URL(url), headers, String(init.body ?? ''));
  if (outcome === 'cut') throw new TypeError('fetch failed', { cause: new Error('other side closed') });
  if (outcome === 'silence') throw timedOut();
  if (outcome === 'stall') {
    const body = new ReadableStream({ pull: (controller) => controller.error(timedOut()) });
    return new Response(body, { headers: JSON_HEADERS });
  }
  return new Response(outcome.body, { status: outcome.status, headers: { ...JSON_HEADERS, ...outcome.headers } });
}

async function serve(gateway: Gateway, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)]));
  const url = new URL(`http://127.0.0.1${request.url}`);
  const outcome = await gateway.receive(request.method ?? 'GET', url, headers, await text(request));
  if (outcome === 'silence') return;
  if (outcome === 'cut') response.destroy();
  else if (outcome === 'stall') response.writeHead(200, JSON_HEADERS).write('{"');
  else response.writeHead(outcome.status, { ...JSON_HEADERS, ...outcome.headers }).end(outcome.body);
}

export async function listenOnLoopback(gateway: Gateway, port: number): Promise<Listener> {
  const server = createServer((request, response) => {
    serve(gateway, request, response).catch((error) => response.writeHead(500).end(`simulator error: ${error}`));
  });
  // Closing an idle connection just as a busy client reuses it would be a fault that no test asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      const closed = new Promise<void>((resolve) => server.close(() => resolve()));
      server.closeAllConnections();
      return closed;
    },
  };
}
