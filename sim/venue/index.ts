// A simulated OKX or Binance for tests. `engine/` keeps the account, `market/` makes the prices, `okx/` and `binance/`
// speak each venue's protocol, and `wire/` carries requests and injects faults.
import { createBinance } from './binance/protocol.ts';
import { World } from './engine/world.ts';
import { type CandleColumns, type Playback, recordedRows } from './market/recorded.ts';
import type { Candle } from './market/rows.ts';
import { syntheticRows } from './market/synthetic.ts';
import { createOkx } from './okx/protocol.ts';
import { defaultSettings, type Settings } from './settings.ts';
import { Venue } from './venue.ts';

export type { Coin, Fill, Order, Origin, Stop } from './engine/records.ts';
export type { Candle } from './market/rows.ts';
export type { Settings } from './settings.ts';
export type { HandOrder, Venue } from './venue.ts';
export type { Fault, FaultHook, Hold, LoggedRequest } from './wire/gateway.ts';
export type { VenueRequest } from './wire/protocol.ts';
export type { Listener } from './wire/transports.ts';

export interface VenueOptions extends Partial<Settings>, Playback {
  exchange: 'okx' | 'binance';
  /** The venue catches up with this clock whenever it is asked anything. */
  now?: () => number;
  /** Rows or columns, oldest first. Without them the market is synthetic. */
  candles?: CandleColumns | readonly Candle[] | undefined;
  seed?: number;
  /** Where the synthetic market stands as the current minute opens. It keeps moving; `setPrice` holds it still. */
  price?: number;
  /** In USDT. */
  balance?: number;
}

const protocols = { okx: createOkx, binance: createBinance };

export function createVenue(options: VenueOptions): Venue {
  const { exchange, now = () => Date.now(), candles, seed = 1, price, balance = 10_000, ...rest } = options;
  const { step, closedCandles, ...chosen } = rest;
  const settings = { ...defaultSettings, ...chosen };
  const timeMs = Math.floor(now() + settings.clockSkewMs);
  const rows = candles
    ? recordedRows(candles, { step, closedCandles }, timeMs, seed)
    : syntheticRows(seed, price === undefined ? undefined : { timeMs, price });
  const protocol = protocols[exchange]();
  return new Venue(new World(protocol.rules, settings, rows, timeMs, balance), protocol, now);
}
