import type { ApiError } from './protocol.ts';

/** Makes the venue's error for a parameter that is missing or malformed. */
export type ParamErrorFactory = (name: string, problem: 'missing' | 'invalid') => ApiError;

const LAST_DATE_MS = 8e15;

export class Params {
  private readonly values: Readonly<Record<string, unknown>>;
  private readonly paramError: ParamErrorFactory;

  constructor(values: unknown, paramError: ParamErrorFactory) {
    this.values = typeof values === 'object' && values !== null ? { ...values } : {};
    this.paramError = paramError;
  }

  /** Both venues read an empty string as absent. */
  text(name: string): string | undefined {
    const value = this.values[name];
    return value === undefined || value === null || value === '' ? undefined : String(value);
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (!/^-?\d+(\.\d+)?$/.test(text) || Math.abs(Number(text)) > LAST_DATE_MS) throw this.invalid(name);
    return Number(text);
  }

  flag(name: string): boolean {
    const text = this.text(name)?.toLowerCase() ?? 'false';
    if (text !== 'true' && text !== 'false') throw this.invalid(name);
    return text === 'true';
  }

  /** Maps a parameter's value, such as `BUY`, to the engine's own. */
  choice<T>(name: string, meanings: Readonly<Record<string, T>>): T | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (!Object.hasOwn(meanings, text)) throw this.invalid(name);
    return meanings[text];
  }

  limit(usual: number, most: number): number {
    const limit = this.number('limit') ?? usual;
    if (!Number.isInteger(limit) || limit < 1) throw this.invalid('limit');
    return Math.min(limit, most);
  }

  list(name: string): Params[] {
    const items = this.values[name] ?? [];
    if (!Array.isArray(items)) throw this.invalid(name);
    return items.map((item) => new Params(item, this.paramError));
  }

  /** True when the filter was not sent, or names this value among others separated by commas. */
  admits(name: string, value: string): boolean {
    return this.text(name)?.split(',').includes(value) ?? true;
  }

  /** For use as `params.text('side') ?? params.missing('side')`. */
  missing(name: string): never {
    throw this.paramError(name, 'missing');
  }

  invalid(name: string): ApiError {
    return this.paramError(name, 'invalid');
  }
}
