import type { Command } from 'commander';
import { dbOption, jsonOption, lazily } from '../support/arguments.ts';

export function declareAnalysts(program: Command): void {
  const load = () => import('../commands/analysts.ts');
  const analysts = program
    .command('analysts')
    .description('compare the analyst in charge with its challengers')
    .addOption(dbOption())
    .addOption(jsonOption())
    .action(lazily(load));

  analysts
    .command('promote')
    .description('put an analyst in charge when the bot is next flat, whatever its evidence')
    .argument('<name>', 'as `analysts` lists it')
    .action(lazily(load, 'promoteAnalyst'));

  analysts
    .command('undo')
    .description('cancel a pending promotion, or bring back the analyst that the last one replaced')
    .action(lazily(load, 'undo'));
}
