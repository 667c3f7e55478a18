import { setLeverage } from '../engine/ledger.ts';
import { balances, liquidationLevel, valuation } from '../engine/margin.ts';
import {
  type AccountRecords,
  type Coin,
  openOrders,
  openPositions,
  type Position,
  restingStops,
} from '../engine/records.ts';
import { MAINTENANCE_RATE, MAX_POSITION_VALUE } from '../engine/rules.ts';
import type { View } from '../engine/world.ts';
import { decimal, round8 } from '../numbers.ts';
import { ApiError } from '../wire/protocol.ts';
import { inSymbol, listingIn, marginModeOf, money, POSITION_SIDES, type Routes, symbolOf } from './route.ts';

const SUCCESS = { code: 200, msg: 'success' };

function positionRow(view: View, position: Position) {
  const now = valuation(view, position);
  const isolated = position.marginMode === 'isolated';
  return {
    symbol: symbolOf(position),
    positionSide: POSITION_SIDES[position.leg],
    positionAmt: decimal(position.size),
    entryPrice: decimal(position.entryPrice),
    markPrice: decimal(now.markPrice),
    unRealizedProfit: money(now.unrealizedPnl),
    liquidationPrice: decimal(liquidationLevel(view.records, position).price),
    isolatedMargin: isolated ? money(position.isolatedMargin + now.unrealizedPnl) : '0',
    isolatedWallet: decimal(position.isolatedMargin),
    notional: money(Math.sign(position.size) * now.value),
    initialMargin: money(now.initialMargin),
    positionInitialMargin: money(now.initialMargin),
    maintMargin: money(now.maintenanceMargin),
    marginAsset: 'USDT',
    adl: 1,
    updateTime: position.updatedMs,
  };
}

function usdtRow(view: View) {
  const totals = balances(view);
  return {
    asset: 'USDT',
    walletBalance: money(totals.wallet),
    unrealizedProfit: money(totals.unrealizedPnl),
    marginBalance: money(totals.equity),
    maintMargin: money(totals.maintenanceMargin),
    initialMargin: money(totals.positionMargin + totals.orderMargin),
    positionInitialMargin: money(totals.positionMargin),
    openOrderInitialMargin: money(totals.orderMargin),
    crossWalletBalance: money(totals.crossWallet),
    crossUnPnl: money(totals.crossUnrealizedPnl),
    availableBalance: money(totals.available),
    maxWithdrawAmount: money(totals.available),
    updateTime: view.timeMs,
  };
}

function account(view: View) {
  const usdt = usdtRow(view);
  const positions = openPositions(view.records).map((position) => {
    const { unRealizedProfit, entryPrice, markPrice, liquidationPrice, ...kept } = positionRow(view, position);
    return { ...kept, unrealizedProfit: unRealizedProfit };
  });
  return {
    totalInitialMargin: usdt.initialMargin,
    totalMaintMargin: usdt.maintMargin,
    totalWalletBalance: usdt.walletBalance,
    totalUnrealizedProfit: usdt.unrealizedProfit,
    totalMarginBalance: usdt.marginBalance,
    totalPositionInitialMargin: usdt.positionInitialMargin,
    totalOpenOrderInitialMargin: usdt.openOrderInitialMargin,
    totalCrossWalletBalance: usdt.crossWalletBalance,
    totalCrossUnPnl: usdt.crossUnPnl,
    availableBalance: usdt.availableBalance,
    maxWithdrawAmount: usdt.maxWithdrawAmount,
    assets: [usdt],
    positions,
  };
}

/** Modes are locked while there are orders or positions, in one coin or in any. */
function requireIdle(records: AccountRecords, codes: { orders: number; position: number }, coin?: Coin): void {
  const counts = (record: { coin: Coin }) => coin === undefined || record.coin === coin;
  if ([...openOrders(records), ...restingStops(records)].some(counts)) throw new ApiError(codes.orders);
  if (openPositions(records).some(counts)) throw new ApiError(codes.position);
}

export const accountRoutes: Routes = {
  'GET v3/account': account,
  'GET v3/balance': (view) => {
    const { walletBalance, ...usdt } = usdtRow(view);
    return [{ ...usdt, balance: walletBalance }];
  },
  'GET v3/positionRisk': (view, params) =>
    inSymbol(view.world, params, openPositions(view.records)).map((position) => positionRow(view, position)),
  'GET v1/leverageBracket': ({ world }, params) =>
    inSymbol(world, params, world.listings).map(({ id, maxLeverage }) => {
      const range = { notionalFloor: 0, notionalCap: MAX_POSITION_VALUE };
      const bracket = {
        bracket: 1,
        initialLeverage: maxLeverage,
        ...range,
        maintMarginRatio: MAINTENANCE_RATE,
        cum: 0,
      };
      return { symbol: id, brackets: [bracket] };
    }),
  'GET v1/symbolConfig': ({ world, records }, params) =>
    inSymbol(world, params, world.listings).map(({ id, coin }) => ({
      symbol: id,
      marginType: marginModeOf(records, coin) === 'cross' ? 'CROSSED' : 'ISOLATED',
      isAutoAddMargin: false,
      leverage: world.leverage({ coin, marginMode: 'cross' }, records),
      maxNotionalValue: String(MAX_POSITION_VALUE),
    })),
  'GET v1/accountConfig': ({ world: { settings } }) => ({
    feeTier: 0,
    // These three describe the account, whatever the key may do.
    canTrade: true,
    canDeposit: true,
    canWithdraw: true,
    dualSidePosition: settings.hedgeMode,
    multiAssetsMargin: settings.multiAssetsMargin,
    updateTime: 0,
    tradeGroupId: -1,
  }),
  'GET v1/multiAssetsMargin': ({ world }) => ({ multiAssetsMargin: world.settings.multiAssetsMargin }),
  'GET v1/positionSide/dual': ({ world }) => ({ dualSidePosition: world.settings.hedgeMode }),
  'POST v1/positionSide/dual': ({ world, records }, params) => {
    if (!params.text('dualSidePosition')) params.missing('dualSidePosition');
    if (params.flag('dualSidePosition') === world.settings.hedgeMode) throw new ApiError(-4059);
    requireIdle(records, { orders: -4067, position: -4068 });
    world.settings.hedgeMode = params.flag('dualSidePosition');
    return SUCCESS;
  },
  'POST v1/marginType': ({ world, records }, params) => {
    const { coin } = listingIn(world, params);
    const mode =
      params.choice('marginType', { ISOLATED: 'isolated', CROSSED: 'cross' }) ?? params.missing('marginType');
    if (mode === marginModeOf(records, coin)) throw new ApiError(-4046);
    if (mode === 'isolated' && world.settings.multiAssetsMargin) throw new ApiError(-4168);
    requireIdle(records, { orders: -4047, position: -4048 }, coin);
    world.commit({ marginMode: { ...records.marginMode, [coin]: mode } });
    return SUCCESS;
  },
  'POST v1/leverage': ({ world, records }, params) => {
    const { id, coin, maxLeverage } = listingIn(world, params);
    const leverage = params.number('leverage') ?? params.missing('leverage');
    if (!Number.isInteger(leverage) || leverage < 1 || leverage > maxLeverage) throw new ApiError(-4028);
    const isolated = openPositions(records).find((held) => held.coin === coin && held.marginMode === 'isolated');
    if (isolated && leverage < world.leverage(isolated)) throw new ApiError(-4161);
    // A symbol has one leverage, whichever margin mode it is in.
    setLeverage(world, coin, 'cross', leverage);
    setLeverage(world, coin, 'isolated', leverage);
    return { symbol: id, leverage, maxNotionalValue: String(MAX_POSITION_VALUE) };
  },
  'GET v1/commissionRate': ({ world }, params) => ({
    symbol: listingIn(world, params).id,
    makerCommissionRate: decimal(round8(world.settings.makerFeePct / 100)),
    takerCommissionRate: decimal(round8(world.settings.takerFeePct / 100)),
  }),
  'GET /sapi/v1/account/apiRestrictions': ({ world: { settings } }) => ({
    ipRestrict: settings.ipRestricted,
    createTime: 1698645219000,
    enableReading: true,
    enableFutures: settings.canTrade,
    enableWithdrawals: settings.canWithdraw,
    enableInternalTransfer: false,
    enableMargin: false,
    enableSpotAndMarginTrading: false,
    permitsUniversalTransfer: false,
  }),
  // ccxt asks for these when it loads markets with a key.
  'GET /sapi/v1/capital/config/getall': () => [],
  'GET /sapi/v1/margin/allPairs': () => [],
};
