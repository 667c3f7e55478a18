import { setLeverage } from '../engine/ledger.ts';
import { balances, liquidationLevel, valuation } from '../engine/margin.ts';
import { openOrders, openPositions, type Position, restingStops } from '../engine/records.ts';
import type { Listing } from '../engine/rules.ts';
import type { View } from '../engine/world.ts';
import { decimal, round8, sum } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';
import { familyOf, instrument, LEGS, listingIn, MARGIN_MODES, type Routes, selects, toContracts } from './route.ts';

function balance(view: View, params: Params) {
  const totals = balances(view);
  const uTime = String(view.timeMs);
  const usdt = {
    ccy: 'USDT',
    eq: decimal(totals.equity),
    eqUsd: decimal(totals.equity),
    cashBal: decimal(totals.crossWallet),
    availEq: decimal(totals.available),
    availBal: decimal(totals.available),
    frozenBal: decimal(round8(totals.equity - totals.available)),
    ordFrozen: decimal(totals.orderMargin),
    isoEq: decimal(round8(totals.equity - totals.crossWallet - totals.crossUnrealizedPnl)),
    upl: decimal(totals.unrealizedPnl),
    uTime,
  };
  const details = totals.equity !== 0 && params.admits('ccy', 'USDT') ? [usdt] : [];
  return [{ totalEq: usdt.eq, isoEq: usdt.isoEq, adjEq: '', details, uTime }];
}

function tripTotals({ trip }: Position) {
  return {
    pnl: decimal(trip.realizedPnl),
    fee: decimal(-trip.fees),
    fundingFee: decimal(-trip.funding),
    liqPenalty: '0',
    realizedPnl: decimal(round8(trip.realizedPnl - trip.fees - trip.funding)),
  };
}

function identity(view: View, position: Position) {
  return {
    ...instrument(position),
    posId: position.id,
    ccy: 'USDT',
    mgnMode: position.marginMode,
    posSide: position.leg,
    lever: decimal(view.world.leverage(position, view.records)),
    cTime: String(position.openedMs),
    uTime: String(position.updatedMs),
  };
}

function positionRow(view: View, position: Position) {
  const { world, records, price } = view;
  const now = valuation(view, position);
  const isolated = position.marginMode === 'isolated';
  const backing = isolated ? position.isolatedMargin + now.unrealizedPnl : balances(view).equity;
  const whileOpen = (value: number, applies = true) => (position.size !== 0 && applies ? decimal(round8(value)) : '');
  const liquidationPrice = liquidationLevel(records, position).price;
  return {
    ...identity(view, position),
    ...tripTotals(position),
    pos: toContracts(world, position.coin, position.leg === 'net' ? position.size : Math.abs(position.size)),
    avgPx: position.size === 0 ? '' : decimal(position.entryPrice),
    last: decimal(price),
    markPx: decimal(now.markPrice),
    liqPx: position.size !== 0 && liquidationPrice > 0 ? decimal(liquidationPrice) : '',
    margin: whileOpen(position.isolatedMargin, isolated),
    imr: whileOpen(now.initialMargin, !isolated),
    mmr: whileOpen(now.maintenanceMargin),
    mgnRatio: whileOpen(backing / now.maintenanceMargin),
    notionalUsd: whileOpen(now.value),
    upl: whileOpen(now.unrealizedPnl),
    uplRatio: whileOpen(now.unrealizedPnl / now.initialMargin),
    adl: whileOpen(1),
  };
}

const CLOSE_TYPES = { api: '2', hand: '2', liquidation: '3', adl: '5' };

function roundTripRow(view: View, position: Position) {
  const { trip, coin } = position;
  return {
    ...identity(view, position),
    ...tripTotals(position),
    uly: familyOf(position),
    type: CLOSE_TYPES[trip.lastOrigin],
    direction: trip.direction,
    openAvgPx: decimal(position.entryPrice),
    closeAvgPx: decimal(Number((trip.closedValue / trip.closedQuantity).toPrecision(14))),
    openMaxPos: toContracts(view.world, coin, trip.largestQuantity),
    closeTotalPos: toContracts(view.world, coin, trip.closedQuantity),
  };
}

function leverageRows({ world, records }: View, { coin, id }: Listing, params: Params) {
  const marginMode = params.choice('mgnMode', MARGIN_MODES) ?? params.missing('mgnMode');
  const lever = decimal(world.leverage({ coin, marginMode }, records));
  const legs = world.settings.hedgeMode ? ['long', 'short'] : ['net'];
  return legs.map((posSide) => ({ instId: id, lever, mgnMode: marginMode, posSide }));
}

export const accountRoutes: Routes = {
  // ccxt asks for this when it loads markets with a key.
  'GET asset/currencies': () => [],
  'GET account/balance': balance,
  // A position that has closed stays listed with size zero, but only when asked for by instrument.
  'GET account/positions': (view, params) => {
    const positions = params.text('instId') ? view.records.positions : openPositions(view.records);
    return positions.filter((position) => selects(params, position)).map((position) => positionRow(view, position));
  },
  'GET account/positions-history': (view, params) => {
    const [beforeMs, afterMs] = [params.number('before') ?? 0, params.number('after') ?? Number.POSITIVE_INFINITY];
    return view.records.closedPositions
      .filter((position) => selects(params, position) && position.updatedMs > beforeMs && position.updatedMs < afterMs)
      .map((position) => roundTripRow(view, position))
      .filter((row) => params.admits('mgnMode', row.mgnMode) && params.admits('type', row.type))
      .reverse()
      .slice(0, params.limit(100, 100));
  },
  'GET account/config': ({ world: { settings } }) => [
    {
      uid: '100000001',
      mainUid: '100000001',
      type: '0',
      label: 'simulated',
      level: 'Lv1',
      acctLv: String(settings.accountLevel),
      posMode: settings.hedgeMode ? 'long_short_mode' : 'net_mode',
      perm: ['read_only', settings.canWithdraw && 'withdraw', settings.canTrade && 'trade'].filter(Boolean).join(','),
      ip: settings.ipRestricted ? '127.0.0.1' : '',
      ctIsoMode: 'automatic',
      autoLoan: false,
    },
  ],
  'POST account/set-position-mode': ({ world, records }, params) => {
    const hedgeMode = params.choice('posMode', { net_mode: false, long_short_mode: true }) ?? params.missing('posMode');
    const inUse = sum(
      [openPositions(records), openOrders(records), restingStops(records)],
      (records) => records.length,
    );
    if (inUse > 0) throw new ApiError(59000);
    world.settings.hedgeMode = hedgeMode;
    return [{ posMode: params.text('posMode') }];
  },
  'POST account/set-leverage': ({ world }, params) => {
    const listing = listingIn(world, params);
    const marginMode = params.choice('mgnMode', MARGIN_MODES) ?? params.missing('mgnMode');
    const leverage = params.number('lever') ?? params.missing('lever');
    const leg = params.choice('posSide', LEGS) ?? 'net';
    if (world.settings.accountLevel === 1) throw new ApiError(51010);
    if (marginMode === 'isolated' && world.settings.hedgeMode === (leg === 'net')) throw params.invalid('posSide');
    if (leverage < 1) throw params.invalid('lever');
    if (leverage > listing.maxLeverage) throw new ApiError(59102);
    setLeverage(world, listing.coin, marginMode, leverage);
    world.commit({ marginMode: { ...world.records.marginMode, [listing.coin]: marginMode } });
    return [{ instId: listing.id, lever: decimal(leverage), mgnMode: marginMode, posSide: leg }];
  },
  'GET account/leverage-info': (view, params) => leverageRows(view, listingIn(view.world, params), params),
  'GET account/trade-fee': ({ world, timeMs }) => {
    const maker = decimal(round8(-world.settings.makerFeePct / 100));
    const taker = decimal(round8(-world.settings.takerFeePct / 100));
    const deprecated = { maker, taker, makerU: maker, takerU: taker };
    return [
      { instType: 'SWAP', level: 'Lv1', ...deprecated, feeGroup: [{ groupId: '4', maker, taker }], ts: `${timeMs}` },
    ];
  },
};
