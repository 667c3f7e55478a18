import { readFileSync } from 'node:fs';
import { type Document, parseDocument } from 'yaml';
import { parseConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import { packagePath } from '../../../lib/paths.ts';
import { durationMs, HOUR_MS } from '../../../lib/time.ts';
import { instrumentOf, type Sector } from '../../../perceive/instrument.ts';
import type { PRESETS } from '../arguments.ts';

type Preset = (typeof PRESETS)[number];

const KEY_OF_CHOICE = {
  exchange: 'exchange.id',
  symbol: 'exchange.symbol',
  baseUrl: 'exchange.base_url',
  analyst: 'analyst.kind',
  language: 'language',
  timeframe: 'timeframe',
  equity: 'paper.equity',
};

/** The settings that a person gives to `init`, as flags or as answers. */
export type Choices = { preset?: Preset } & Partial<Record<keyof typeof KEY_OF_CHOICE, string>>;

const PRESET_OF_SECTOR: Record<Sector, Preset> = { crypto: 'btc', metals: 'gold', energy: 'oil' };

/** Writes the choices into a preset, keeping its comments. Throws `InputError` if `run` would refuse the result. */
export function draftConfig(choices: Choices): { text: string; config: Config } {
  const preset = choices.preset ?? PRESET_OF_SECTOR[instrumentOf(choices.symbol?.toUpperCase() ?? 'BTC').sector];
  const document = parseDocument(readFileSync(packagePath(`config/${preset}.yaml`), 'utf8'));
  for (const [choice, key] of Object.entries(KEY_OF_CHOICE)) {
    const value = choices[choice as keyof Choices];
    if (value !== undefined) document.setIn(key.split('.'), /^\d+(\.\d+)?$/.test(value) ? Number(value) : value);
  }
  const { timeframe } = parseConfig(document.toJS(), 'init');
  const note = timeframe === '1h' ? '' : `\n  # ${scaleToTimeframe(document, timeframe)}`;
  const text = document.toString({ lineWidth: 0 }).replace(/# The stops are sized for .*/, (line) => line + note);
  return { text, config: parseConfig(document.toJS(), 'init') };
}

/**
 * Scales a preset's hourly stops by the square root of the candle's length, as a market's range grows. Wider stops get
 * smaller positions, so that a stop-out costs the same. Returns a sentence that says what was done.
 */
function scaleToTimeframe(document: Document, timeframe: string): string {
  const factor = Math.sqrt(durationMs(timeframe) / HOUR_MS);
  const rounded = (value: number) => Number(value.toPrecision(2));
  const scale = (path: string[], by: number) => document.setIn(path, rounded(Number(document.getIn(path)) * by));
  const scaleParam = (name: string, by: number) => {
    for (const bound of ['start', 'min', 'max']) scale(['playbook', 'params', name, bound], by);
  };

  for (const name of ['hard_stop_pct', 'trail_activate_pct', 'trail_giveback_pct']) scaleParam(name, factor);
  const stops = `For ${timeframe} candles, init multiplied them by ${rounded(factor)}`;
  if (factor < 1) return `${stops}.`;
  scaleParam('base_pos_pct', 1 / factor);
  scale(['limits', 'max_single_pos_pct'], 1 / factor);
  return `${stops} and divided the sizes by as much, so that a stop-out costs the same.`;
}
