import type { Fill, Payment } from '../engine/records.ts';
import { DAY_MS, decimal } from '../numbers.ts';
import { ApiError } from '../wire/protocol.ts';
import { listingIn, money, POSITION_SIDES, type Routes, symbolOf, WEEK_MS, weekOf } from './route.ts';

const INCOME_KEPT_MS = 92 * DAY_MS;

/** A Binance fill has no client id. Only its order has one. */
function tradeRow(fill: Fill, blankFee: boolean) {
  return {
    symbol: symbolOf(fill),
    id: Number(fill.id),
    orderId: fill.orderId,
    side: fill.side.toUpperCase(),
    positionSide: POSITION_SIDES[fill.leg],
    buyer: fill.side === 'buy',
    maker: fill.maker,
    price: decimal(fill.price),
    qty: decimal(fill.quantity),
    quoteQty: money(fill.quantity * fill.price),
    realizedPnl: money(fill.realizedPnl),
    commission: blankFee ? '' : money(fill.fee),
    commissionAsset: 'USDT',
    time: fill.timeMs,
  };
}

/** Both rows share a `tranId`, which is unique only within a type. */
function fillIncome(fill: Fill) {
  const common = { symbol: symbolOf(fill), time: fill.timeMs, info: fill.id, tranId: fill.billId, tradeId: fill.id };
  return [
    { ...common, incomeType: 'REALIZED_PNL', amount: fill.realizedPnl },
    { ...common, incomeType: 'COMMISSION', amount: -fill.fee },
  ].filter(({ amount }) => amount !== 0);
}

function paymentIncome({ id, kind, timeMs, amount, position }: Payment) {
  const incomeType = kind === 'funding' ? 'FUNDING_FEE' : 'TRANSFER';
  const symbol = position ? symbolOf(position) : '';
  return { symbol, time: timeMs, info: incomeType, tranId: id, tradeId: '', incomeType, amount };
}

export const historyRoutes: Routes = {
  'GET v1/userTrades': (view, params) => {
    const { coin } = listingIn(view.world, params);
    const fills = view.records.fills.filter((fill) => fill.coin === coin && params.admits('orderId', fill.orderId));
    const rowOf = (fill: Fill) => tradeRow(fill, view.world.settings.blankFees);
    const fromId = params.number('fromId');
    if (fromId === undefined) return weekOf(view, params, fills, (fill) => fill.timeMs).map(rowOf);
    if (params.text('startTime') || params.text('endTime')) throw new ApiError(-1128);
    const later = fills.filter((fill) => Number(fill.id) >= fromId);
    return later.slice(0, params.limit(500, 1000)).map(rowOf);
  },
  'GET v1/income': ({ records, timeMs }, params) => {
    const endMs = params.number('endTime') ?? timeMs;
    const startMs = Math.max(params.number('startTime') ?? endMs - WEEK_MS, timeMs - INCOME_KEPT_MS);
    const limit = params.limit(100, 1000);
    const skipped = ((params.number('page') ?? 1) - 1) * limit;
    return [...records.fills.flatMap(fillIncome), ...records.payments.map(paymentIncome)]
      .filter((row) => params.admits('symbol', row.symbol) && params.admits('incomeType', row.incomeType))
      .filter((row) => row.time >= startMs && row.time <= endMs)
      .sort((a, b) => a.tranId.localeCompare(b.tranId))
      .slice(skipped, skipped + limit)
      .map(({ amount, ...row }) => ({ ...row, income: money(amount), asset: 'USDT' }));
  },
};
