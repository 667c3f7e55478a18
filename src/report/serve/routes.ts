// The HTTP routes of the daemon's page, health check and metrics.
import { open } from 'node:fs/promises';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Clock } from '../../domain/ports.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import type { JobTimes } from '../../loop/health.ts';
import { type Stall, stallOf } from '../views/health.ts';
import { type Status, statusOf } from '../views/status.ts';
import type { Access } from './access.ts';
import type { PageCache } from './cache.ts';
import { metricsOf } from './metrics.ts';

export interface ServedDaemon {
  journal: Journal;
  setup: Setup;
  clock: Clock;
  /** Returns null while the daemon waits for the venue to start. */
  jobTimes(): JobTimes | null;
}

/** What an open page asks for every few seconds. It fetches the rest when `revision` changes. */
export interface LiveStatus {
  status: Status;
  stall: Stall | null;
  /** It is null while there is no journal to build a history from. */
  revision: string | null;
  /** The daemon's time, so that ages do not depend on the reader's clock. */
  now: number;
}

const HEADERS = new Map([
  ['Cache-Control', 'no-store'],
  ['Content-Security-Policy', "default-src 'none'; frame-ancestors 'none'"],
  ['Content-Type', 'text/plain; charset=utf-8'],
  ['Cross-Origin-Opener-Policy', 'same-origin'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Referrer-Policy', 'no-referrer'],
  ['X-Content-Type-Options', 'nosniff'],
]);

export function answerWith(
  daemon: ServedDaemon,
  access: Access,
  cache: PageCache,
  guardEveryMs: number,
): RequestListener {
  const { journal, setup, clock, jobTimes } = daemon;
  const stall = () => stallOf(jobTimes(), setup.timeframeMs, clock.now());
  const status = (): Status => {
    const stored = statusOf(journal, setup, clock.now(), guardEveryMs);
    // A journal that cannot be written cannot hold the alert about that. It shows as a round that was not stored.
    const unstored = (jobTimes()?.guardAt ?? 0) > (Date.parse(stored.last_guard_at ?? '') || 0);
    return unstored ? { ...stored, troubles: { ...stored.troubles, journal: '' } } : stored;
  };
  // A restart may bring other settings, which change the history without a new row in the journal.
  const revision = () =>
    journal.db.memory ? null : `${jobTimes()?.startedAt}-${journal.store(ReportStore).revision()}`;

  async function answer({ method, url = '', headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path] = url.split('?');
    if (!access.knowsHost(headers.host)) return sendText(response, 403, 'Unknown host. Add its name to web.hostnames.');
    if (method !== 'GET' && method !== 'HEAD')
      return sendText(response.setHeader('Allow', 'GET, HEAD'), 405, 'Read-only.');
    if (path === '/healthz') return sendHealth(response, stall());
    if (!access.admits(headers.authorization)) {
      // A challenge would hold an open page's request behind a login box, and it could not say what has happened.
      const outdated = headers.authorization !== undefined && headers['x-requested-with'] !== undefined;
      if (!outdated) response.setHeader('WWW-Authenticate', 'Basic realm="looptrader", charset="UTF-8"');
      return sendText(
        response,
        401,
        'Give LOOPTRADER_WEB_TOKEN as the password, with any user name, or as a bearer token.',
      );
    }

    switch (path) {
      case '/':
        return sendPage(response);
      case '/status': {
        const live: LiveStatus = { status: status(), stall: stall(), revision: revision(), now: clock.now() };
        return sendText(response.setHeader('Content-Type', 'application/json'), 200, JSON.stringify(live));
      }
      case '/data': {
        const wanted = revision();
        return wanted ? sendData(response, cache, wanted) : sendText(response, 404, 'There is no journal yet.');
      }
      case '/metrics': {
        const metrics = metricsOf(journal, status(), jobTimes(), stall() === null);
        return sendText(response.setHeader('Content-Type', 'text/plain; version=0.0.4; charset=utf-8'), 200, metrics);
      }
      default:
        return sendText(response, 404, 'Not found.');
    }
  }

  return (request, response) => {
    response.setHeaders(HEADERS);
    answer(request, response).catch(() => {
      if (response.headersSent) response.destroy();
      else sendText(response.setHeaders(HEADERS), 503, 'The journal cannot be read. Run looptrader report to see why.');
    });
  };
}

function sendHealth(response: ServerResponse, stall: Stall | null): void {
  if (stall) sendText(response, 503, stall === 'start' ? 'waiting for the venue' : 'stalled');
  else sendText(response, 200, 'ok');
}

function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status).end(`${text}\n`);
}

/** The page's code is loaded on the first visit, because most daemons run for weeks without one. */
async function sendPage(response: ServerResponse): Promise<void> {
  const { body, policy } = (await import('../page/html.ts')).servedPage();
  response.writeHead(200, { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': policy }).end(body);
}

/** Sends the page's data through one small buffer. A stream would allocate the whole file, and free it late. */
async function sendData(response: ServerResponse, cache: PageCache, wanted: string): Promise<void> {
  const { path, revision } = await cache.get(wanted);
  const file = await open(path).catch((error) => {
    cache.forget();
    throw error;
  });
  try {
    response.writeHead(200, { 'Content-Type': 'application/gzip', 'X-Revision': revision ?? '' });
    const buffer = Buffer.allocUnsafe(32 * 1024);
    const closed = new Promise((resolve) => response.once('close', resolve));
    while (!response.destroyed) {
      const { bytesRead } = await file.read(buffer);
      if (bytesRead === 0) break;
      await Promise.race([closed, new Promise((resolve) => response.write(buffer.subarray(0, bytesRead), resolve))]);
    }
    response.end();
  } finally {
    await file.close();
  }
}
