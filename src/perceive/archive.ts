import type { News } from '../loop/ports.ts';
import type { Headline, NewsView } from './headline.ts';
import { Stories } from './stories.ts';

/** Recorded headlines as a news source, each unseen until its time. Asking in rising order reads each one once. */
export function archivedNews(headlines: readonly Headline[], symbol: string): News {
  const archive = headlines.toSorted((a, b) => a.time - b.time);
  let stories = new Stories(symbol);
  let read = 0;
  let askedAt = -Infinity;
  let view: NewsView = { status: 'ok', headlines: [] };

  return {
    at(time) {
      if (time < askedAt) {
        stories = new Stories(symbol);
        read = 0;
      }
      askedAt = time;
      for (let next = archive[read]; next && next.time <= time; next = archive[++read]) stories.add(next);
      const chosen = stories.chosen(time);
      if (chosen !== view.headlines) view = { status: 'ok', headlines: chosen };
      return view;
    },
  };
}
