// Loads the page's data, either from the saved file itself or by polling the daemon.
import { SECOND_MS } from '../../lib/time.ts';
import type { PageData } from '../page/data.ts';
import type { LiveStatus } from '../serve/routes.ts';
import type { ReportPage } from './page.ts';

const POLL_MS = 3 * SECOND_MS;
const STATUS_TIMEOUT_MS = 10 * SECOND_MS;

function unpack(gzipped: Response): Promise<PageData> {
  return new Response(gzipped.body?.pipeThrough(new DecompressionStream('gzip'))).json();
}

export function savedData(base64: string): Promise<PageData> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return unpack(new Response(bytes));
}

/** Keeps a served page current while its tab is in view. A slow build of the history never holds up the status. */
export function follow(page: ReportPage): void {
  let shown: string | null = null;
  let loading = false;

  async function loadData(): Promise<void> {
    loading = true;
    try {
      const response = await get('data');
      page.showData(await unpack(response));
      shown = response.headers.get('X-Revision');
      page.showFault('data', null);
    } catch {
      page.showFault('data', 'The history could not be brought up to date. Run looptrader report to see why.');
    }
    loading = false;
  }

  async function poll(): Promise<void> {
    try {
      const live: LiveStatus = await (await get('status', AbortSignal.timeout(STATUS_TIMEOUT_MS))).json();
      page.showLive(live);
      page.showFault('status', null);
      if (live.revision !== shown && !loading) void loadData();
    } catch {
      page.showFault('status', 'The daemon does not answer. What you see is from its last answer.');
    }
    setTimeout(pollInView, POLL_MS);
  }

  function pollInView(): void {
    if (document.hidden) document.addEventListener('visibilitychange', pollInView, { once: true });
    else void poll();
  }

  void poll();
}

async function get(path: string, signal?: AbortSignal): Promise<Response> {
  // The URL is built from the origin, because fetch refuses an address that holds a user name and password.
  const response = await fetch(new URL(path, `${location.origin}${location.pathname}`), { signal });
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  return response;
}
