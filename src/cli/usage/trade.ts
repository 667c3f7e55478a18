// Declares the commands that run the trading loop or control it.
import type { Command } from 'commander';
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

const steer = () => import('../commands/steer.ts');

export function declareTrade(program: Command): void {
  program
    .command('demo')
    .description('run the whole loop on a synthetic market: no key, no network, no cost')
    .option('--days <n>', 'how long a market', wholeFrom(5, 3650), 180)
    .option('--seed <n>', 'which market', wholeFrom(0, 2 ** 31 - 1), 7)
    .option('--report <file>', 'where to save the page', 'looptrader-demo.html')
    .option('--db <file>', 'keep the journal')
    .option('--yes', 'do not ask before replacing a journal')
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/demo.ts')));

  program
    .command('run')
    .description('run the daemon')
    .option('--once', 'guard, decide the newest closed candle, finish queued work, and exit')
    .hook('preAction', async () => (await import('../../app/memory.ts')).favourMemory())
    .action(lazily(() => import('../commands/run.ts')));

  program
    .command('replay')
    .description('run the loop over history')
    .requiredOption('--candles <file>', "candles as CSV or JSON, or a daemon's journal (.db)")
    .option('--news <file>', 'headlines as CSV')
    .option('--funding <file>', 'funding rates as CSV')
    .option('--symbol <symbol>', 'what the candles are of, for the news and the prompt (default: the configured one)')
    .addOption(timeframeOption())
    .addOption(timezoneOption())
    .addOption(analystOption())
    .option('--frozen', 'leave out reviews and playbook updates')
    .option(
      '--budget <usd>',
      `the most that this run may pay for Claude (default: ${DEFAULT_BUDGET_USD})`,
      numberFrom(0, 100_000),
    )
    .option('--yes', 'do not ask before spending on Claude or replacing a journal')
    .option('--db <file>', 'keep the journal, for `trades`, `decisions` and the rest')
    .option('--report <file>', 'save the page')
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/replay.ts')));

  program
    .command('pause')
    .description('take no new risk; stops and exits go on working')
    .addOption(jsonOption())
    .action(lazily(steer, 'pause'));

  program
    .command('resume')
    .description('lift a pause, and a tripped drawdown breaker')
    .addOption(jsonOption())
    .action(lazily(steer, 'resume'));

  program
    .command('flatten')
    .description('close the position at market and pause, with or without a running daemon')
    .option('--yes', 'do not ask')
    .addOption(jsonOption())
    .action(lazily(steer, 'flatten'));
}
