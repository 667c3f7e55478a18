import type { Headline, NewsView } from '../domain/news.ts';
import type { News } from '../domain/ports.ts';
import { HeadlineRanker } from './ranking.ts';

/** Serves recorded headlines to a replay, hiding each until its time. Going back in time rereads the archive. */
export function archivedNews(headlines: readonly Headline[], symbol: string): News {
  const archive = headlines.toSorted((a, b) => a.time - b.time);
  let ranker = new HeadlineRanker(symbol);
  let read = 0;
  let askedAt = -Infinity;
  let view: NewsView = { status: 'ok', headlines: [] };

  return {
    at(time) {
      if (time < askedAt) {
        ranker = new HeadlineRanker(symbol);
        read = 0;
      }
      askedAt = time;
      for (let next = archive[read]; next && next.time <= time; next = archive[++read]) ranker.add(next);
      const chosen = ranker.chosen(time);
      if (chosen !== view.headlines) view = { status: 'ok', headlines: chosen };
      return view;
    },
  };
}
