// Asks a language model to propose pairs of windows.
import * as z from 'zod';
import type { Model, Question } from '../../domain/model.ts';
import type { CrossoverSettings } from './backtest.ts';
import type { WindowsProposer, WindowsTurn } from './gate.ts';
import { WINDOW_RULE } from './windows.ts';

// The schema accepts any number, so that an invalid pair reaches the verifier, which tells the model the rule.
const schema = z.object({ short_window: z.number(), long_window: z.number() });

const instructions = (settings: CrossoverSettings, priceCount: number) => `\
You choose the two windows of a moving-average crossover. The strategy is long while the short simple average of \
closing prices is above the long one, and flat otherwise. Each change of position costs ${settings.costPct}%.

A deterministic backtest on ${priceCount} prices, which you cannot see, judges each proposal. It passes with a \
maximum drawdown of at most ${settings.maxDrawdownPct}% and a Sharpe ratio of at least ${settings.minSharpe}, at \
${settings.periodsPerYear} periods a year.

The windows must be ${WINDOW_RULE}. Tries are few: learn from the earlier failures, and never repeat a pair.`;

function request(failures: readonly WindowsTurn[]): string {
  if (failures.length === 0) return 'Propose the first pair.';
  const lines = failures.map(({ proposal, feedback }, index) => {
    const pair = proposal ? `short_window ${proposal.short}, long_window ${proposal.long}. ` : '';
    return `${index + 1}. ${pair}${feedback}`;
  });
  return ['These tries failed:', ...lines, '', 'Propose the next pair.'].join('\n');
}

export function modelWindows(model: Model, settings: CrossoverSettings, priceCount: number): WindowsProposer {
  const system = instructions(settings, priceCount);
  return {
    name: model.name,
    async propose(failures) {
      const question: Question<z.infer<typeof schema>> = {
        purpose: 'windows',
        system,
        user: request(failures),
        schema,
      };
      const answer = await model.ask(question);
      if (!answer.ok) return answer;
      return { ...answer, value: { short: answer.value.short_window, long: answer.value.long_window } };
    },
  };
}
