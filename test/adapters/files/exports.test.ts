import { describe, expect, it } from 'vitest';
import { readCandles } from '../../../src/adapters/files/candles.ts';
import { readFunding } from '../../../src/adapters/files/funding.ts';
import { readNews } from '../../../src/adapters/files/news.ts';
import { candleAt } from '../../../src/domain/candles.ts';
import { WARM_UP_CANDLES } from '../../../src/domain/snapshot.ts';
import { durationText, minuteText } from '../../../src/lib/time.ts';
import { hasShared, shared } from '../../support/shared.ts';
import { refusal, withNotes } from './support.ts';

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

describe.skipIf(!hasShared)('files in the shape of exports that need care', () => {
  it.each([
    ['coinmarketcap.csv', 104, '1d', '2024-04-13 00:00', 1e6, []],
    ['metatrader4.csv', 104, '1h', '2024-01-05 07:00', 900, [/no time zone/]],
    ['kraken.csv', 104, '1h', '2024-01-05 07:00', 12.5, []],
    ['investing-zh.csv', 104, '1d', '2024-04-13 00:00', 41_200, [/no time zone/]],
    ['investing-close-outside.csv', 104, '1d', '2024-04-13 00:00', 0, [/no time zone/, /1 row .*line 55.*widened/]],
    ['cdd-one-overlap.csv', 104, '1d', '2024-04-13 00:00', 900, [/repeated .* 1 row .*line 104/]],
    ['bybit.json', 4, '1h', '2024-03-13 03:00', 15.5, []],
  ])('reads %s', (name, count, step, lastOpen, volume, notes) => {
    const [series, made] = withNotes(readCandles, shared(`cases/${name}`));
    const last = candleAt(series, count - 1);
    expect([series.time.length, durationText(series.stepMs)]).toEqual([count, step]);
    expect([minuteText(last.time), last.volume]).toEqual([lastOpen, volume]);
    expect(made).toEqual(notes.map((note) => expect.stringMatching(note)));
  });

  it("closes CoinMarketCap's first decision candle before the next day's headline", () => {
    const series = readCandles(shared('cases/coinmarketcap.csv'));
    const [headline] = readNews(shared('cases/coinmarketcap-news.csv'));
    expect(series.time[WARM_UP_CANDLES - 1] + series.stepMs).toBeLessThan(headline.time);
  });

  it("reads Bybit's last close and freqtrade's rates", () => {
    expect(readCandles(shared('cases/bybit.json')).close.at(-1)).toBe(50_040);
    expect(readFunding(shared('cases/freqtrade-funding.json')).map(({ rate }) => rate)).toEqual([1e-4, 1e-4, 1e-4]);
  });

  it('refuses daily rows that turn hourly', () => {
    expect(refusal(readCandles, shared('cases/daily-then-hourly.csv'))).toMatch(/line 152: .* from 1d to 1h/);
  });

  it('reads the files with a hole and with partial funding', () => {
    expect(durationText(readCandles(shared('cases/hole-80-days.csv')).stepMs)).toBe('1h');
    expect(readCandles(shared('cases/funding-partial-candles.csv')).time).toHaveLength(240);
    expect(readFunding(shared('cases/funding-partial.csv'))).toHaveLength(3);
  });
});
