// Loads the inputs that `replay` and `compare` share: the settings and their changes, the history, and any signals.
import { basename } from 'node:path';
import { type HistoryOptions, readHistory } from '../../app/history.ts';
import type { GivenSettings } from '../../backtest/compare/compare.ts';
import { cutToPeriod } from '../../backtest/period.ts';
import { readSettingsFile } from '../../config/file.ts';
import type { Settings } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { setupOf } from '../../config/setup.ts';
import { PARAM_NAMES } from '../../domain/parameters.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Imported } from '../../learn/portable.ts';
import { InputError } from '../../lib/errors.ts';
import { durationMs, durationText } from '../../lib/time.ts';
import { resampleForDecisions } from '../../perceive/merge.ts';
import type { CommonOptions } from './output.ts';
import { type Axis, gridOf, Overrides } from './overrides.ts';

export interface ExperimentOptions extends CommonOptions, HistoryOptions {
  signals?: string;
  symbol?: string;
  from?: number;
  to?: number;
  playbook?: string;
  set?: string[];
}

export type Experiment = Awaited<ReturnType<typeof loadExperiment>>;

/** `inForce` is the playbook to start from if `--playbook` names none. */
export async function loadExperiment(settings: Settings, axes: Axis[], options: ExperimentOptions, inForce?: Imported) {
  if ((options.from ?? 0) >= (options.to ?? Infinity)) throw new InputError('--to must be later than --from.');
  const overrides = await Overrides.load(settings.config, options.config);
  const keys = axes.map(({ key }) => overrides.pathOf(key).join('.'));
  const twice = keys.find((key, index) => keys.indexOf(key) < index);
  if (twice) throw new InputError(`--set gives ${twice} twice. Keep one.`);

  const playbook = options.playbook ? await readPlaybook(options.playbook) : inForce;
  const baseline = overrides.apply({ ...playbook?.params }, options.playbook);
  const grid = gridOf(axes).map((given) => ({ given, config: overrides.apply({ ...playbook?.params, ...given }) }));
  const { config } = grid[0] as (typeof grid)[number];

  const timeframe = options.timeframe ?? (keys.includes('timeframe') ? durationMs(config.timeframe) : undefined);
  const whole = readHistory({ ...options, timeframe });
  const { timeframeMs, notes } = whole;
  const named = options.symbol ? overrides.apply({ 'exchange.symbol': options.symbol }, '--symbol') : undefined;
  const chosen = named ?? (keys.includes('exchange.symbol') ? config : undefined);
  const symbol = chosen?.exchange.symbol ?? whole.symbol ?? config.exchange.symbol;

  const candles = resampleForDecisions(whole.series, timeframeMs);
  const cutFrom = (from?: number) => cutToPeriod(whole.series, candles, from, options.to);
  const asked = cutFrom(options.from);
  const signals = options.signals
    ? (await import('../../app/signals.ts')).loadSignals(options.signals, candles, asked.period, options, notes)
    : undefined;
  const { series, period } = signals ? cutFrom(signals.from) : asked;
  notes.push(...boundsNotes(settings.config, [baseline, ...grid.map((variant) => variant.config)]));

  const variantOf = (given: GivenSettings, changed: Config) => {
    // A file may hold candles of a length that no venue serves.
    const timeframe = durationText(timeframeMs) as Config['timeframe'];
    const config = { ...changed, timeframe, exchange: { ...changed.exchange, symbol } };
    const source: Partial<Setup> = { mode: 'replay', venue: basename(options.candles) };
    return { given, config, setup: setupOf(config, signals ? { ...source, analyst: signals.analyst } : source) };
  };
  return {
    history: { ...whole, series },
    period,
    signals,
    rules: playbook?.rules ?? [],
    /** The full key of each axis. */
    keys,
    baseline: variantOf({}, baseline),
    variants: grid.map(({ given, config }) => variantOf(given, config)),
  };
}

async function readPlaybook(path: string): Promise<Imported> {
  const { parsePlaybook } = await import('../../learn/portable.ts');
  return parsePlaybook(readSettingsFile(path), path, 0);
}

/** A bot clamps its playbook to the owner's bounds, so a person must know when an experiment went outside them. */
export function boundsNotes(owners: Config, tried: readonly Config[]): string[] {
  return PARAM_NAMES.flatMap((name) => {
    const { min, max } = owners.playbook.params[name];
    const values = new Set(tried.map(({ playbook }) => playbook.params[name].start));
    const outside = [...values].filter((value) => value < min || value > max);
    if (outside.length === 0) return [];
    const kept = max === 0 ? 'off' : `from ${min} to ${max}`;
    return `${name} ${outside.join(', ')} was used as given, but your bot keeps it ${kept} until you change playbook.params.${name}.`;
  });
}
