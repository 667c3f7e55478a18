import { readFileSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { parseConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import { packagePath } from '../../../lib/paths.ts';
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
    if (value !== undefined) document.setIn(key.split('.'), value);
  }
  return { text: document.toString({ lineWidth: 0 }), config: parseConfig(document.toJS(), 'init') };
}
