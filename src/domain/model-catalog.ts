// The language models that looptrader knows, with their list prices and training cutoffs.

/** US dollars for a million tokens. */
export interface TokenPrice {
  input: number;
  output: number;
}

interface CatalogEntry extends TokenPrice {
  /** The last month of the model's training data. */
  trainedThrough: string;
  /** The API refuses a request to this model that sets an effort. */
  rejectsEffort?: true;
}

const CATALOG = new Map<string, CatalogEntry>([
  ['claude-sonnet-5-6', { input: 2, output: 10, trainedThrough: '2026-10' }],
  ['claude-opus-5-6', { input: 4, output: 20, trainedThrough: '2026-10' }],
  ['claude-fable-5-2', { input: 8, output: 40, trainedThrough: '2026-06' }],
  ['claude-haiku-5-5', { input: 0.1, output: 0.5, trainedThrough: '2026-06' }],
  ['claude-sonnet-5-5', { input: 2, output: 10, trainedThrough: '2026-06' }],
  ['claude-opus-5-5', { input: 4, output: 20, trainedThrough: '2026-06' }],
  ['claude-sonnet-5', { input: 2, output: 10, trainedThrough: '2026-01' }],
  ['claude-haiku-4-5', { input: 1, output: 5, trainedThrough: '2025-02', rejectsEffort: true }],
]);

/** This is above every listed price, so a budget stops an unknown model too early rather than too late. */
const UNLISTED_PRICE: TokenPrice = { input: 10, output: 50 };

/** A dated snapshot, such as claude-haiku-4-5-20251001, shares the entry of its model. */
export const catalogEntry = (model: string): CatalogEntry | undefined => CATALOG.get(model.replace(/-\d{8}$/, ''));

/** Returns the configured price, or else the list price. `guessed` is true if neither is known. */
export function priceOf(analyst: {
  model: string;
  usd_per_million_tokens: Partial<TokenPrice>;
}): TokenPrice & { guessed: boolean } {
  const listed = catalogEntry(analyst.model);
  const { input, output } = analyst.usd_per_million_tokens;
  return {
    input: input ?? (listed ?? UNLISTED_PRICE).input,
    output: output ?? (listed ?? UNLISTED_PRICE).output,
    guessed: !listed && (input === undefined || output === undefined),
  };
}

/** Returns the time up to which the model may remember the market, or null for a model that is not listed. */
export function knowledgeCutoff(model: string): number | null {
  const month = catalogEntry(model)?.trainedThrough;
  if (!month) return null;
  const start = new Date(`${month}-01T00:00:00Z`);
  return start.setUTCMonth(start.getUTCMonth() + 1);
}
