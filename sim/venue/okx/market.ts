import { isCommodity, type Listing, MAINTENANCE_RATE } from '../engine/rules.ts';
import type { View } from '../engine/world.ts';
import { type Bar, type Grid, gridOf, indexesOn, type Page } from '../market/chart.ts';
import { DAY_MS, decimal, HOUR_MS, round8, roundToStep } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { familyOf, instrument, listingIn, type Routes, selects, toContracts } from './route.ts';

const RECENT_CANDLES = 1440;
const HONG_KONG_MS = 8 * HOUR_MS;

/** From six hours up, candles follow Hong Kong time unless the name ends in `utc`. */
const GRIDS: Record<string, Grid> = Object.fromEntries([
  ...['1m', '3m', '5m', '15m', '30m', '1H', '2H', '4H'].map((bar) => [bar, gridNamed(bar, 0)]),
  ...['6H', '12H', '1D', '2D', '3D', '1W', '1M', '3M'].flatMap((bar) => [
    [bar, gridNamed(bar, HONG_KONG_MS)],
    [`${bar}utc`, gridNamed(bar, 0)],
  ]),
]);

function gridNamed(bar: string, zoneMs: number): Grid {
  const unit = bar.slice(-1);
  return gridOf(Number.parseInt(bar, 10), unit === 'M' ? unit : unit.toLowerCase(), zoneMs);
}

function timePage(params: Params, limit: number, earliestMs: number): Page {
  const fromMs = Math.max(earliestMs, (params.number('before') ?? -1) + 1);
  return { fromMs, toMs: (params.number('after') ?? Number.POSITIVE_INFINITY) - 1, limit, keep: 'newest' };
}

function bars({ world, timeMs }: View, params: Params, most: number, reach: 'recent' | 'all'): Bar[] {
  const grid = params.choice('bar', GRIDS) ?? gridOf(1, 'm');
  const earliestMs = reach === 'recent' ? grid.openOf(grid.indexAt(timeMs) - RECENT_CANDLES + 1) : 0;
  return world.chart.bars(grid, timePage(params, params.limit(100, most), earliestMs), timeMs).reverse();
}

function candles(view: View, params: Params, reach: 'recent' | 'all') {
  const { contractSize } = listingIn(view.world, params);
  const lagging = (bar: Bar) => !bar.forming && view.timeMs < bar.endMs + view.world.settings.candleLagMs;
  return bars(view, params, 300, reach).map((bar) => {
    const cached = lagging(bar) && { high: bar.open, low: bar.open, close: bar.open, volume: 0, forming: true };
    const { time, open, high, low, close, volume, forming } = { ...bar, ...cached };
    const volumes = [round8(volume / contractSize), volume, Math.round(volume * close)];
    return [time, open, high, low, close, ...volumes, forming ? 0 : 1].map(decimal);
  });
}

function markCandles(view: View, params: Params, reach: 'recent' | 'all') {
  listingIn(view.world, params);
  return bars(view, params, 100, reach).map(({ time, open, high, low, close, forming }) => {
    const prices = [open, high, low, close].map((price) => view.world.markOf(price));
    return [time, ...prices, forming ? 0 : 1].map(decimal);
  });
}

function instrumentRow({ world }: View, listing: Listing) {
  const contracts = (coins: number) => toContracts(world, listing.coin, coins);
  return {
    ...instrument(listing),
    instFamily: familyOf(listing),
    uly: familyOf(listing),
    instCategory: isCommodity(listing) ? '4' : '1',
    groupId: '4',
    baseCcy: '',
    quoteCcy: '',
    settleCcy: 'USDT',
    ctType: 'linear',
    ctMult: '1',
    ctVal: decimal(listing.contractSize),
    ctValCcy: listing.coin,
    lever: String(listing.maxLeverage),
    listTime: '1573557408000',
    expTime: '',
    lotSz: contracts(listing.step),
    minSz: contracts(listing.step),
    maxLmtSz: contracts(listing.maxQuantity),
    maxMktSz: contracts(listing.maxQuantity),
    maxStopSz: contracts(listing.maxQuantity),
    tickSz: decimal(listing.tick),
    ruleType: 'normal',
    state: world.settings.marketOpen ? 'live' : 'suspend',
  };
}

function ticker({ world, timeMs, price }: View, listing: Listing) {
  const day = world.chart.day(timeMs);
  return {
    ...instrument(listing),
    last: decimal(world.quote(price)),
    lastSz: '1',
    askPx: decimal(roundToStep(price + listing.tick, listing.tick)),
    askSz: '250',
    bidPx: decimal(price),
    bidSz: '250',
    open24h: decimal(day.open),
    high24h: decimal(day.high),
    low24h: decimal(day.low),
    volCcy24h: decimal(day.volume),
    vol24h: toContracts(world, listing.coin, day.volume),
    ts: String(timeMs),
  };
}

function selected({ world }: View, params: Params): Listing[] {
  if (params.text('instId')) listingIn(world, params);
  return world.listings.filter((listing) => selects(params, listing));
}

export const marketRoutes: Routes = {
  'GET public/time': ({ world }) => [{ ts: String(world.timeMs) }],
  'GET system/status': () => [],
  'GET public/instruments': (view, params) => {
    if (!params.text('instType')) params.missing('instType');
    return selected(view, params).map((listing) => instrumentRow(view, listing));
  },
  'GET market/ticker': (view, params) => [ticker(view, listingIn(view.world, params))],
  'GET market/tickers': (view, params) => selected(view, params).map((listing) => ticker(view, listing)),
  'GET market/books': (view, params) => {
    const { askPx, askSz, bidPx, bidSz, ts } = ticker(view, listingIn(view.world, params));
    return [{ asks: [[askPx, askSz, '0', '1']], bids: [[bidPx, bidSz, '0', '1']], ts }];
  },
  'GET public/mark-price': (view, params) => {
    const mark = { markPx: decimal(view.world.markOf(view.price)), ts: String(view.timeMs) };
    return selected(view, params).map((listing) => ({ ...instrument(listing), ...mark }));
  },
  'GET market/candles': (view, params) => candles(view, params, 'recent'),
  'GET market/history-candles': (view, params) => candles(view, params, 'all'),
  'GET market/mark-price-candles': (view, params) => markCandles(view, params, 'recent'),
  'GET market/history-mark-price-candles': (view, params) => markCandles(view, params, 'all'),
  'GET public/funding-rate': ({ world, timeMs }, params) => {
    const listing = listingIn(world, params);
    const grid = gridOf(listing.fundingHours, 'h');
    const timeOf = (ahead: number) => String(grid.openOf(grid.indexAt(timeMs) + ahead));
    const rates = { fundingRate: decimal(world.settings.fundingRate), nextFundingRate: '', method: 'current_period' };
    return [
      { ...instrument(listing), ...rates, fundingTime: timeOf(1), nextFundingTime: timeOf(2), ts: String(timeMs) },
    ];
  },
  'GET public/funding-rate-history': ({ world, timeMs }, params) => {
    const listing = listingIn(world, params);
    const grid = gridOf(listing.fundingHours, 'h');
    const page = timePage(params, params.limit(400, 400), timeMs - 92 * DAY_MS);
    const times = indexesOn(grid, page, world.chart.listedMs, timeMs).map((index) => grid.openOf(index));
    return times.reverse().map((time) => {
      const rate = decimal(world.fundingRateAt(time));
      return { ...instrument(listing), fundingRate: rate, realizedRate: rate, fundingTime: String(time) };
    });
  },
  'GET public/position-tiers': (view, params) =>
    selected(view, params).map((listing) => ({
      instFamily: familyOf(listing),
      uly: familyOf(listing),
      instId: '',
      tier: '1',
      minSz: '0',
      maxSz: toContracts(view.world, listing.coin, listing.maxQuantity),
      mmr: decimal(MAINTENANCE_RATE),
      imr: decimal(1 / listing.maxLeverage),
      maxLever: String(listing.maxLeverage),
    })),
};
