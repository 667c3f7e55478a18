import { readCandles } from '../../adapters/files/candles.ts';
import { loadSettings, type Settings } from '../../config/load.ts';
import { VenueError } from '../../domain/broker.ts';
import { candleAt } from '../../domain/candles.ts';
import { contextFields } from '../../domain/condition.ts';
import type { Snapshot } from '../../domain/snapshot.ts';
import { Failure, InputError } from '../../lib/errors.ts';
import { formatNumber } from '../../lib/format.ts';
import { durationMs, HOUR_MS, iso } from '../../lib/time.ts';
import { resampleForDecisions } from '../../perceive/merge.ts';
import { Perception } from '../../perceive/perception.ts';
import { type CommonOptions, facts, remark, show } from '../support/output.ts';

interface Options extends CommonOptions {
  candles?: string;
  timeframe?: number;
  timezone?: string;
}

export default async function snapshot(options: Options): Promise<void> {
  const settings = await loadSettings(options.config);
  const seen = options.candles ? fromFile(options.candles, options) : await fromVenue(settings, options);
  const { time, price, ...groups } = { ...seen, context: contextFields(seen) };
  show(options, { time: iso(time), price, ...groups }, () =>
    facts([
      ['time', iso(time)],
      ['price', formatNumber(price)],
      ...Object.values(groups)
        .flatMap((group) => Object.entries(group))
        .map(([name, value]): [string, string] => [
          name,
          typeof value === 'number' ? formatNumber(value) : String(value ?? 'none'),
        ]),
    ]),
  );
}

function fromFile(path: string, { timeframe, timezone }: Options): Snapshot {
  const notes: string[] = [];
  const file = readCandles(path, { stepMs: timeframe ?? HOUR_MS, timezone, notes });
  for (const note of notes) remark(note);
  const series = resampleForDecisions(file, timeframe ?? file.stepMs);
  const perception = new Perception(series.stepMs);
  for (const index of series.time.keys()) perception.add(candleAt(series, index));
  return perception.snapshot as Snapshot;
}

async function fromVenue(settings: Settings, { timeframe }: Options): Promise<Snapshot> {
  const [{ createExchange }, { useProxy }] = await Promise.all([
    import('../../adapters/exchange/index.ts'),
    import('../../adapters/proxy.ts'),
  ]);
  useProxy(settings.config, settings.env);
  const timeframeMs = timeframe ?? durationMs(settings.config.timeframe);
  const perception = new Perception(timeframeMs);
  try {
    const { market } = await createExchange({ ...settings, clock: Date });
    for (const candle of await perception.fetch(market, Date.now())) perception.add(candle);
  } catch (error) {
    if (!(error instanceof VenueError)) throw error;
    throw error.kind === 'config' ? new InputError(error.message) : new Failure(error.message);
  }
  // A venue takes a moment to close a candle, and until then the one before is the last closed.
  const doubt = perception.staleReason(Date.now() - 10_000);
  if (doubt || !perception.snapshot) throw new Failure(`The venue's candles cannot be used. ${doubt}`);
  return perception.snapshot;
}
