import { decisionQuestion, LESSONS_CHARS } from '../../decide/prompt.ts';
import { recentPast } from '../../decide/recent.ts';
import type { Model } from '../../domain/model.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { relevantLessons } from '../../learn/lessons.ts';
import { truncate } from '../../lib/text.ts';
import type { Contender } from '../../loop/challengers.ts';
import { courseOf } from '../../review/course.ts';
import { reviewQuestion } from '../../review/prompt.ts';

// The prompts ask for less text than this. A longer answer is shortened instead of refused.
const MAX_REASON_CHARS = 600;
const MAX_LESSON_CHARS = 400;
const MAX_TAG_CHARS = 40;
const MAX_TAGS = 6;

/** An analyst that asks a language model. Without `showsPlaybook`, its decisions see no written rule and no lesson. */
export function modelAnalyst(model: Model, setup: Setup, journal: Journal, showsPlaybook = true): Contender {
  return {
    name: setup.analyst,
    readsJournal: true,
    withholdsPlaybook: !showsPlaybook,

    async decide(input, paperPast) {
      const shown = showsPlaybook ? input : { ...input, playbook: { ...input.playbook, rules: [] } };
      const lessons = showsPlaybook ? relevantLessons(journal, input, LESSONS_CHARS) : [];
      const past = { ...recentPast(journal, setup, input.time), ...paperPast?.() };
      const answer = await model.ask(decisionQuestion(shown, setup, lessons, past));
      if (!answer.ok) return answer;
      return { ...answer, value: { ...answer.value, reason: truncate(answer.value.reason, MAX_REASON_CHARS) } };
    },

    async review(input) {
      const answer = await model.ask(reviewQuestion(input, setup, courseOf(journal, setup.timeframeMs, input)));
      if (!answer.ok) return answer;
      const lesson = truncate(answer.value.lesson, MAX_LESSON_CHARS);
      const tags = new Set(answer.value.tags.filter(Boolean).map((tag) => truncate(tag, MAX_TAG_CHARS)));
      return { ...answer, value: { ...answer.value, lesson, tags: [...tags].slice(0, MAX_TAGS) } };
    },
  };
}
