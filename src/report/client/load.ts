// Loads the page's data, either from the saved file itself or by polling the daemon.
import { SECOND_MS } from '../../lib/time.ts';
import type { PageData } from '../page/data.ts';
import type { LiveStatus } from '../serve/routes.ts';
import type { Contact } from './condition.ts';
import type { ReportPage } from './page.ts';

const POLL_MS = 3 * SECOND_MS;
/** A hidden tab still asks for the status, because its title shows the state. */
const HIDDEN_POLL_MS = 30 * SECOND_MS;
const STATUS_TIMEOUT_MS = 6 * SECOND_MS;

const HISTORY_FAULT = 'The history could not be brought up to date. Run looptrader report to see why.';

function unpack(gzipped: Response): Promise<PageData> {
  return new Response(gzipped.body?.pipeThrough(new DecompressionStream('gzip'))).json();
}

export function savedData(base64: string): Promise<PageData> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return unpack(new Response(bytes));
}

/** Keeps a served page current. A slow or failed build of the history never holds up the status. */
export function follow(page: ReportPage): void {
  let shown: string | null = null;
  let loading = false;
  let answeredAt = Date.now();
  let nextPoll: ReturnType<typeof setTimeout> | undefined;

  async function loadData(): Promise<void> {
    loading = true;
    try {
      const response = await get('data');
      if (!response.ok) throw new Error(`status ${response.status}`);
      page.showData(await unpack(response));
      shown = response.headers.get('X-Revision');
    } catch {
      page.showHistoryFault(HISTORY_FAULT);
    }
    loading = false;
  }

  async function ask(): Promise<LiveStatus | Contact> {
    const response = await get('status', AbortSignal.timeout(STATUS_TIMEOUT_MS));
    if (response.ok) return response.json();
    return response.status === 401 ? 'signed_out' : 'silent';
  }

  async function poll(): Promise<void> {
    nextPoll = undefined;
    const answer = await ask().catch((): Contact => 'silent');
    nextPoll = setTimeout(poll, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
    if (typeof answer === 'string') return page.showContact(answer);
    answeredAt = Date.now();
    page.showLive(answer);
    if (answer.revision && answer.revision !== shown && !loading && !document.hidden) void loadData();
  }

  document.addEventListener('visibilitychange', () => {
    if (document.hidden) return;
    // A phone freezes a hidden tab, which must not come back showing an old state as the present one.
    if (Date.now() - answeredAt > 2 * HIDDEN_POLL_MS) page.showContact('waking');
    if (nextPoll === undefined) return;
    clearTimeout(nextPoll);
    void poll();
  });
  void poll();
}

function get(path: string, signal?: AbortSignal): Promise<Response> {
  // The URL is built from the origin, because fetch refuses an address that holds a user name and password.
  const url = new URL(path, `${location.origin}${location.pathname}`);
  return fetch(url, { signal, headers: { 'X-Requested-With': 'fetch' } });
}
