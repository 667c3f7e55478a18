import type { Headline } from '../../domain/news.ts';
import type { Signal } from '../../domain/signal.ts';

const BULLISH =
  /\b(surges?|soars?|rall(y|ies)|jumps?|climbs?|approv(es|ed|al)|inflows?|record high|bullish)\b|大涨|上涨|获批|新高|利好/i;
const BEARISH =
  /\b(plunges?|crash(es)?|tumbles?|slumps?|falls?|hack(ed)?|bans?|outflows?|sell-?off|bearish)\b|大跌|下跌|暴跌|被盗|利空/i;

/**
 * Rates headlines by counting bullish and bearish words. It is crude, but gives the conflict rule a news view to check.
 */
export function sentimentOf(headlines: readonly Headline[]): Signal['news_view'] {
  if (headlines.length === 0) return 'no_data';
  const score = headlines.reduce(
    (sum, { title }) => sum + Number(BULLISH.test(title)) - Number(BEARISH.test(title)),
    0,
  );
  const needed = Math.max(1, headlines.length / 4);
  if (Math.abs(score) < needed) return 'neutral';
  return score > 0 ? 'bullish' : 'bearish';
}
