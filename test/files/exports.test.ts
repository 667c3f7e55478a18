import { describe, expect, it } from 'vitest';
import { readCandles } from '../../src/adapters/files/candles.ts';
import { readFunding } from '../../src/adapters/files/funding.ts';
import { readNews } from '../../src/adapters/files/news.ts';
import { durationText, minuteText } from '../../src/lib/time.ts';
import { candleAt } from '../../src/perceive/series.ts';
import { hasShared, shared } from '../support/shared.ts';
import { refusal } from './support.ts';

describe.skipIf(!hasShared)('real exports', () => {
  it.each([
    ['binance-futures-header-ms.csv', 24, '1h', '2024-10-28 00:00', 67835.2, 5179.117],
    ['binance-spot-headerless-ms.csv', 24, '1h', '2024-10-28 00:00', 67859.91, 555.35912],
    ['cryptodatadownload-title-row.csv', 398, '1d', '2020-12-25 00:00', 24712.47, 79519.943569],
    ['freqtrade-XRP_USDT_USDT-1h-futures.json', 100, '1h', '2021-11-17 01:00', 1.07925, 3153694.607359],
    ['investing-btc-futures.csv', 399, '1d', '2019-12-04 00:00', 7220, 8670],
    ['metatrader5-xauusd-h4.csv', 399, '4h', '2004-06-11 04:00', 383.8, 47],
    ['okx-api-candles.json', 2, '1m', '2025-05-12 23:53', 102806.1, 71.6404],
    ['yfinance-history-wti.csv', 399, '1d', '2018-01-02 05:00', 60.369998931884766, 510313],
    ['yfinance-ticker-row.csv', 267, '1d', '2024-07-31 00:00', 28.950000762939453, 930940],
  ])('reads %s', (name, ...expected) => {
    const series = readCandles(shared(`exports/${name}`));
    const { time, close, volume } = candleAt(series, 0);
    expect([series.time.length, durationText(series.stepMs), minuteText(time), close, volume]).toEqual(expected);
  });

  it("reads TradingView's file as the same candles as the plain one", () => {
    const [exported, plain] = ['exports/tradingview.csv', 'market/btc-1h.csv'].map((path) => readCandles(shared(path)));
    for (const name of ['time', 'open', 'high', 'low', 'close'])
      expect(exported[name]).toEqual(plain[name].slice(0, 399));
    // The two sources disagree a little about the volume of 24 earlier hours.
    expect(exported.volume.slice(217)).toEqual(plain.volume.slice(217, 399));
  });

  it('refuses the negative oil prices', () => {
    expect(refusal(readCandles, shared('exports/investing-wti.csv'))).toMatch(/line 239: a price is at or below zero/);
  });

  it('reads two years of headlines and funding', () => {
    expect(readNews(shared('market/btc-news.csv'))).toHaveLength(16_997);
    expect(readFunding(shared('market/btc-funding.csv'))).toHaveLength(2193);
  });
});
