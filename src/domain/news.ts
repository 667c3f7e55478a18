import { HOUR_MS } from '../lib/time.ts';

/** An older headline is not shown to the analyst. */
export const MAX_HEADLINE_AGE_MS = 48 * HOUR_MS;

/** One news headline. `time` is when it was published, and `source` names its outlet. */
export interface Headline {
  time: number;
  title: string;
  source: string;
  url: string;
}

/** The news chosen for one decision. */
export interface NewsView {
  /** `off`: no source is configured. `down`: every source has failed for too long, so opens and adds are blocked. */
  status: 'ok' | 'off' | 'down';
  headlines: readonly Headline[];
}

export const NO_NEWS: NewsView = { status: 'off', headlines: [] };

const TRACKING = /^(?:utm_|wt_|mc_|at_|ns_|(?:fbclid|gclid|ref|ref_src|src|source|from|cmp|oc|ocid|spm|amp)$)/i;

/** Gives every link to one article the same key. Returns '' for a link to no article, such as a home page. */
export function canonicalUrl(link: string): string {
  const url = URL.parse(link);
  if (!url?.protocol.startsWith('http')) return '';
  const path = url.pathname.replace(/(?:\/amp)?\/?$/, '');
  const params = url.search ? [...url.searchParams].filter(([name]) => !TRACKING.test(name)) : [];
  const query = params.length > 0 ? `?${new URLSearchParams(params.sort())}` : '';
  // A fragment is a place in an article, unless it is a single-page site's route.
  const route = /^#[!/]/.test(url.hash) ? url.hash : '';
  const page = path + query + route;
  return page && url.host.replace(/^(?:www|m|amp)\./, '') + page;
}
