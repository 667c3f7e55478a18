// Turns `--set` into changed configurations, each of which has passed the configuration's own validation.
import { existsSync } from 'node:fs';
import type { GivenSettings } from '../../backtest/compare/compare.ts';
import { DEFAULT_CONFIG_PATH, parseConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { PARAM_NAMES, PARAMETERS, type ParamName } from '../../domain/parameters.ts';
import { InputError } from '../../lib/errors.ts';
import { nearest, truncate } from '../../lib/text.ts';

const MAX_VARIANTS = 10_000;

/** One `--set`: the key as it was typed, and the values to try. */
export interface Axis {
  key: string;
  values: unknown[];
}

export async function parseAxes(texts: readonly string[] = []): Promise<Axis[]> {
  if (texts.length === 0) return [];
  const { parseDocument } = (await import('yaml')).default;
  const axes = texts.map((text) => {
    const [, key, list] = /^\s*([\w.-]+)\s*=(.*)$/s.exec(text) ?? [];
    if (!key || !list?.trim()) throw new InputError('--set needs a key and a value, such as --set hard_stop_pct=2.5.');
    // Values are written as in the configuration file, so that a list in brackets counts as one value.
    const document = parseDocument(`[${list}]`, { logLevel: 'error' });
    if (document.errors.length > 0 || list.includes('*'))
      throw new InputError(`--set ${key}: the values cannot be read. Separate them with commas, like 2,2.5,3.`);
    const values: unknown[] = document.toJS();
    return { key, values: [...new Map(values.map((value) => [JSON.stringify(value), value])).values()] };
  });
  const size = axes.reduce((product, { values }) => product * values.length, 1);
  if (size > MAX_VARIANTS)
    throw new InputError(`This grid has ${size} variants, and the limit is ${MAX_VARIANTS}. Give fewer values.`);
  return axes;
}

/** Every combination of the axes' values. With no axes there is one, which changes nothing. */
export const gridOf = (axes: readonly Axis[]): GivenSettings[] =>
  axes.reduce<GivenSettings[]>(
    (grid, { key, values }) => grid.flatMap((given) => values.map((value) => ({ ...given, [key]: value }))),
    [{}],
  );

type Path = readonly string[];
type Assignment = [Path, unknown];
type Group = Record<string, unknown>;

const isGroup = (value: unknown): value is Group => typeof value === 'object' && !!value && !Array.isArray(value);
const isParam = (key: string): key is ParamName => PARAM_NAMES.includes(key as ParamName);
const valueAt = (root: unknown, path: Path) => path.reduce((group, key) => (group as Group)[key], root);

function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  const group = isGroup(root) ? root : {};
  return key === undefined ? value : { ...group, [key]: withValue(group[key], rest, value) };
}

function pathsIn(group: Group): Path[] {
  return Object.entries(group).flatMap(([key, value]) =>
    isGroup(value) ? pathsIn(value).map((path) => [key, ...path]) : [[key]],
  );
}

/** Applies the values of `--set` or a grid to the loaded configuration, for one run. */
export class Overrides {
  readonly #config: Config;
  readonly #written: unknown;
  readonly #paths = new Map<string, Path>();

  /** Values are validated together with the file as it is written, because a parsed duration cannot be parsed again. */
  static async load(config: Config, path = existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined) {
    return new Overrides(config, path ? (await import('../../config/yaml.ts')).readYaml(path) : {});
  }

  constructor(config: Config, written: unknown) {
    this.#config = config;
    this.#written = written;
  }

  /** A key is a full path, a playbook parameter, or the last part of a path if no other setting ends in it. */
  pathOf(key: string): Path {
    return this.#paths.getOrInsertComputed(key, () => {
      if (isParam(key)) return ['playbook', 'params', key, 'start'];
      if (key.includes('.') || Object.hasOwn(this.#config, key)) return key.split('.');
      const all = pathsIn(this.#config);
      const [path, ...others] = all.filter((path) => path.at(-1) === key);
      if (path && others.length === 0) return path;
      if (path) throw new InputError(`--set ${key} is ambiguous. Give its full key, such as ${path.join('.')}.`);
      const [guess] = nearest(truncate(key, 40), [...PARAM_NAMES, ...all.map((path) => path.at(-1) as string)]);
      throw new InputError(
        `--set ${truncate(key, 20)}: there is no such setting. Did you mean ${guess}? A full key such as limits.capital works too.`,
      );
    });
  }

  /** A playbook parameter gets the very value given. Its bounds widen to hold it, unless `given` sets them too. */
  apply(given: GivenSettings, source = '--set'): Config {
    const entries = Object.entries(given);
    if (entries.length === 0) return this.#config;
    const wanted = entries.map(([key, value]): Assignment => [this.pathOf(key), value]);
    const bounds = PARAM_NAMES.filter((name) => wanted.some(([path]) => path[2] === name)).map(
      (name): Assignment => [['playbook', 'params', name], this.#boundsAround(name, given[name])],
    );
    const changes = [...bounds, ...wanted];
    const written = changes.reduce((root, [path, value]) => withValue(root, path, value), this.#written);
    const parsed = parseConfig(written, source);
    return changes.reduce<unknown>(
      (root, [path]) => withValue(root, path, valueAt(parsed, path)),
      this.#config,
    ) as Config;
  }

  /** A parameter that is off has no bounds to keep, and the schema derives them from its new value. */
  #boundsAround(name: ParamName, given: unknown): Group {
    const { start, min, max } = this.#config.playbook.params[name];
    const value = Number.parseFloat(String(given));
    const [least, most] = PARAMETERS[name].allowed;
    if (max === 0) return {};
    return value >= least && value <= most
      ? { start, min: Math.min(min, value), max: Math.max(max, value) }
      : { start, min, max };
  }
}
