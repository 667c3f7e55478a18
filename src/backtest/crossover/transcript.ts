// Formats one run of the crossover gate for a terminal, as Markdown and as JSON.
import { percent, signed } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import type { CrossoverScore, CrossoverSettings } from './backtest.ts';
import type { CrossoverResult, PassCount, PriceSample, WindowsTurn } from './gate.ts';

export interface TranscriptHeader {
  /** Null when the pair was given, not proposed. */
  analyst: string | null;
  /** Where the prices came from, in words. */
  source: string;
  sample: PriceSample;
  settings: CrossoverSettings;
}

export interface Transcript extends TranscriptHeader {
  result: CrossoverResult;
  passCount: PassCount;
}

export function openingLines({ analyst, source, sample: { prices, inSample }, settings }: TranscriptHeader): string[] {
  const heldOut = inSample < prices.length ? `, of which the last ${prices.length - inSample} are held out` : '';
  return [
    `Analyst: ${analyst ?? 'none, the pair was given'}`,
    `Prices: ${source}, ${prices.length} closes${heldOut}`,
    `To pass: drawdown at most ${settings.maxDrawdownPct}% and Sharpe at least ${settings.minSharpe}, ` +
      `at ${settings.periodsPerYear} periods a year and ${settings.costPct}% a trade`,
  ].map(oneLine);
}

const returned = ({ totalReturn }: CrossoverScore) => `Return ${signed(totalReturn * 100)}%.`;

export function turnLine({ proposal, verdict, passed, feedback }: WindowsTurn, number: number): string {
  const pair = proposal ? `short ${proposal.short}, long ${proposal.long}` : 'no pair';
  const figures = verdict?.score ? ` ${returned(verdict.score)}` : '';
  return oneLine(`Try ${number}: ${pair}: ${passed ? 'passed' : 'failed'}. ${feedback}${figures}`);
}

export function closingLines({ result, passCount: { pairs, passing } }: Transcript): string[] {
  const { winner, heldOut, reason, costUsd } = result;
  const lines = [
    winner ? `Passed: short ${winner.proposal.short}, long ${winner.proposal.long}.` : 'Not passed.',
    `Stopped because ${reason.replace(/\.$/, '')}.`,
  ];
  if (pairs > 0) {
    const caution = winner && passing > pairs / 20 ? ', so a pass alone says little' : '';
    lines.push(
      `${passing} of all ${pairs} pairs (${percent((100 * passing) / pairs)}) pass on these prices${caution}.`,
    );
  }
  if (heldOut?.score) {
    const word = heldOut.passed ? 'passes too' : 'FAILS';
    lines.push(`On the held-out prices the winner ${word}. ${heldOut.feedback} ${returned(heldOut.score)}`);
  }
  if (costUsd > 0) lines.push(`Model cost: ${costUsd.toFixed(4)} USD.`);
  return lines.map(oneLine);
}

/** A file's name or an analyst's error could otherwise become a link, an image or HTML. */
const escapeMarkdown = (line: string): string => line.replace(/[\\`*_[\]<>&|~@$]|:(?=\/\/)|(?<=www)\./gi, '\\$&');

export function markdownOf(run: Transcript): string {
  const list = (lines: string[]) => lines.map((line) => `- ${escapeMarkdown(line)}`).join('\n');
  const turns = run.result.turns.map((turn, index) => turnLine(turn, index + 1));
  const parts = ['# Crossover gate', list(openingLines(run)), '## Tries', list(turns) || 'None.', '## Result'];
  return `${[...parts, list(closingLines(run))].join('\n\n')}\n`;
}

const scoreJson = (score: CrossoverScore | null | undefined) => ({
  total_return: score?.totalReturn ?? null,
  max_drawdown: score?.maxDrawdown ?? null,
  sharpe: score?.sharpe ?? null,
});

export function jsonOf({ analyst, sample, result, passCount }: Transcript) {
  const { heldOut } = result;
  return {
    passed: result.winner !== null,
    analyst,
    stop: result.stop,
    stop_reason: result.reason,
    turns: result.turns.map(({ proposal, verdict, passed, feedback }) => ({
      short_window: proposal?.short ?? null,
      long_window: proposal?.long ?? null,
      ...scoreJson(verdict?.score),
      passed,
      feedback,
    })),
    prices: sample.prices.length,
    pairs: passCount.pairs,
    pairs_passing: passCount.passing,
    pass_share: passCount.pairs > 0 ? passCount.passing / passCount.pairs : null,
    holdout: heldOut && {
      prices: sample.prices.length - sample.inSample,
      ...scoreJson(heldOut.score),
      passed: heldOut.passed,
      feedback: heldOut.feedback,
    },
    model_cost_usd: result.costUsd,
  };
}
