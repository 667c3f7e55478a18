import type { binanceusdm as Binance } from 'ccxt';
import * as z from 'zod';
import { InputError } from '../../../lib/errors.ts';
import { floorTo, MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import { decimal, identifier, identifierOrBlank, positive } from '../fields.ts';
import type { Link } from '../link.ts';
import type { Listing } from '../listing.ts';
import { readForward } from '../paging.ts';
import { unless } from '../refusal.ts';
import type { Account, AccountFill, Meaning, Venue } from '../venue.ts';

const RECV_WINDOW_MS = 10 * SECOND_MS;
const SINGLE_ASSET = 'In the futures preferences, set Asset mode to Single-Asset.';

/** The codes are negative on the wire. */
const MEANINGS: [Meaning, number[]][] = [
  ['busy', [1008]],
  ['rate_limit', [1003, 1015]],
  ['clock', [1021, 5028]],
  // 4117 is a stop in mid-trigger, which no longer rests.
  ['not_found', [2011, 2013, 4117]],
  ['duplicate', [4116]],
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

const complaint = z.object({ code: decimal.pipe(z.number().negative()), msg: z.string().catch('') });

const replies = {
  rights: z.object({ enableFutures: z.boolean(), enableWithdrawals: z.boolean() }),
  config: z.object({ dualSidePosition: z.boolean(), multiAssetsMargin: z.boolean() }),
  symbolConfig: z.array(z.object({ symbol: z.string(), marginType: z.string(), leverage: positive })).min(1),
  fees: z.object({ takerCommissionRate: decimal }),
  balance: z.object({
    assets: z.array(z.object({ asset: z.string(), marginBalance: decimal, availableBalance: decimal })),
  }),
  order: z.object({
    orderId: identifier,
    clientOrderId: z.string().catch(''),
    executedQty: decimal,
    status: z.enum(['NEW', 'PARTIALLY_FILLED', 'FILLED', 'CANCELED', 'REJECTED', 'EXPIRED', 'EXPIRED_IN_MATCH']),
  }),
  stopAccepted: z.object({ algoId: identifier }),
  stop: z.object({
    algoStatus: z.enum(['NEW', 'TRIGGERING', 'TRIGGERED', 'FINISHED', 'CANCELED', 'REJECTED', 'EXPIRED']),
    actualOrderId: identifierOrBlank,
  }),
  orders: z.array(z.object({ orderId: identifier, clientOrderId: z.string(), time: positive })),
  stops: z.array(z.object({ clientAlgoId: z.string() })),
  positions: z.array(z.object({ symbol: z.string(), positionAmt: decimal, positionSide: z.string() })),
  trades: z.array(
    z.object({
      id: identifier,
      orderId: identifier,
      time: positive,
      side: z.enum(['BUY', 'SELL']),
      positionSide: z.string(),
      qty: positive,
      price: positive,
      commission: decimal,
      commissionAsset: z.string(),
    }),
  ),
  income: z.array(z.object({ tranId: identifier, time: positive, income: decimal })),
  minuteOpen: z.array(z.tuple([decimal, positive], z.unknown())).transform((rows) => rows[0]?.[1]),
};

export const binance: Venue<Binance> = {
  name: 'Binance',
  ccxtClass: 'binanceusdm',
  needsPassphrase: false,
  requestWindowMs: RECV_WINDOW_MS,
  lastPriceField: 'lastPrice',
  history: {
    candlesPerPage: 1000,
    ratesPerPage: 1000,
    ratesKeptMs: Number.POSITIVE_INFINITY,
    ratesBefore: (time) => ({ endTime: time - 1 }),
    paceMs: 300,
  },
  configure(client, { demo, baseUrl }) {
    // Only the host tells Binance's demo from real money, so naming one could make mode testnet trade for real.
    if (baseUrl && /(^|\.)binance\.com\.?$/.test(baseUrl.hostname)) {
      throw new InputError("exchange.base_url names a Binance host. Remove it: mode picks Binance's own hosts.");
    }
    Object.assign(client.options, { recvWindow: RECV_WINDOW_MS, fetchMargins: false });
    if (demo) client.enableDemoTrading(true);
  },
  isAnswer: (body) => Array.isArray(body) || Object.keys(Object(body)).length > 0,
  complaintIn(body) {
    const found = Object(body).code === undefined ? undefined : complaint.safeParse(body).data;
    return found ? { code: found.code, message: found.msg } : null;
  },
  // Codes above -1100 are about the server or the network; the rest are about the request.
  meaningOf: ({ code }) =>
    MEANINGS.find(([, codes]) => codes.includes(-code))?.[0] ?? (code <= -1100 ? 'rejected' : 'uncertain'),
  account: (link, listing) => ({ ...settings(link, listing), ...trading(link, listing), ...records(link, listing) }),
};

function settings(link: Link<Binance>, { id: symbol }: Listing) {
  const { client } = link;
  async function isolatedLeverage() {
    const rows = await link.read(replies.symbolConfig, client.fapiPrivateGetSymbolConfig({ symbol }));
    return rows.find((row) => row.symbol === symbol && row.marginType === 'ISOLATED')?.leverage ?? null;
  }
  return {
    async keyRights() {
      if (client.options.enableDemoTrading) return null;
      const rights = await link.read(replies.rights, client.sapiGetAccountApiRestrictions());
      return { trade: rights.enableFutures, withdraw: rights.enableWithdrawals };
    },
    async modes() {
      const { dualSidePosition, multiAssetsMargin } = await link.read(
        replies.config,
        client.fapiPrivateGetAccountConfig(),
      );
      const pooled = `The Binance account is in Multi-Assets mode, which has no isolated margin. ${SINGLE_ASSET}`;
      return { hedged: dualSidePosition, unusable: multiAssetsMargin ? pooled : null };
    },
    isolatedLeverage,
    async setIsolatedLeverage(leverage) {
      if ((await isolatedLeverage()) === null) {
        await link.write(z.unknown(), client.fapiPrivatePostMarginType({ symbol, marginType: 'ISOLATED' }));
      }
      await link.write(z.unknown(), client.fapiPrivatePostLeverage({ symbol, leverage }));
    },
    takerFeeRate: async () =>
      (await link.read(replies.fees, client.fapiPrivateGetCommissionRate({ symbol }))).takerCommissionRate,
    async balance() {
      const { assets } = await link.read(replies.balance, client.fapiPrivateV3GetAccount());
      const usdt = assets.find(({ asset }) => asset === 'USDT');
      return { total: usdt?.marginBalance ?? 0, free: usdt?.availableBalance ?? 0 };
    },
  } satisfies Partial<Account>;
}

/** Stops live in a book of their own, behind the algo endpoints. */
function trading(link: Link<Binance>, { id: symbol }: Listing) {
  const { client } = link;
  return {
    send({ id, side, contracts, reduceOnly }) {
      const order = { symbol, newClientOrderId: id, side: side.toUpperCase(), quantity: contracts, reduceOnly };
      const atMarket = { type: 'MARKET', newOrderRespType: 'RESULT' };
      return link.write(replies.order, client.fapiPrivatePostOrder({ ...order, ...atMarket }));
    },
    async order(by) {
      const key = 'id' in by ? { origClientOrderId: by.id } : { orderId: by.venueId };
      const { orderId, clientOrderId, executedQty, status } = await link.read(
        replies.order,
        client.fapiPrivateGetOrder({ symbol, ...key }),
      );
      const working = status === 'NEW' || status === 'PARTIALLY_FILLED';
      return { venueId: orderId, clientId: clientOrderId, filled: executedQty, working };
    },
    placeStop({ id, side, contracts, price }) {
      const order = { symbol, clientAlgoId: id, side: side.toUpperCase(), quantity: contracts, reduceOnly: true };
      const atMarket = {
        algoType: 'CONDITIONAL',
        type: 'STOP_MARKET',
        triggerPrice: price,
        workingType: 'CONTRACT_PRICE',
      };
      return link.write(replies.stopAccepted, client.fapiPrivatePostAlgoOrder({ ...order, ...atMarket }));
    },
    async stop(id) {
      const stop = await link.read(replies.stop, client.fapiPrivateGetAlgoOrder({ clientAlgoId: id }));
      if (stop.algoStatus === 'NEW') return { state: 'resting', venueId: null };
      const fired = stop.algoStatus === 'FINISHED' || stop.algoStatus.startsWith('TRIGGER');
      return { state: fired ? 'fired' : 'gone', venueId: stop.actualOrderId || null };
    },
    cancelStop: (id) => link.write(replies.stopAccepted, client.fapiPrivateDeleteAlgoOrder({ clientAlgoId: id })),
    openOrderIds: async () =>
      (await link.read(replies.orders, client.fapiPrivateGetOpenOrders({ symbol }))).map((row) => row.clientOrderId),
    restingStopIds: async () =>
      (await link.read(replies.stops, client.fapiPrivateGetOpenAlgoOrders({ symbol }))).map((row) => row.clientAlgoId),
    async positions() {
      const rows = await link.read(replies.positions, client.fapiPrivateV3GetPositionRisk({ symbol }));
      return rows
        .filter((row) => row.symbol === symbol)
        .map(({ positionAmt, positionSide }) => ({ contracts: positionAmt, reachable: positionSide === 'BOTH' }));
    },
  } satisfies Partial<Account>;
}

function records(link: Link<Binance>, { id: symbol }: Listing) {
  const { client } = link;
  const span = (since: number, pageSize: number) => ({ since, now: link.venueTime(), pageSize });

  const trades = (since: number) =>
    readForward(span(since, 1000), (window) =>
      link.read(replies.trades, client.fapiPrivateGetUserTrades({ symbol, limit: 1000, ...window })),
    );
  const forcedOrders = (since: number) =>
    readForward(span(since, 100), async (window) => {
      const rows = await link.read(replies.orders, client.fapiPrivateGetForceOrders({ symbol, limit: 100, ...window }));
      return rows.map(({ orderId, time }) => ({ id: orderId, time }));
    });
  const paid = (incomeType: string, since: number) =>
    readForward(span(since, 1000), async (window) => {
      const rows = await link.read(
        replies.income,
        client.fapiPrivateGetIncome({ symbol, incomeType, limit: 1000, ...window }),
      );
      return rows.map(({ tranId, time, income }) => ({ id: tranId, time, amount: 0 - income }));
    });

  /** A fee paid in BNB is valued at the open of its minute, which every later read will agree with. */
  async function valueFees(fills: AccountFill[]): Promise<void> {
    const prices = new Map<string, number | null | undefined>();
    for (const fill of fills.filter(({ feeAsset }) => feeAsset !== 'USDT')) {
      const query = {
        symbol: `${fill.feeAsset}USDT`,
        interval: '1m',
        startTime: floorTo(fill.time, MINUTE_MS),
        limit: 1,
      };
      const key = `${query.symbol} ${query.startTime}`;
      if (!prices.has(key))
        prices.set(key, await unless('rejected', link.read(replies.minuteOpen, client.fapiPublicGetKlines(query))));
      const price = prices.get(key);
      if (price) Object.assign(fill, { fee: fill.fee * price, feeAsset: 'USDT' });
    }
  }

  return {
    async activity(since) {
      const rows = (await trades(since)).filter(({ positionSide }) => positionSide === 'BOTH');
      const forced = rows[0] ? await forcedOrders(rows[0].time - MINUTE_MS) : [];
      const fills = rows.map(
        (row): AccountFill => ({
          kind: 'fill',
          id: row.id,
          venueId: row.orderId,
          time: row.time,
          side: row.side === 'BUY' ? 'buy' : 'sell',
          quantity: row.qty,
          price: row.price,
          fee: row.commission,
          feeAsset: row.commissionAsset,
          forced: forced.some(({ id }) => id === row.orderId),
        }),
      );
      await valueFees(fills);
      // Trades and payments are numbered apart, so their ids could clash.
      const payments = await paid('FUNDING_FEE', since);
      return { fills, payments: payments.map((payment) => ({ ...payment, kind: 'funding', id: `f${payment.id}` })) };
    },
    penalties: (since) => paid('INSURANCE_CLEAR', since),
  } satisfies Partial<Account>;
}
