// Benchmarks headline merging and ranking on two years of real news. `--pairs` also prints sample pairs to label.
import { readNews } from '../src/adapters/files/news.ts';
import type { Headline } from '../src/domain/news.ts';
import { percent } from '../src/lib/format.ts';
import { seededRandom } from '../src/lib/random.ts';
import { DAY_MS, MINUTE_MS } from '../src/lib/time.ts';
import { archivedNews } from '../src/perceive/archive.ts';
import { tokenizeTitle } from '../src/perceive/duplicates.ts';
import { HeadlineRanker } from '../src/perceive/ranking.ts';
import { hasShared, shared } from '../test/support/shared.ts';

const SYMBOL = 'BTC/USDT:USDT';
const FILE = 'market/btc-news.csv';
/** An unmerged pair is a near miss if this share of the words in its two titles is common to both. */
const NEAR = 0.75;
const SAMPLE_SIZE = 60;
const SEED = 1;

type Pair = [earlier: string, later: string];

export function benchNews(): void {
  if (!hasShared) {
    console.log('news: skipped, since the real headlines are missing');
    return;
  }
  const headlines = readNews(shared(FILE));

  const news = archivedNews(headlines, SYMBOL);
  const [first, last] = [headlines[0]?.time ?? 0, headlines.at(-1)?.time ?? 0];
  const started = process.cpuUsage();
  for (let time = first; time <= last; time += MINUTE_MS) news.at(time);
  const { user, system } = process.cpuUsage(started);
  const views = Math.floor((last - first) / MINUTE_MS) + 1;
  console.log(`news: ${views} one-minute views take ${((user + system) / 1000).toFixed(0)} ms of CPU`);

  const { merged, near } = pairsOf(headlines);
  const share = percent((100 * merged.length) / headlines.length, 2);
  console.log(`news: ${merged.length} of ${headlines.length} headlines merge (${share}); ${near.length} nearly do`);
}

function pairsOf(headlines: Headline[]): { merged: Pair[]; near: Pair[] } {
  const ranker = new HeadlineRanker(SYMBOL);
  const merged: Pair[] = [];
  const near: Pair[] = [];
  let lastDay: (Headline & { words: Set<string> })[] = [];
  for (const headline of headlines) {
    const words = new Set(tokenizeTitle(headline));
    lastDay = lastDay.filter(({ time }) => headline.time - time < DAY_MS);
    const [nearest] = lastDay
      .map((earlier) => ({ title: earlier.title, score: overlap(earlier.words, words) }))
      .sort((a, b) => b.score - a.score);
    const repeated = ranker.add(headline);
    if (repeated) merged.push([repeated.title, headline.title]);
    else if (nearest && nearest.score >= NEAR) near.push([nearest.title, headline.title]);
    lastDay.push({ ...headline, words });
  }
  return { merged, near };
}

function overlap(one: Set<string>, other: Set<string>): number {
  return (2 * one.intersection(other).size) / (one.size + other.size);
}

function printSamples(): void {
  const random = seededRandom(SEED);
  for (const [kind, pairs] of Object.entries(pairsOf(readNews(shared(FILE))))) {
    const shuffled = pairs.map((pair) => ({ pair, lot: random.next() })).sort((a, b) => a.lot - b.lot);
    for (const [index, { pair }] of shuffled.slice(0, SAMPLE_SIZE).entries()) {
      console.log(`${kind} ${index + 1}\n  ${pair.join('\n  ')}`);
    }
  }
}

if (import.meta.main) {
  benchNews();
  if (hasShared && process.argv.includes('--pairs')) printSamples();
}
