// Declares the commands that print the current market, account and trades.
import type { Command } from 'commander';
import { dbOption, jsonOption, lazily, limitOption, timeframeOption, timezoneOption } from '../support/arguments.ts';

const explain = () => import('../commands/explain.ts');

export function declareRead(program: Command): void {
  program
    .command('snapshot')
    .description('show the indicators at the last closed candle')
    .option('--candles <file>', 'read this file instead of asking the venue')
    .addOption(timeframeOption())
    .addOption(timezoneOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/snapshot.ts')));

  program
    .command('status')
    .description('show the state, equity, position and stop')
    .addOption(dbOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/status.ts')));

  program
    .command('why')
    .description('show the last decision, holds included, and why the position was opened')
    .addOption(dbOption())
    .addOption(jsonOption())
    .action(lazily(explain, 'why'));

  program
    .command('profit')
    .description('show the result today, over 7 and 30 days, and in all')
    .addOption(dbOption())
    .addOption(jsonOption())
    .action(lazily(explain, 'profit'));

  program
    .command('trades')
    .description('list closed trades with their reviews')
    .addOption(dbOption())
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/trades.ts')));
}
