import type { Fill, Payment } from '../engine/records.ts';
import type { View } from '../engine/world.ts';
import { DAY_MS, decimal, round8 } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { instrument, page, type Routes, selects, toContracts } from './route.ts';

const ARCHIVE_DAYS = 92;

function subTypeOf({ origin, side, leg, closing }: Fill): string {
  const buying = side === 'buy';
  if (origin === 'liquidation') return buying ? '105' : '104';
  if (origin === 'adl') return buying ? '126' : '125';
  if (leg === 'net') return buying ? '1' : '2';
  if (closing) return buying ? '6' : '5';
  return buying ? '3' : '4';
}

function fillRow({ world }: View, fill: Fill) {
  return {
    ...instrument(fill),
    tradeId: fill.id,
    billId: fill.billId,
    ordId: fill.orderId,
    clOrdId: fill.stopId ? '' : fill.clientId,
    tag: '',
    subType: subTypeOf(fill),
    side: fill.side,
    posSide: fill.leg,
    fillSz: toContracts(world, fill.coin, fill.quantity),
    fillPx: decimal(fill.price),
    fillPnl: decimal(fill.realizedPnl),
    fee: world.settings.blankFees ? '' : decimal(-fill.fee),
    feeCcy: 'USDT',
    execType: fill.maker ? 'M' : 'T',
    fillTime: String(fill.timeMs),
    ts: String(fill.timeMs),
  };
}

const BILL_TYPES = { api: '2', hand: '2', liquidation: '5', adl: '9' };

function fillBill(view: View, fill: Fill) {
  const { instType, instId, billId, ordId, clOrdId, tradeId, subType, fee, execType, ts, ...row } = fillRow(view, fill);
  return {
    ...{ instType, instId, billId, ordId, clOrdId, tradeId, subType, fee, execType, ts },
    type: BILL_TYPES[fill.origin],
    ccy: 'USDT',
    mgnMode: fill.marginMode,
    sz: row.fillSz,
    px: row.fillPx,
    pnl: row.fillPnl,
    bal: decimal(fill.walletAfter),
    balChg: decimal(round8(fill.realizedPnl - fill.fee)),
    posBalChg: '0',
  };
}

function paymentBill({ world }: View, { id, timeMs, amount, position, walletAfter }: Payment) {
  const common = { billId: id, ccy: 'USDT', bal: decimal(walletAfter), ordId: '', execType: '', ts: String(timeMs) };
  const change = decimal(amount);
  if (!position) {
    const way = amount > 0 ? { subType: '11', from: '6', to: '18' } : { subType: '12', from: '18', to: '6' };
    return { ...common, ...way, type: '1', instType: '', instId: '', mgnMode: '', sz: change, balChg: change };
  }
  // An isolated position pays from its own margin, so the cash balance does not move.
  const isolated = position.marginMode === 'isolated';
  return {
    ...common,
    ...instrument(position),
    type: '8',
    subType: amount < 0 ? '173' : '174',
    mgnMode: position.marginMode,
    sz: toContracts(world, position.coin, Math.abs(position.size)),
    fee: '0',
    pnl: change,
    balChg: isolated ? '0' : change,
    posBalChg: isolated ? change : '0',
  };
}

function bills(view: View, params: Params, days: number) {
  const { fills, payments } = view.records;
  const filters = ['type', 'subType', 'instType', 'instId', 'ccy', 'mgnMode'] as const;
  const rows = [...fills.map((fill) => fillBill(view, fill)), ...payments.map((payment) => paymentBill(view, payment))]
    .filter((row) => Number(row.ts) > view.timeMs - days * DAY_MS)
    .filter((row) => filters.every((name) => params.admits(name, row[name])))
    .sort((a, b) => (a.billId < b.billId ? -1 : 1));
  return page(rows, params, (row) => [row.billId, Number(row.ts)]);
}

function fills(view: View, params: Params, days: number) {
  const matching = view.records.fills.filter(
    (fill) =>
      selects(params, fill) && params.admits('ordId', fill.orderId) && fill.timeMs > view.timeMs - days * DAY_MS,
  );
  return page(matching, params, (fill) => [fill.billId, fill.timeMs]).map((fill) => fillRow(view, fill));
}

export const historyRoutes: Routes = {
  'GET trade/fills': (view, params) => fills(view, params, 3),
  'GET trade/fills-history': (view, params) => {
    if (!params.text('instType')) params.missing('instType');
    return fills(view, params, ARCHIVE_DAYS);
  },
  'GET account/bills': (view, params) => bills(view, params, 7),
  'GET account/bills-archive': (view, params) => bills(view, params, ARCHIVE_DAYS),
};
