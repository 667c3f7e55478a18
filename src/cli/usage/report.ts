// Declares the commands that turn a journal into a page or a CSV table.
import { Argument, type Command } from 'commander';
import { dbOption, jsonOption, lazily, limitOption } from '../support/arguments.ts';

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
    .description('print trades, decisions or fills as CSV')
    .addArgument(new Argument('[what]').choices(['trades', 'decisions', 'fills']).default('trades'))
    .addOption(dbOption())
    .addOption(limitOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/export.ts')));
}
