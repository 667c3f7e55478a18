// Binance USD-M futures: its error codes, limits and page sizes.
import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { InputError } from '../../../../lib/errors.ts';
import { SECOND_MS } from '../../../../lib/time.ts';
import { BANNED_STATUS, FIREWALL_STATUS, LIMITED_STATUS } from '../../client/backoff.ts';
import { decimal, positive } from '../../client/fields.ts';
import type { ErrorMeaning, Venue } from '../../client/venue.ts';
import { ForcedOrders } from './forced.ts';
import { records } from './records.ts';
import { SINGLE_ASSET, settings } from './settings.ts';
import { trading } from './trading.ts';

/** Binance's allowance for one IP address, which other programs on the machine share. */
const WEIGHT_PER_MINUTE = 2400;

const RECV_WINDOW_MS = 10 * SECOND_MS;

/** The codes are negative on the wire. */
const MEANINGS: [ErrorMeaning, number[]][] = [
  ['busy', [1008]],
  ['rate_limit', [1003, 1015]],
  ['clock', [1021, 5028]],
  // 4117 is a stop in mid-trigger, which no longer rests.
  ['not_found', [2011, 2013, 4117]],
  ['duplicate', [4116]],
  ['off_step', [1013, 1111, 4004, 4005, 4014, 4023, 4164]],
  ['cannot_reduce', [2022, 4118]],
  ['would_trigger', [2021, 4142]],
  [{ fix: 'Check EXCHANGE_SECRET.' }, [1022]],
  [
    {
      fix: "Check EXCHANGE_API_KEY, the key's IP list and Enable Futures. mode testnet needs a key from demo.binance.com.",
    },
    [1002, 2008, 2014, 2015],
  ],
  [{ fix: 'In the futures preferences, set Position mode to One-way.' }, [4061]],
  [{ fix: SINGLE_ASSET }, [4168]],
  [{ fix: 'Lower limits.leverage.' }, [4028]],
  [{ fix: "Accept Binance's agreement for TradFi perpetuals in its app." }, [4411]],
  [{ fix: 'Binance restricts this account. Ask its support.' }, [4400, 4401, 4402]],
];

const apiError = z.object({ code: decimal.pipe(z.number().negative()), msg: z.string().catch('') });
const premiumIndex = z.object({ markPrice: positive, time: positive });

export const binance: Venue<Binance> = {
  name: 'Binance',
  ccxtClass: 'binanceusdm',
  needsPassphrase: false,
  requestWindowMs: RECV_WINDOW_MS,
  lastPriceField: 'lastPrice',
  async markPrice(client, { id: symbol }) {
    const { markPrice, time } = await client.read(premiumIndex, client.ccxt.fapiPublicGetPremiumIndex({ symbol }));
    return { price: markPrice, time };
  },
  history: {
    candlesPerPage: 1000,
    ratesPerPage: 1000,
    ratesKeptMs: Number.POSITIVE_INFINITY,
    ratesBefore: (time) => ({ endTime: time - 1 }),
    paceMs: 300,
  },
  configure(ccxt, { demo, baseUrl }) {
    // Only the host separates Binance's demo from its live service, so naming one could make mode testnet trade real
    // money.
    if (baseUrl && /(^|\.)binance\.com\.?$/.test(baseUrl.hostname)) {
      throw new InputError("exchange.base_url names a Binance host. Remove it: mode picks Binance's own hosts.");
    }
    Object.assign(ccxt.options, { recvWindow: RECV_WINDOW_MS, fetchMargins: false });
    if (demo) ccxt.enableDemoTrading(true);
  },
  isAnswer: (body) => Array.isArray(body) || Object.keys(Object(body)).length > 0,
  errorIn(body) {
    const found = Object(body).code === undefined ? undefined : apiError.safeParse(body).data;
    return found ? { code: found.code, message: found.msg } : null;
  },
  // Codes above -1100 are about the server or the network; the rest are about the request.
  meaningOf: ({ code }) =>
    MEANINGS.find(([, codes]) => codes.includes(-code))?.[0] ?? (code <= -1100 ? 'rejected' : 'uncertain'),
  scopeOfLimit(status, code) {
    // -1015 limits only new orders, although it also comes as a 429. The other limits count every request from this IP
    // address.
    if (code === -1015) return 'writes';
    return code === -1003 || [LIMITED_STATUS, BANNED_STATUS, FIREWALL_STATUS].includes(status) ? 'all' : 'endpoint';
  },
  limitUsed: (headers) => Number(headers.get('x-mbx-used-weight-1m')) / WEIGHT_PER_MINUTE,
  account(client, listing) {
    const forcedOrders = new ForcedOrders(client, listing.id);
    return {
      ...settings(client, listing),
      ...trading(client, listing, forcedOrders),
      ...records(client, listing, forcedOrders),
    };
  },
};
