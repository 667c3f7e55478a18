// Declares the `decisions` commands.
import type { Command } from 'commander';
import { dbOption, jsonOption, lazily, limitOption, wholeFrom } from '../support/arguments.ts';

export function declareDecisions(program: Command): void {
  const decisions = program
    .command('decisions')
    .description("each candle's signal and what code did with it (the newest 20; --json gives all)")
    .addOption(dbOption())
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/decisions.ts')));

  decisions
    .command('show')
    .description('exactly what the analyst saw and said for one decision, and what code then did')
    .argument('<id>', 'from the first column of `decisions`', wholeFrom(1, 1e12))
    .action(lazily(() => import('../commands/decisions-show.ts')));
}
