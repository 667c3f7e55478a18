// Declares `replay` and `compare`, which share their inputs.
import { type Command, Option } from 'commander';
import {
  analystOption,
  DEFAULT_BUDGET_USD,
  jsonOption,
  lazily,
  numberFrom,
  timeframeOption,
  timezoneOption,
  wholeFrom,
} from '../support/arguments.ts';
import { dateArgument } from './download.ts';

const candlesOption = () => new Option('--candles <file>', "candles as CSV or JSON, or a daemon's journal (.db)");
const collect = (text: string, earlier: string[] = []) => [...earlier, text];

const withInputs = (command: Command): Command =>
  command
    .option('--news <file>', 'headlines as CSV')
    .option('--funding <file>', 'funding rates as CSV')
    .option(
      '--signals <file>',
      'recorded signals in place of an analyst: a journal, or CSV of time,direction,confidence',
    )
    .option('--symbol <symbol>', 'what the candles are of, for the news and the prompt (default: the configured one)')
    .addOption(timeframeOption())
    .addOption(timezoneOption())
    .option('--from <date>', 'where to start, such as 2024-03-01 (UTC); earlier candles warm up', dateArgument)
    .option('--to <date>', 'where to stop, not included', dateArgument)
    .option('--playbook <file>', 'start from this playbook, as `playbook export` prints it');

export function declareReplay(program: Command): void {
  const replay = program.command('replay').description('run the loop over history');
  withInputs(replay.addOption(candlesOption().makeOptionMandatory()))
    .option('--set <key=value>', 'change a setting for this run, such as hard_stop_pct=2.5; repeatable', collect)
    .addOption(analystOption().conflicts('signals'))
    .option('--frozen', 'leave out reviews and playbook updates')
    .option(
      '--budget <usd>',
      `the most that this run may pay for a model (default: ${DEFAULT_BUDGET_USD})`,
      numberFrom(0, 100_000),
    )
    .option('--yes', 'do not ask before spending on a model or replacing a journal')
    .option('--db <file>', 'keep the journal, for `trades`, `decisions` and the rest')
    .option('--report <file>', 'save the page')
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/replay.ts')));

  const compare = program
    .command('compare')
    .description("try other settings on the same signals, for free; with no inputs, on this bot's own journal")
    .argument('[journals...]', 'set these finished runs side by side instead');
  withInputs(compare.addOption(candlesOption()))
    .option('--set <key=a,b,c>', 'values to try, such as hard_stop_pct=2,3,4; several keys make a grid', collect)
    .option('--limit <n>', 'how many rows to print (default: 10, and all with --json)', wholeFrom(1, 1e9))
    .option('--save <file>', 'save a row as a playbook for `playbook import`')
    .option('--row <rank>', 'the row to save (default: 1)', wholeFrom(1, 1e9))
    .option('--yes', 'let --save replace a file')
    .option('--report <file>', 'save a page with a heat map and the curves')
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/compare.ts')));
}
