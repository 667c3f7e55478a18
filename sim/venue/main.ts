import { parseArgs } from 'node:util';
import { createVenue, type VenueOptions } from './index.ts';
import { stepToMs } from './market/recorded.ts';

const USAGE = 'Usage: npm run venue -- --exchange okx|binance --port N [--candles FILE] [--step 1m] [--seed N]';

function wholeNumber(flag: string, text: string, most: number): number {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new Error(`${flag} must be a whole number from 0 to ${most}, not ${JSON.stringify(text)}`);
}

async function readArguments(): Promise<{ port: number; options: VenueOptions } | 'help'> {
  const text = { type: 'string' } as const;
  const flags = {
    exchange: text,
    port: text,
    candles: text,
    step: text,
    seed: text,
    help: { type: 'boolean' },
  } as const;
  const { exchange, port, candles: file, step, seed = '1', help } = parseArgs({ options: flags }).values;
  if (help) return 'help';
  if (exchange !== 'okx' && exchange !== 'binance') throw new Error('--exchange must be okx or binance');
  if (port === undefined) throw new Error('--port is required; 0 picks a free one');
  if (step !== undefined && file === undefined) throw new Error('--step needs --candles');
  if (step !== undefined) stepToMs(step);
  const numbers = { port: wholeNumber('--port', port, 65_535), seed: wholeNumber('--seed', seed, 2 ** 31 - 1) };
  const candles =
    file === undefined ? undefined : (await import('../../src/adapters/files/candles.ts')).readCandles(file);
  return { port: numbers.port, options: { exchange, candles, step, seed: numbers.seed, closedCandles: 'auto' } };
}

function exitWith(status: number, advice = '') {
  return (error: Error): never => {
    console.error(`venue: ${error.message}${advice}`);
    process.exit(status);
  };
}

const parsed = await readArguments().catch(exitWith(2, `\n${USAGE}`));
if (parsed === 'help') {
  console.log(USAGE);
} else {
  const { port, options } = parsed;
  const listener = await createVenue({ ...options, logRequests: false })
    .listen(port)
    .catch(exitWith(1));
  console.log(`Simulated ${options.exchange} is listening on ${listener.url}`);
  console.log(`It holds 10,000 USDT and plays ${options.candles ? 'the candle file' : 'a synthetic market'}.`);
  console.log('Key, secret and passphrase are all "test".');
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void listener.close());
}
