// Declares the commands that run the trading loop or control it.
import type { Command } from 'commander';
import { jsonOption, lazily, wholeFrom } from '../support/arguments.ts';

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
    .hook('preAction', async () => (await import('../../app/memory.ts')).favourDaemonMemory())
    .action(lazily(() => import('../commands/run.ts')));

  program
    .command('pause')
    .description('take no new risk; stops and exits go on working')
    .option('--for <duration>', 'resume automatically after this long, such as 90m, 2h or 3d')
    .addOption(jsonOption())
    .action(lazily(steer, 'pause'));

  program
    .command('resume')
    .description('lift a pause, and a tripped drawdown breaker')
    .addOption(jsonOption())
    .action(lazily(steer, 'resume'));

  program
    .command('close')
    .description('close the position at market and go on trading, with or without a running daemon')
    .option('--yes', 'do not ask')
    .addOption(jsonOption())
    .action(lazily(steer, 'close'));

  program
    .command('flatten')
    .description('close the position at market and pause, with or without a running daemon')
    .option('--yes', 'do not ask')
    .addOption(jsonOption())
    .action(lazily(steer, 'flatten'));
}
