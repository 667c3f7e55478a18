// OKX perpetual swaps: their error codes, limits and page sizes.
import type { okx as Okx } from 'ccxt';
import * as z from 'zod';
import { DAY_MS, SECOND_MS } from '../../../../lib/time.ts';
import { decimal } from '../../client/fields.ts';
import type { ErrorMeaning, Venue } from '../../client/venue.ts';
import { records } from './records.ts';
import { FUTURES_MODE, settings } from './settings.ts';
import { trading } from './trading.ts';

const ONE_WAY = { fix: 'In the trading settings, set Position mode to One-way.' };
const NO_SWAPS = 'OKX accounts in the EU and the US cannot trade USDT perpetuals.';
const REGIONAL_HOST = /^(eea|my|us|app)\.okx\.com\.?$/;

const MEANINGS: [ErrorMeaning, number[]][] = [
  ['uncertain', [51054, 51149, 51412]],
  ['rate_limit', [50011, 50040, 50061]],
  ['clock', [50102, 50112]],
  // 51410 and 51416 are a stop that is being cancelled or has fired, which no longer rests.
  ['not_found', [51400, 51401, 51402, 51410, 51416, 51527, 51603]],
  ['duplicate', [50071, 51016, 51065, 51068]],
  ['off_step', [51020, 51121, 51202]],
  // These codes refuse a malformed request, or one made while a position is frozen for liquidation or funding.
  [
    'rejected',
    [50000, 50002, 50006, 50014, 50015, 50016, 50017, 50018, 50019, 50020, 50021, 50022, 50023, 50024, 50025],
  ],
  ['would_trigger', [51278, 51280, 51302, 51304]],
  [{ fix: 'mode testnet needs a key made under Demo trading, and mode live one made outside it.' }, [50101]],
  [{ fix: 'Check EXCHANGE_PASSPHRASE.' }, [50104, 50105]],
  [{ fix: 'Check EXCHANGE_SECRET.' }, [50113]],
  [
    { fix: `Check EXCHANGE_API_KEY. A key from one of OKX's regional sites is unknown here, and ${NO_SWAPS}` },
    [50103, 50111, 50119],
  ],
  [{ fix: "Add this machine's address to the key's IP list." }, [50110]],
  [{ fix: 'Give the key the Trade permission.' }, [50030, 50114, 50120]],
  [{ fix: FUTURES_MODE }, [50072, 51010]],
  [{ fix: 'Lower limits.leverage.' }, [59102]],
  [
    { fix: 'OKX does not let this account trade the symbol. Ask its support.' },
    [50007, 50008, 50009, 50012, 50027, 50028, 50100],
  ],
  [
    { fix: `OKX bars this account or its region from the symbol. ${NO_SWAPS} Elsewhere, ask its support.` },
    [50033, 50051, 50052, 50059, 51155],
  ],
  [{ fix: 'Complete the identity verification in the OKX app.' }, [50060]],
  [
    { fix: "Accept OKX's TradFi disclaimer in its app, signed in to the account or sub-account that owns the key." },
    [54092],
  ],
];

const outcome = z.object({ code: decimal, msg: z.string().catch('') });
const itemOutcome = z.object({ data: z.tuple([z.object({ sCode: decimal, sMsg: z.string().catch('') })]) });

export const okx: Venue<Okx> = {
  name: 'OKX',
  ccxtClass: 'okx',
  needsPassphrase: true,
  requestWindowMs: 30 * SECOND_MS,
  lastPriceField: 'last',
  regionProblem: (hostname) =>
    REGIONAL_HOST.test(hostname)
      ? `${NO_SWAPS} exchange.base_url names ${hostname}, which serves them. Use mode paper, or another venue.`
      : null,
  history: {
    isUnconfirmed: (row) => Array.isArray(row) && row[8] === '0',
    candlesPerPage: 300,
    ratesPerPage: 400,
    ratesKeptMs: 93 * DAY_MS,
    ratesBefore: (time) => ({ after: time }),
    paceMs: 220,
  },
  configure(ccxt, { demo }) {
    ccxt.options.fetchMarkets = { types: ['swap'] };
    if (demo) ccxt.setSandboxMode(true);
  },
  isAnswer: (body) => Object(body).code === '0' && Array.isArray(Object(body).data),
  // An order's own code lies inside the reply, which as a whole says only that something failed.
  errorIn(body) {
    const whole = outcome.safeParse(body).data;
    if (!whole || whole.code === 0) return null;
    const item = itemOutcome.safeParse(body).data?.data[0];
    return item ? { code: item.sCode, message: item.sMsg } : { code: whole.code, message: whole.msg };
  },
  meaningOf({ code, message }) {
    if (code === 51000 && message.includes('posSide')) return ONE_WAY;
    if (code === 51000 && /(px|sz)\b/i.test(message)) return 'off_step';
    const refused = code >= 51000 && code < 60000 && !/time(d )?out/i.test(message);
    return MEANINGS.find(([, codes]) => codes.includes(code))?.[0] ?? (refused ? 'rejected' : 'uncertain');
  },
  // OKX limits each endpoint separately.
  scopeOfLimit: () => 'endpoint',
  account: (client, listing) => ({
    ...settings(client, listing),
    ...trading(client, listing),
    ...records(client, listing),
  }),
};
