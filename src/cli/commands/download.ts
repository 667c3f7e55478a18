import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Downloaded, download } from '../../adapters/exchange/download/index.ts';
import { useProxy } from '../../adapters/proxy.ts';
import { loadSettings, parseConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { VenueError } from '../../domain/broker.ts';
import { coinOf } from '../../domain/setup.ts';
import { Failure, InputError } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import { DAY_MS, iso, minuteText, SECOND_MS } from '../../lib/time.ts';
import { type CommonOptions, facts, remark, show } from '../support/output.ts';
import { progressBar } from '../support/progress.ts';

interface DownloadOptions extends CommonOptions {
  from: number;
  to?: number;
  timeframe?: string;
  exchange?: string;
  symbol?: string;
  out?: string;
}

/** Downloads a venue's candles and funding rates into CSV files, continuing any that exist. */
export default async function downloadCommand(options: DownloadOptions): Promise<void> {
  const { from, to = Number.POSITIVE_INFINITY } = options;
  if (from >= to) throw new InputError('--to must be later than --from: it is where to stop, and is not included.');
  if (from >= Date.now()) throw new InputError('--from is in the future.');
  const { config: configured, env } = await loadSettings(options.config);
  useProxy(configured, env);

  const config = withFlags(configured, options);
  const { id, symbol } = config.exchange;
  const candlesPath =
    options.out ?? join(configured.data_dir, 'history', `${id}-${coinOf(symbol)}-${config.timeframe}.csv`);
  const fundingPath = `${candlesPath.replace(/\.csv$/i, '')}-funding.csv`;

  const progress = progressBar(`${symbol} ${config.timeframe}`);
  const onWait = (ms: number, reason: string) => {
    progress.done();
    remark(`${reason}; trying again in ${Math.ceil(ms / SECOND_MS)} s`);
  };
  const request = { from, to, candlesPath, fundingPath, sleep, onWait, onProgress: progress.update };
  const { candles, funding } = await download({ config, env, clock: Date }, request)
    .catch(explain)
    .finally(progress.done);
  if (candles.first === null) throw new Failure(`${id} has no closed ${symbol} candles in that range.`);

  if ((funding.first ?? candles.last ?? 0) - candles.first > DAY_MS) {
    remark(`${id} serves no funding for the start of these candles, so a replay charges none there.`);
  }
  const value = {
    exchange: id,
    symbol,
    timeframe: config.timeframe,
    candles: asJson(candles),
    funding: asJson(funding),
  };
  show(options, value, () => [
    ...facts([
      ['candles', describe(candles)],
      ['funding', describe(funding)],
    ]),
    '',
    `Next: looptrader replay --candles ${candlesPath}${funding.first === null ? '' : ` --funding ${fundingPath}`}`,
  ]);
}

/**
 * Applies the flags to the configuration. The mode stays paper, since history comes from the real market and needs no
 * key.
 */
function withFlags({ exchange, timeframe }: Config, flags: DownloadOptions): Config {
  const chosen = { ...exchange, id: flags.exchange ?? exchange.id, symbol: flags.symbol ?? exchange.symbol };
  return parseConfig({ exchange: chosen, timeframe: flags.timeframe ?? timeframe }, 'download');
}

function explain(error: unknown): never {
  if (!(error instanceof VenueError)) throw error;
  if (error.kind === 'config') throw new InputError(error.message);
  throw new Failure(`${error.message}\nWhat has arrived is kept. Run the same command again to continue.`);
}

function asJson({ path, added, first, last }: Downloaded) {
  if (first === null || last === null) return { file: null, added, first: null, last: null };
  return { file: path, added, first: iso(first), last: iso(last) };
}

function describe({ path, added, first, last }: Downloaded): string {
  if (first === null || last === null) return 'none in that range';
  return `${path}: ${minuteText(first)} to ${minuteText(last)}, ${count(added, 'new row')}`;
}
