import type { okx as Okx } from 'ccxt';
import * as z from 'zod';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import { decimal, decimalOrBlank, identifier, positive } from '../fields.ts';
import type { Link } from '../link.ts';
import type { Listing } from '../listing.ts';
import { backwardReader } from '../paging.ts';
import type { Account, Meaning, Venue } from '../venue.ts';

const PAGE_SIZE = 100;
const FUNDING_BILL = '8';
/** How long a fill is held back for its bill to appear. */
const BILL_LAG_MS = 15 * SECOND_MS;
/** Sub-types 100 to 107 are liquidations, and 125 to 128 auto-deleveraging. */
const FORCED_FILL = /^(10[0-7]|12[5-8])$/;
const ONE_WAY = { fix: 'In the trading settings, set Position mode to One-way.' };
const FUTURES_MODE = 'In the trading settings, set Account mode to Futures or Multi-currency margin.';

const MEANINGS: [Meaning, number[]][] = [
  ['uncertain', [51054, 51149, 51412]],
  ['rate_limit', [50011, 50040, 50061]],
  ['clock', [50102, 50112]],
  ['not_found', [51400, 51401, 51402, 51603]],
  ['duplicate', [51016, 51065, 51068]],
  ['would_trigger', [51278, 51280, 51302, 51304]],
  [{ fix: 'mode testnet needs a key made under Demo trading, and mode live one made outside it.' }, [50101]],
  [{ fix: 'Check EXCHANGE_PASSPHRASE.' }, [50104, 50105]],
  [{ fix: 'Check EXCHANGE_SECRET.' }, [50113]],
  [
    { fix: 'Check EXCHANGE_API_KEY. An EU, US or Australian account also needs exchange.base_url.' },
    [50103, 50111, 50119],
  ],
  [{ fix: "Add this machine's address to the key's IP list." }, [50110]],
  [{ fix: 'Give the key the Trade permission.' }, [50030, 50114, 50120]],
  [{ fix: FUTURES_MODE }, [51010]],
  [{ fix: 'Lower limits.leverage.' }, [59102]],
  [{ fix: 'OKX does not let this account trade the symbol. Ask its support.' }, [50007, 50027, 50100, 51155]],
];

const rowsOf = <T>(row: z.ZodType<T>) => z.object({ data: z.array(row) }).transform(({ data }) => data);
const firstOf = <T>(row: z.ZodType<T>) =>
  z.object({ data: z.tuple([row], z.unknown()) }).transform(({ data }) => data[0]);

const outcome = z.object({ code: decimal, msg: z.string().catch('') });
const itemOutcome = z.object({ data: z.tuple([z.object({ sCode: decimal, sMsg: z.string().catch('') })]) });

const replies = {
  accepted: firstOf(z.object({ sCode: z.literal('0') })),
  config: firstOf(
    z.object({ acctLv: z.string(), posMode: z.string(), perm: z.string(), ctIsoMode: z.string().optional() }),
  ),
  leverage: firstOf(z.object({ lever: positive })),
  fees: firstOf(
    z.object({
      taker: decimalOrBlank,
      takerU: decimalOrBlank,
      feeGroup: z.array(z.object({ groupId: z.string(), taker: decimal })).optional(),
    }),
  ),
  balance: firstOf(
    z.object({
      details: z.array(z.object({ ccy: z.string(), eq: decimal, availBal: decimalOrBlank, availEq: decimalOrBlank })),
    }),
  ),
  order: firstOf(
    z.object({
      ordId: identifier,
      clOrdId: z.string().catch(''),
      algoClOrdId: z.string().catch(''),
      accFillSz: decimal,
      state: z.enum(['live', 'partially_filled', 'filled', 'canceled', 'mmp_canceled']),
    }),
  ),
  stop: firstOf(
    z.object({
      state: z.enum([
        'live',
        'pause',
        'effective',
        'partially_effective',
        'canceled',
        'order_failed',
        'partially_failed',
      ]),
      ordId: z.string().optional(),
      ordIdList: z.array(identifier).optional(),
    }),
  ),
  orders: rowsOf(z.object({ ordId: identifier, clOrdId: z.string(), algoClOrdId: z.string().optional() })),
  stops: rowsOf(z.object({ algoId: identifier, algoClOrdId: z.string().default('') })),
  positions: rowsOf(z.object({ instId: z.string(), pos: decimal, mgnMode: z.string(), posSide: z.string() })),
  fills: rowsOf(
    z.object({
      billId: identifier,
      ordId: z.string(),
      ts: positive,
      side: z.enum(['buy', 'sell']),
      fillSz: positive,
      fillPx: positive,
      fee: decimal,
      feeCcy: z.string(),
      subType: z.string().default(''),
    }),
  ),
  bills: rowsOf(
    z.object({
      billId: identifier,
      ts: positive,
      type: z.string(),
      mgnMode: z.string(),
      balChg: decimalOrBlank,
      posBalChg: decimalOrBlank,
    }),
  ),
  roundTrips: rowsOf(z.object({ uTime: positive, liqPenalty: decimalOrBlank })),
};

export const okx: Venue<Okx> = {
  name: 'OKX',
  ccxtClass: 'okx',
  needsPassphrase: true,
  requestWindowMs: 30 * SECOND_MS,
  lastPriceField: 'last',
  history: {
    candlesPerPage: 300,
    ratesPerPage: 400,
    ratesKeptMs: 93 * DAY_MS,
    ratesBefore: (time) => ({ after: time }),
    paceMs: 220,
  },
  configure(client, { demo }) {
    client.options.fetchMarkets = { types: ['swap'] };
    if (demo) client.setSandboxMode(true);
  },
  isAnswer: (body) => Object(body).code === '0' && Array.isArray(Object(body).data),
  // An order's own code lies inside the reply, which as a whole says only that something failed.
  complaintIn(body) {
    const whole = outcome.safeParse(body).data;
    if (!whole || whole.code === 0) return null;
    const item = itemOutcome.safeParse(body).data?.data[0];
    return item ? { code: item.sCode, message: item.sMsg } : { code: whole.code, message: whole.msg };
  },
  meaningOf({ code, message }) {
    if (code === 51000 && message.includes('posSide')) return ONE_WAY;
    const refused = code >= 51000 && code < 60000 && !/time(d )?out/i.test(message);
    return MEANINGS.find(([, codes]) => codes.includes(code))?.[0] ?? (refused ? 'rejected' : 'uncertain');
  },
  account: (link, listing) => ({ ...settings(link, listing), ...trading(link, listing), ...records(link, listing) }),
};

function settings(link: Link<Okx>, { id: instId, info, taker }: Listing) {
  const { client } = link;
  const isolated = { instId, mgnMode: 'isolated' };
  const config = () => link.read(replies.config, client.privateGetAccountConfig());
  return {
    async keyRights() {
      const { perm } = await config();
      return { trade: perm.includes('trade'), withdraw: perm.includes('withdraw') };
    },
    async modes() {
      const { acctLv, posMode, ctIsoMode } = await config();
      const hedged = posMode !== 'net_mode';
      if (acctLv !== '2' && acctLv !== '3') {
        return { hedged, unusable: `The OKX account's mode allows no reduce-only futures orders. ${FUTURES_MODE}` };
      }
      const byHand = 'OKX is set to move isolated margin by hand. In the trading settings, choose auto transfers.';
      return { hedged, unusable: ctIsoMode === 'autonomy' ? byHand : null };
    },
    isolatedLeverage: async () =>
      (await link.read(replies.leverage, client.privateGetAccountLeverageInfo(isolated))).lever,
    async setIsolatedLeverage(leverage) {
      await link.write(replies.leverage, client.privatePostAccountSetLeverage({ ...isolated, lever: `${leverage}` }));
    },
    async takerFeeRate() {
      const family = { instType: 'SWAP', instFamily: info.instFamily };
      const fees = await link.read(replies.fees, client.privateGetAccountTradeFee(family));
      const group = fees.feeGroup?.find(({ groupId }) => groupId === info.groupId);
      return Math.abs(group?.taker ?? fees.takerU ?? fees.taker ?? taker);
    },
    async balance() {
      const { details } = await link.read(replies.balance, client.privateGetAccountBalance({ ccy: 'USDT' }));
      const usdt = details.find(({ ccy }) => ccy === 'USDT');
      return { total: usdt?.eq ?? 0, free: usdt?.availBal ?? usdt?.availEq ?? 0 };
    },
  } satisfies Partial<Account>;
}

function trading(link: Link<Okx>, { id: instId }: Listing) {
  const { client } = link;
  // The margin mode belongs to each order, and cross is the default.
  const ours = { instId, tdMode: 'isolated' };
  const stopIds = async (ordType: string) => {
    const stops = await link.read(replies.stops, client.privateGetTradeOrdersAlgoPending({ instId, ordType }));
    return stops.map(({ algoClOrdId }) => algoClOrdId);
  };
  let otherKinds = { ids: [] as string[], readAt: Number.NEGATIVE_INFINITY };

  return {
    send({ id, side, contracts, reduceOnly }) {
      const order = { ...ours, clOrdId: id, side, sz: contracts, ordType: 'market', reduceOnly };
      return link.write(replies.accepted, client.privatePostTradeOrder(order));
    },
    async order(by) {
      const key = 'id' in by ? { clOrdId: by.id } : { ordId: by.venueId };
      const { ordId, clOrdId, algoClOrdId, accFillSz, state } = await link.read(
        replies.order,
        client.privateGetTradeOrder({ instId, ...key }),
      );
      const working = state === 'live' || state === 'partially_filled';
      return { venueId: ordId, clientId: algoClOrdId || clOrdId, filled: accFillSz, working };
    },
    placeStop({ id, side, contracts, price }) {
      // Look-ups go by `algoClOrdId`; without `clOrdId` as well, ccxt would make one up.
      const order = {
        ...ours,
        algoClOrdId: id,
        clOrdId: id,
        side,
        sz: contracts,
        reduceOnly: true,
        cxlOnClosePos: true,
      };
      const atMarket = { ordType: 'conditional', slTriggerPx: price, slTriggerPxType: 'last', slOrdPx: '-1' };
      return link.write(replies.accepted, client.privatePostTradeOrderAlgo({ ...order, ...atMarket }));
    },
    async stop(id) {
      const stop = await link.read(replies.stop, client.privateGetTradeOrderAlgo({ algoClOrdId: id }));
      if (stop.state === 'live' || stop.state === 'pause') return { state: 'resting', venueId: null };
      const venueId = [...(stop.ordIdList ?? []), stop.ordId].find((each) => Number(each) > 0) ?? null;
      return { state: stop.state.endsWith('effective') ? 'fired' : 'gone', venueId };
    },
    cancelStop: (id) => link.write(replies.accepted, client.privatePostTradeCancelAlgos([{ instId, algoClOrdId: id }])),
    async openOrderIds() {
      const orders = await link.read(replies.orders, client.privateGetTradeOrdersPending({ instId }));
      return orders.map(({ clOrdId, algoClOrdId }) => algoClOrdId || clOrdId);
    },
    async restingStopIds() {
      // Trigger and trailing orders are never ours and need a request each, so once a minute will do.
      if (Math.abs(link.clock.now() - otherKinds.readAt) >= MINUTE_MS) {
        const ids = [...(await stopIds('trigger')), ...(await stopIds('move_order_stop'))];
        otherKinds = { ids, readAt: link.clock.now() };
      }
      return [...(await stopIds('conditional,oco')), ...otherKinds.ids];
    },
    async positions() {
      const rows = await link.read(replies.positions, client.privateGetAccountPositions({ instId }));
      return rows
        .filter((row) => row.instId === instId)
        .map(({ pos, mgnMode, posSide }) => ({
          contracts: pos,
          reachable: mgnMode === 'isolated' && posSide === 'net',
        }));
    },
  } satisfies Partial<Account>;
}

function records(link: Link<Okx>, { id: instId }: Listing) {
  const { client } = link;
  const symbol = { instType: 'SWAP', instId };
  const page = (since: number, after?: string) => ({
    ...symbol,
    begin: since - 1,
    limit: PAGE_SIZE,
    ...(after && { after }),
  });
  // The archives allow far fewer requests than the lists of the last few days.
  const isRecent = (since: number) => link.venueTime() - since < 2 * DAY_MS;
  const keyed = <T extends { billId: string; ts: number }>(rows: T[]) =>
    rows.map((row) => ({ ...row, id: row.billId, time: row.ts }));

  const readFills = backwardReader(PAGE_SIZE, async (since, after) => {
    const endpoint = isRecent(since) ? 'privateGetTradeFills' : 'privateGetTradeFillsHistory';
    return keyed(await link.read(replies.fills, client[endpoint](page(since, after))));
  });
  const readBills = backwardReader(PAGE_SIZE, async (since, after) => {
    const endpoint = isRecent(since) ? 'privateGetAccountBills' : 'privateGetAccountBillsArchive';
    return keyed(await link.read(replies.bills, client[endpoint](page(since, after))));
  });

  return {
    async activity(since) {
      const fills = await readFills(since);
      const bills = await readBills(since);
      // Only a fill's bill says which margin mode, and so which position, it belongs to.
      const cross = new Set(bills.filter(({ mgnMode }) => mgnMode === 'cross').map(({ id }) => id));
      const billed = new Set(bills.map(({ id }) => id));
      return {
        fills: fills
          .filter(({ id, time }) => (billed.has(id) ? !cross.has(id) : link.venueTime() - time > BILL_LAG_MS))
          .map((row) => ({
            kind: 'fill',
            id: row.id,
            venueId: row.ordId,
            time: row.time,
            side: row.side,
            quantity: row.fillSz,
            price: row.fillPx,
            fee: 0 - row.fee,
            feeAsset: row.feeCcy,
            forced: FORCED_FILL.test(row.subType),
          })),
        // An isolated position pays from its own margin, and leaves the cash balance as it was.
        payments: bills
          .filter(({ id, type }) => type === FUNDING_BILL && !cross.has(id))
          .map(({ id, time, balChg, posBalChg }) => ({
            kind: 'funding',
            id,
            time,
            amount: 0 - (balChg || posBalChg || 0),
          })),
      };
    },
    async penalties(since) {
      const query = { ...symbol, mgnMode: 'isolated', before: since };
      const trips = await link.read(replies.roundTrips, client.privateGetAccountPositionsHistory(query));
      return trips.map(({ uTime, liqPenalty = 0 }) => ({ time: uTime, amount: -liqPenalty }));
    },
  } satisfies Partial<Account>;
}
