import { MINUTE_MS } from '../src/lib/time.ts';

const STORY_EVERY_MS = 5 * MINUTE_MS;
const PLACES = ['Tokyo', 'London', 'Chicago', 'Seoul', 'Zurich', 'Dubai', 'Sydney'];

/** A busy feed as it stands at `now`: its last 50 stories, 288 of them a day, all different. */
export function feedAt(now: number): string {
  const newest = Math.floor(now / STORY_EVERY_MS);
  const items = Array.from({ length: 50 }, (_, age) => {
    const story = newest - age;
    const title = `Bitcoin fund in ${PLACES[story % PLACES.length]} reports ${story % 9973} new holders as traders await the rate decision`;
    const date = new Date(story * STORY_EVERY_MS).toUTCString();
    const summary = 'A paragraph that the bot does not keep. '.repeat(20);
    return `<item><title>${title}</title><link>https://news.test/markets/${story}</link><pubDate>${date}</pubDate><description>${summary}</description></item>`;
  });
  return `<?xml version="1.0"?><rss version="2.0"><channel><title>Bench</title>${items.join('')}</channel></rss>`;
}
