// Declares the commands that turn a journal into a page or a CSV table.
import { Argument, type Command } from 'commander';
import { dbOption, jsonOption, lazily, limitOption } from '../support/arguments.ts';
import { dateArgument } from './download.ts';

export function declareReport(program: Command): void {
  program
    .command('report')
    .description('save the page that shows whether it is working and learning, as one HTML file')
    .option('--out <file>', 'where to save it (default: report.html; with --json, nowhere)')
    .addOption(dbOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/report.ts')));

  program
    .command('export')
    .description('print trades, decisions, fills, funding payments or model costs as CSV')
    .addArgument(new Argument('[what]').choices(['trades', 'decisions', 'fills', 'funding', 'costs']).default('trades'))
    .option('--from <date>', 'where to start, such as 2025-01-01 (UTC)', dateArgument)
    .option('--to <date>', 'where to stop, not included, such as 2026-01-01', dateArgument)
    .addOption(dbOption())
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/export.ts')));
}
