// The options, argument parsers and lazy loader that the command declarations share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { durationMs, SECOND_MS } from '../../lib/time.ts';

export const PRESETS = ['btc', 'gold', 'oil'] as const;
/** The most that a replay spends on a model when `--budget` is not given. */
export const DEFAULT_BUDGET_USD = 20;

/** The function that a command's file exports. It may return an exit status. */
// biome-ignore lint/suspicious/noExplicitAny: commander gives options untyped; each command states its own
type Handler = (options: any, ...args: any[]) => Promise<number | undefined> | Promise<void>;

/** Loads a command's code only when it runs, and calls it with its options first. */
export function lazily<Name extends string = 'default'>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name = 'default' as Name,
) {
  return async function (this: Command): Promise<void> {
    const handler = (await load())[name];
    process.exitCode = (await handler(this.optsWithGlobals(), ...this.processedArgs)) ?? 0;
  };
}

export function numberFrom(min: number, max: number) {
  return (text: string): number => {
    const value = text.trim() === '' ? Number.NaN : Number(text.replace(/%$/, ''));
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a number from ${min} to ${max}.`);
  };
}

export function wholeFrom(min: number, max: number) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export const jsonOption = () => new Option('--json', 'print one JSON value');
export const dbOption = () =>
  new Option('--db <file>', "use this journal, such as a replay's, instead of the daemon's");
export const limitOption = () => new Option('--limit <n>', 'only the newest n').argParser(wholeFrom(1, 1e9));
export const analystOption = () =>
  new Option('--analyst <kind>', 'the analyst that gives the signals')
    .choices(['rules', 'claude', 'openai'])
    .default('rules');

export const timeframeOption = () =>
  new Option('--timeframe <length>', 'decide on candles of this length, such as 4h').argParser((text) => {
    const ms = durationMs(text);
    if (ms >= SECOND_MS && Number.isInteger(ms)) return ms;
    throw new InvalidArgumentError('It must be a length such as 15m, 4h or 1d.');
  });

export const timezoneOption = () =>
  new Option(
    '--timezone <zone>',
    'the zone of times that name none in a file, such as Europe/Athens or +02:00 (default: UTC)',
  ).argParser((text) => {
    // People write an offset as "UTC+8" or "+2", and Temporal wants "+08".
    const zone = text
      .trim()
      .replace(/^(?:UTC|GMT)?([-+])(?:(\d)(?!\d))?/i, (_, sign, hour) => (hour ? `${sign}0${hour}` : sign));
    try {
      return Temporal.Now.zonedDateTimeISO(zone).timeZoneId;
    } catch {
      throw new InvalidArgumentError('It must be a zone such as Europe/Athens, or an offset such as +02:00.');
    }
  });
