import { createInterface } from 'node:readline/promises';
import { InputError } from '../../lib/errors.ts';
import { remark } from './output.ts';

export const onTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Asks a yes-or-no question on stderr. Any answer other than yes counts as no. */
export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/**
 * States the cost and asks for consent. Without a terminal, only `--yes` or an explicit `--budget` counts as consent.
 */
export async function agreeToSpend(
  quote: string,
  { yes, budget }: { yes?: boolean; budget?: number },
): Promise<boolean> {
  remark(quote);
  if (yes) return true;
  if (onTerminal()) return confirm('Go on?');
  if (budget !== undefined) return true;
  throw new InputError('There is no terminal to ask on, so nothing was spent. Add --yes, or set a --budget.');
}
