import { type Command, Option } from 'commander';
import { DEFAULT_TRIES } from '../../learn/propose-and-verify.ts';
import { analystOption, jsonOption, lazily, numberFrom, timezoneOption, wholeFrom } from '../support/arguments.ts';

/** The option accepts any number, because the verifier checks a given pair just as it checks a proposed one. */
const windowOption = (name: string) =>
  new Option(`--${name} <n>`, `the ${name} window of one pair to judge, with no analyst`)
    .argParser(numberFrom(-1e6, 1e6))
    .conflicts(['analyst', 'tries']);

export function declareGate(program: Command): void {
  program
    .command('gate')
    .description('have an analyst propose moving-average windows until a backtest passes them, or judge one pair')
    .option('--prices <file>', 'closing prices or candles (default: the synthetic series that ships with looptrader)')
    .addOption(timezoneOption())
    .addOption(windowOption('short'))
    .addOption(windowOption('long'))
    .addOption(analystOption())
    .option(
      '--holdout <pct>',
      'hide this share of the newest prices, and score the winner on it once',
      numberFrom(1, 90),
    )
    .option('--tries <n>', 'the most proposals to judge', wholeFrom(1, 100), DEFAULT_TRIES)
    .option('--budget <usd>', 'the most that a model may cost (default: the daily cap)', numberFrom(0, 100_000))
    .option('--yes', 'do not ask before spending on a model')
    .option('--max-drawdown-pct <pct>', 'the deepest drawdown that passes', numberFrom(0, 100), 20)
    .option('--min-sharpe <ratio>', 'the lowest Sharpe ratio that passes', numberFrom(-100, 100), 1)
    .option('--cost-pct <pct>', 'the cost of each change of position', numberFrom(0, 10), 0.2)
    .option('--periods-per-year <n>', 'prices in a year: 365 for daily crypto, 8760 hourly', numberFrom(1, 1e8), 252)
    .option('--output <file>', 'where to save the transcript', 'output.md')
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/gate.ts')));
}
