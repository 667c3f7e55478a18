import type { Config } from '../../config/schema.ts';

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

interface Listing extends Price {
  /** The last month of its training data. */
  knownThrough: string;
  rejectsEffort?: true;
}

const LISTINGS = new Map<string, Listing>([
  ['claude-sonnet-5-6', { input: 2, output: 10, knownThrough: '2026-10' }],
  ['claude-opus-5-6', { input: 4, output: 20, knownThrough: '2026-10' }],
  ['claude-fable-5-2', { input: 8, output: 40, knownThrough: '2026-06' }],
  ['claude-haiku-5-5', { input: 0.1, output: 0.5, knownThrough: '2026-06' }],
  ['claude-sonnet-5-5', { input: 2, output: 10, knownThrough: '2026-06' }],
  ['claude-opus-5-5', { input: 4, output: 20, knownThrough: '2026-06' }],
  ['claude-sonnet-5', { input: 2, output: 10, knownThrough: '2026-01' }],
  ['claude-haiku-4-5', { input: 1, output: 5, knownThrough: '2025-02', rejectsEffort: true }],
]);

/** Above every listed price, so that for a model we do not know the cap errs toward stopping early. */
const UNLISTED: Price = { input: 10, output: 50 };

/** A dated snapshot, such as claude-haiku-4-5-20251001, is the same model. */
export const listingOf = (model: string): Listing | undefined => LISTINGS.get(model.replace(/-\d{8}$/, ''));

export function priceOf({ model, usd_per_million_tokens: own }: Config['analyst']): Price & { guessed: boolean } {
  const listing = listingOf(model);
  return {
    input: own.input ?? (listing ?? UNLISTED).input,
    output: own.output ?? (listing ?? UNLISTED).output,
    guessed: !listing && (own.input === undefined || own.output === undefined),
  };
}
