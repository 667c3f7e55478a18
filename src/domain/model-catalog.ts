// The language models that looptrader knows, with their list prices and training cutoffs.

/** US dollars for a million tokens. */
export interface TokenPrice {
  input: number;
  output: number;
}

interface CatalogEntry extends TokenPrice {
  /** The last month of the model's training data, if its maker states one. */
  trainedThrough?: string;
  /** The API refuses a request to this model that sets an effort. */
  rejectsEffort?: true;
}

/** Of two models at one price, the newer comes first. */
const CATALOG = new Map<string, CatalogEntry>([
  ['claude-sonnet-5-6', { input: 2, output: 10, trainedThrough: '2026-10' }],
  ['claude-opus-5-6', { input: 4, output: 20, trainedThrough: '2026-10' }],
  ['claude-fable-5-2', { input: 8, output: 40, trainedThrough: '2026-06' }],
  ['claude-haiku-5-5', { input: 0.1, output: 0.5, trainedThrough: '2026-06' }],
  ['claude-sonnet-5-5', { input: 2, output: 10, trainedThrough: '2026-06' }],
  ['claude-opus-5-5', { input: 4, output: 20, trainedThrough: '2026-06' }],
  ['claude-sonnet-5', { input: 2, output: 10, trainedThrough: '2026-01' }],
  ['claude-haiku-4-5', { input: 1, output: 5, trainedThrough: '2025-02', rejectsEffort: true }],
  ['gpt-6.2-astra', { input: 8, output: 40, trainedThrough: '2026-05' }],
  ['gpt-6.2-sol', { input: 2, output: 10, trainedThrough: '2026-06' }],
  ['gpt-6.1-terra', { input: 1, output: 5, trainedThrough: '2026-06' }],
  ['gpt-6-luna', { input: 0.1, output: 0.5, trainedThrough: '2026-05' }],
  // DeepSeek charges half of these prices outside its peak hours.
  ['deepseek-v4-pro', { input: 1.32, output: 3.96 }],
  ['deepseek-flash', { input: 0.3, output: 1.2 }],
  ['qwen3.8-max', { input: 2, output: 6 }],
  ['qwen3.8-flash', { input: 0.15, output: 0.47 }],
]);

/** This is above every listed price, so a budget stops an unknown model too early rather than too late. */
const UNLISTED_PRICE: TokenPrice = { input: 10, output: 50 };

/** An analyst's name is its model's id, with this ending if the owner gave instructions. */
const INSTRUCTIONS_DIGEST = /\+[\da-f]{8}$/;
const FREE: TokenPrice = { input: 0, output: 0 };

/** Loopback and private addresses, including the range that Tailscale uses. */
const LOCAL_ADDRESS =
  /^(?:(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(?:\.\d+)+|0\.0\.0\.0|\[(?:::1|f[cd][\da-f]{2}:.*)\])$/;
/** A name without a dot, such as localhost or a Compose service, or one under a domain reserved for private use. */
const LOCAL_NAME = /^[\w-]+$|\.(?:localhost|local|internal|home\.arpa)$/;

interface PricedModel {
  model: string;
  base_url?: string;
  usd_per_million_tokens: Partial<TokenPrice>;
}

/** A dated snapshot, such as claude-haiku-4-5-20251001, and OpenRouter's openai/gpt-6-luna share their model's entry. */
export const catalogEntry = (model: string): CatalogEntry | undefined =>
  CATALOG.get(model.replace(INSTRUCTIONS_DIGEST, '').replace(/^(?:openai|anthropic)\/|-\d{4}-?\d\d-?\d\d$/g, ''));

/** Lists the models of the same maker, dearest first. */
export function siblingModels(model: string): string[] {
  const [family] = model.split(/[^a-z]/);
  const siblings = [...CATALOG].filter(([name]) => name.split(/[^a-z]/)[0] === family);
  return siblings.sort(([, a], [, b]) => b.output - a.output).map(([name]) => name);
}

/** Whether the URL names this machine or one on a private network. */
export function isLocal(url: string): boolean {
  const { hostname } = new URL(url);
  return LOCAL_ADDRESS.test(hostname) || LOCAL_NAME.test(hostname);
}

/**
 * Returns the configured price, or else the list price, or else none for a local server. A listed model keeps its price
 * there, since the server is then a gateway to a paid service. `guessed` is true if the price is not known.
 */
export function priceOf({ model, base_url: url, usd_per_million_tokens: given }: PricedModel): TokenPrice & {
  guessed: boolean;
} {
  const known = catalogEntry(model) ?? (url && isLocal(url) ? FREE : undefined);
  return {
    input: given.input ?? (known ?? UNLISTED_PRICE).input,
    output: given.output ?? (known ?? UNLISTED_PRICE).output,
    guessed: !known && (given.input === undefined || given.output === undefined),
  };
}

export function isFree(analyst: PricedModel): boolean {
  const { input, output } = priceOf(analyst);
  return input === 0 && output === 0;
}

/** Returns the time up to which the model may remember the market, or null if that is not known. */
export function knowledgeCutoff(model: string): number | null {
  const month = catalogEntry(model)?.trainedThrough;
  if (!month) return null;
  const start = new Date(`${month}-01T00:00:00Z`);
  return start.setUTCMonth(start.getUTCMonth() + 1);
}
