import { MINUTE_MS } from '../src/lib/time.ts';

const HEADLINE_EVERY_MS = 5 * MINUTE_MS;
const PLACES = ['Tokyo', 'London', 'Chicago', 'Seoul', 'Zurich', 'Dubai', 'Sydney'];

/** Builds a busy mock RSS feed as it stands at `now`: the last 50 of its 288 distinct headlines a day. */
export function feedAt(now: number): string {
  const newest = Math.floor(now / HEADLINE_EVERY_MS);
  const items = Array.from({ length: 50 }, (_, age) => {
    const serial = newest - age;
    const title = `Bitcoin fund in ${PLACES[serial % PLACES.length]} reports ${serial % 9973} new holders as traders await the rate decision`;
    const date = new Date(serial * HEADLINE_EVERY_MS).toUTCString();
    const summary = 'A paragraph that the bot does not keep. '.repeat(20);
    return `<item><title>${title}</title><link>https://news.test/markets/${serial}</link><pubDate>${date}</pubDate><description>${summary}</description></item>`;
  });
  return `<?xml version="1.0"?><rss version="2.0"><channel><title>Bench</title>${items.join('')}</channel></rss>`;
}
