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
} from '../support/arguments.ts';

const candlesOption = () => new Option('--candles <file>', "candles as CSV or JSON, or a daemon's journal (.db)");

const withInputs = (command: Command): Command =>
  command
    .option('--news <file>', 'headlines as CSV')
    .option('--funding <file>', 'funding rates as CSV')
    .option('--symbol <symbol>', 'what the candles are of, for the news and the prompt (default: the configured one)')
    .addOption(timeframeOption())
    .addOption(timezoneOption());

export function declareReplay(program: Command): void {
  const replay = program.command('replay').description('run the loop over history');
  withInputs(replay.addOption(candlesOption().makeOptionMandatory()))
    .addOption(analystOption())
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
}
