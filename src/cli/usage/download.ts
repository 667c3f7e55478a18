// Declares the `download` command.
import { type Command, InvalidArgumentError } from 'commander';
import { jsonOption, lazily } from '../support/arguments.ts';

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

export function dateArgument(text: string): number {
  const [, day = '', clock = '00:00', zone = 'Z'] = DATE.exec(text.trim()) ?? [];
  const time = Date.parse(`${day}T${clock}${zone}`);
  // Date would roll 30 February over into March.
  if (time > 0 && new Date(day).toISOString().startsWith(day)) return time;
  throw new InvalidArgumentError(
    'It must be a date such as 2024-03-01 or 2024-03-01T14:00, in UTC unless it has an offset.',
  );
}

export function declareDownload(program: Command): void {
  program
    .command('download')
    .description("fetch a venue's candles and funding for replays; run it again to continue the files")
    .requiredOption('--from <date>', 'where to start, such as 2024-03-01 (UTC)', dateArgument)
    .option('--to <date>', 'where to stop, not included (default: now)', dateArgument)
    .option('--timeframe <length>', 'such as 1m or 1h (default: the configured one)')
    .option('--exchange <id>', 'okx or binance (default: the configured one)')
    .option('--symbol <symbol>', 'such as ETH/USDT:USDT (default: the configured one)')
    .option('--out <file>', 'the candles; funding goes beside them, in NAME-funding.csv (default: in DATA_DIR/history)')
    .addOption(jsonOption())
    .action(lazily(() => import('../commands/download.ts')));
}
