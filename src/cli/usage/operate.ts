// Declares the commands that set up and maintain an installation.
import { type Command, Option } from 'commander';
import { dbOption, jsonOption, lazily, PRESETS } from '../support/arguments.ts';

export function declareOperate(program: Command): void {
  program
    .command('init')
    .description('write a configuration and a .env; overwrites nothing')
    .addOption(new Option('--preset <name>', 'what to trade, with stops that suit it (default: btc)').choices(PRESETS))
    .option('--exchange <id>', 'okx or binance (default: okx)')
    .option('--symbol <symbol>', "a USDT perpetual other than the preset's, such as ETH/USDT:USDT")
    .option('--analyst <kind>', 'claude, openai, or the free rules (default: claude)')
    .option('--language <code>', 'for notifications and lessons: en or zh (default: en)')
    .option('--timeframe <length>', 'decide on candles of this length, with stops scaled to it (default: 1h)')
    .option('--equity <usdt>', 'the paper account: what you would trade with (default: 10000)')
    .option('--base-url <url>', "the venue's regional host, or a simulated venue")
    .option('--yes', 'ask nothing')
    .addHelpText('after', '\nSecrets are never flags. Those that are set in the environment are copied into .env.')
    .action(lazily(() => import('../commands/init.ts')));

  program
    .command('doctor')
    .description('check the configuration and every outside service; sends a test message, and places no order')
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/doctor.ts')));

  program
    .command('backup')
    .description('copy the journal into one file, even while the daemon runs')
    .argument('[file]', 'a new file, or a folder to put it in (default: backups/ beside the journal)')
    .addOption(dbOption())
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/backup.ts')));
}
