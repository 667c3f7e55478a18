import type { Headline } from '../../domain/news.ts';
import type { Analyst } from '../../domain/ports.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Signal } from '../../domain/signal.ts';
import { ruleReview } from './reviews.ts';
import { sentimentOf } from './sentiment.ts';
import { ruleSignal } from './signals.ts';
import { wordingFor } from './wording.ts';

/**
 * The rule-based analyst. It needs no model, so it serves the demo and free replays, and is the baseline for a model.
 */
export function rulesAnalyst({ language, limits }: Pick<Setup, 'language' | 'limits'>): Analyst {
  const say = wordingFor(language);
  let headlines: readonly Headline[] = [];
  let newsView: Signal['news_view'] = 'no_data';
  return {
    name: 'rules',
    async decide(input) {
      if (input.news.headlines !== headlines) {
        headlines = input.news.headlines;
        newsView = sentimentOf(headlines);
      }
      return {
        ok: true,
        value: ruleSignal(input, newsView, limits.max_total_add_count, say),
        costUsd: 0,
        callId: null,
      };
    },
    async review(input) {
      return { ok: true, value: ruleReview(input, say), costUsd: 0, callId: null };
    },
  };
}
