import { isCommodity, type Listing } from '../engine/rules.ts';
import type { View } from '../engine/world.ts';
import { type Grid, gridOf, indexesOn, type Page } from '../market/chart.ts';
import { DAY_MS, decimal, roundToStep } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { listingIn, money, type Routes } from './route.ts';

const INTERVALS = ['1m', '3m', '5m', '15m', '30m', '1h', '2h', '4h', '6h', '8h', '12h', '1d', '3d', '1w', '1M'];
const GRIDS: Record<string, Grid> = Object.fromEntries(
  INTERVALS.map((interval) => [interval, gridOf(Number.parseInt(interval, 10), interval.slice(-1))]),
);
const NEVER_DELIVERED_MS = 4133404800000;
const STOP_TYPES = ['STOP', 'STOP_MARKET', 'TAKE_PROFIT', 'TAKE_PROFIT_MARKET'];

function decimalsOf(step: number): number {
  return decimal(step).split('.')[1]?.length ?? 0;
}

function symbolRow({ world }: View, listing: Listing) {
  const sizes = { stepSize: decimal(listing.step), minQty: decimal(listing.step), maxQty: `${listing.maxQuantity}` };
  const tick = decimal(listing.tick);
  return {
    symbol: listing.id,
    pair: listing.id,
    contractType: isCommodity(listing) ? 'TRADIFI_PERPETUAL' : 'PERPETUAL',
    deliveryDate: NEVER_DELIVERED_MS,
    onboardDate: 1569398400000,
    status: world.settings.marketOpen ? 'TRADING' : 'SETTLING',
    // Binance publishes these two, and they do not describe the margin that it asks for.
    maintMarginPercent: '2.5000',
    requiredMarginPercent: '5.0000',
    baseAsset: listing.coin,
    quoteAsset: 'USDT',
    marginAsset: 'USDT',
    pricePrecision: Math.max(2, decimalsOf(listing.tick)),
    quantityPrecision: decimalsOf(listing.step),
    baseAssetPrecision: 8,
    quotePrecision: 8,
    underlyingType: isCommodity(listing) ? 'COMMODITY' : 'COIN',
    filters: [
      { filterType: 'PRICE_FILTER', tickSize: tick, minPrice: tick, maxPrice: '4529764' },
      { filterType: 'LOT_SIZE', ...sizes },
      { filterType: 'MARKET_LOT_SIZE', ...sizes },
      { filterType: 'MAX_NUM_ORDERS', limit: 200 },
      { filterType: 'MIN_NOTIONAL', notional: decimal(listing.minValue) },
    ],
    orderTypes: ['LIMIT', 'MARKET', ...STOP_TYPES],
    timeInForce: ['GTC', 'IOC', 'FOK', 'GTX'],
  };
}

function timePage(params: Params, usual: number, most: number): Page {
  const [fromMs, toMs] = [params.number('startTime'), params.number('endTime')];
  if ((params.number('limit') ?? 0) > most) throw params.invalid('limit');
  return { fromMs, toMs, limit: params.limit(usual, most), keep: fromMs === undefined ? 'newest' : 'oldest' };
}

function klines({ world, timeMs }: View, params: Params, of: 'last' | 'mark') {
  listingIn(world, params);
  const grid = params.choice('interval', GRIDS) ?? params.missing('interval');
  return world.chart.bars(grid, timePage(params, 500, 1500), timeMs).map((bar) => {
    const prices = [bar.open, bar.high, bar.low, bar.close].map((price) =>
      of === 'mark' ? world.markOf(price) : price,
    );
    const volume = of === 'mark' ? 0 : bar.volume;
    const turnover = decimal(Math.round(volume * bar.close));
    return [bar.time, ...prices.map(decimal), decimal(volume), bar.endMs - 1, turnover, 0, '0', '0', '0'];
  });
}

function dayTicker({ world, timeMs, price }: View, listing: Listing) {
  const day = world.chart.day(timeMs);
  return {
    symbol: listing.id,
    lastPrice: decimal(world.quote(price)),
    lastQty: decimal(listing.step),
    priceChange: decimal(roundToStep(price - day.open, listing.tick)),
    priceChangePercent: ((price / day.open - 1) * 100).toFixed(3),
    weightedAvgPrice: decimal(roundToStep((day.high + day.low) / 2, listing.tick)),
    openPrice: decimal(day.open),
    highPrice: decimal(day.high),
    lowPrice: decimal(day.low),
    volume: decimal(day.volume),
    quoteVolume: money((day.volume * (day.high + day.low)) / 2),
    openTime: timeMs - DAY_MS,
    closeTime: timeMs - world.settings.quietMs,
  };
}

function bookTicker({ price, timeMs }: View, { id, tick }: Listing) {
  const askPrice = decimal(roundToStep(price + tick, tick));
  return { symbol: id, bidPrice: decimal(price), bidQty: '2.5', askPrice, askQty: '2.5', time: timeMs };
}

function priceTicker({ price, timeMs }: View, { id }: Listing) {
  return { symbol: id, price: decimal(price), time: timeMs };
}

function premiumIndex({ world, price, timeMs }: View, listing: Listing) {
  const grid = gridOf(listing.fundingHours, 'h');
  return {
    symbol: listing.id,
    markPrice: decimal(world.markOf(price)),
    indexPrice: decimal(price),
    estimatedSettlePrice: decimal(price),
    lastFundingRate: money(world.settings.fundingRate),
    interestRate: '0.00010000',
    nextFundingTime: grid.openOf(grid.indexAt(timeMs) + 1),
    time: timeMs,
  };
}

/** Binance answers with one object if a symbol was sent, and otherwise with an array. */
function oneOrAll(rowOf: (view: View, listing: Listing) => object): Routes[string] {
  return (view, params) => {
    if (params.text('symbol')) return rowOf(view, listingIn(view.world, params));
    return view.world.listings.map((listing) => rowOf(view, listing));
  };
}

export const marketRoutes: Routes = {
  'GET v1/ping': () => ({}),
  'GET v1/time': ({ world }) => ({ serverTime: world.timeMs }),
  'GET v1/exchangeInfo': (view) => ({
    timezone: 'UTC',
    serverTime: view.timeMs,
    symbols: view.world.listings.map((listing) => symbolRow(view, listing)),
  }),
  'GET v1/klines': (view, params) => klines(view, params, 'last'),
  'GET v1/markPriceKlines': (view, params) => klines(view, params, 'mark'),
  'GET v1/ticker/24hr': oneOrAll(dayTicker),
  'GET v1/ticker/bookTicker': oneOrAll(bookTicker),
  'GET v1/ticker/price': oneOrAll(priceTicker),
  'GET v2/ticker/price': oneOrAll(priceTicker),
  'GET v1/premiumIndex': oneOrAll(premiumIndex),
  'GET v1/depth': (view, params) => {
    const { bidPrice, bidQty, askPrice, askQty, time } = bookTicker(view, listingIn(view.world, params));
    return { lastUpdateId: time, E: time, T: time, bids: [[bidPrice, bidQty]], asks: [[askPrice, askQty]] };
  },
  // Lists only the symbols whose interval is not the usual eight hours.
  'GET v1/fundingInfo': ({ world }) =>
    world.listings
      .filter(({ fundingHours }) => fundingHours !== 8)
      .map(({ id, fundingHours }) => ({
        symbol: id,
        adjustedFundingRateCap: '0.00500000',
        adjustedFundingRateFloor: '-0.00500000',
        fundingIntervalHours: fundingHours,
        disclaimer: false,
      })),
  'GET v1/fundingRate': ({ world, timeMs }, params) => {
    const { id, fundingHours } = listingIn(world, params);
    const grid = gridOf(fundingHours, 'h');
    return indexesOn(grid, timePage(params, 100, 1000), world.chart.listedMs, timeMs).map((index) => {
      const fundingTime = grid.openOf(index);
      return { symbol: id, fundingRate: money(world.fundingRateAt(fundingTime)), fundingTime };
    });
  },
};
