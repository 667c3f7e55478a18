// Loads the traded market's rules, and converts sizes between the venue's contracts and coins.
import * as z from 'zod';
import { VenueError } from '../../../domain/broker.ts';
import type { Contract } from '../../../domain/sizing.ts';
import { roundFloatError } from '../../../lib/numbers.ts';
import { nearest, oneLine } from '../../../lib/text.ts';
import type { ExchangeClient } from './client.ts';
import { positive } from './fields.ts';

const limit = z.number().nullish();

const perpetual = z.object({
  id: z.string(),
  symbol: z.string(),
  active: z.boolean(),
  contractSize: positive,
  taker: z.number(),
  precision: z.object({ amount: positive, price: positive }),
  limits: z.object({
    amount: z.object({ min: limit, max: limit }),
    market: z.object({ min: limit, max: limit }).optional(),
    cost: z.object({ min: limit }),
  }),
  /** The market as the venue sent it, before ccxt parsed it. */
  info: z.record(z.string(), z.unknown()),
});

const markets = z
  .array(z.looseObject({ symbol: z.string().nullish(), swap: z.boolean().nullish(), linear: z.boolean().nullish() }))
  .min(1);

/** Our market as ccxt describes it, in contracts. */
export type MarketListing = z.output<typeof perpetual>;

/** Reads the venue's markets and leaves the client with only ours. */
export async function loadListing(client: ExchangeClient, symbol: string): Promise<MarketListing> {
  const all = await client.read(markets, client.ccxt.fetchMarkets());
  const offered = all.filter((market) => market.swap && market.linear && market.symbol?.endsWith('/USDT:USDT'));
  const ours = offered.find((market) => market.symbol === symbol);
  if (!ours) {
    const symbols = offered.map((market) => oneLine(String(market.symbol)));
    const fix = `Set exchange.symbol to one that it has, such as ${similarSymbols(symbol, symbols).slice(0, 3).join(', ')}.`;
    throw new VenueError('config', `${client.venue.name} has no USDT perpetual ${symbol}. ${fix}`);
  }
  const listing = await client.read(perpetual, ours);
  client.ccxt.setMarkets([ours]);
  return listing;
}

/** Suggests symbols. Binance lists cheap coins by the thousand, so 1000PEPE is offered first for PEPE. */
function similarSymbols(symbol: string, symbols: string[]): string[] {
  const bare = (name: string) => name.replace(/^10+/, '');
  const rescaled = symbols.filter((other) => bare(other) === bare(symbol));
  return [...new Set([...rescaled, ...nearest(symbol, symbols)])];
}

export function contractOf(listing: MarketListing, takerFeeRate = listing.taker): Contract {
  const { limits, precision } = listing;
  // ccxt does not report OKX's limit for market orders.
  const largest = limits.market?.max ?? (Number(listing.info.maxMktSz) || limits.amount.max);
  return {
    quantityStep: coinsOf(listing, precision.amount),
    minQuantity: coinsOf(listing, limits.market?.min ?? limits.amount.min ?? precision.amount),
    maxQuantity: coinsOf(listing, largest ?? 0),
    minValue: limits.cost.min ?? 0,
    priceStep: precision.price,
    takerFeePct: roundFloatError(takerFeeRate * 100),
  };
}

const withoutDust = (value: number): number => Number(value.toPrecision(14));

export const coinsOf = (listing: MarketListing, contracts: number): number =>
  withoutDust(contracts * listing.contractSize);

export const contractsOf = (listing: MarketListing, coins: number): number =>
  withoutDust(roundFloatError(coins) / listing.contractSize);
