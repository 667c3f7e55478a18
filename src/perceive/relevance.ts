// Scores how much a headline matters to the traded instrument.
import { HOUR_MS } from '../lib/time.ts';
import { instrumentOf, type Sector } from './instrument.ts';

const MACRO = `fed, federal reserve, fomc, ecb, boj, central bank, interest rate, rate cut, rate hike, inflation, cpi,
  pce, payroll, jobs report, unemployment, gdp, recession, tariff, treasury yield, dollar index, dxy, sanction, war,
  ceasefire, 美联储, 央行, 加息, 降息, 利率, 通胀, 非农, 关税, 衰退, 美债, 美元指数, 制裁, 战争, 停火`;

const SECTOR_TERMS: Record<Sector, string> = {
  crypto: `crypto, cryptocurrency, cryptocurrencies, bitcoin, btc, etf, sec, cftc, stablecoin, tether, usdt, binance, okx,
    coinbase, liquidation, hack, hacked, 加密, 比特币, 稳定币, 币安, 交易所, 爆仓`,
  metals: 'gold, precious metal, comex, lbma, safe haven, safe-haven, dollar, yield, 黄金, 贵金属, 避险',
  energy: `opec, eia, iea, barrel, refinery, refineries, pipeline, tanker, gasoline, diesel, hormuz, iran, saudi,
    欧佩克, 产油国, 炼油, 伊朗, 沙特`,
};

/** A relevant headline ranks level with an unrelated one that is this much newer. */
const HEAD_START_MS = { instrument: 36 * HOUR_MS, macro: 33 * HOUR_MS, sector: 27 * HOUR_MS };

/** Matches any of the terms, or its plural, as a whole word. Chinese has no spaces, so it matches anywhere. */
function anyOf(terms: readonly string[], flags: string): RegExp {
  const pattern = (term: string) => (/^[ -~]+$/.test(term) ? `\\b${RegExp.escape(term)}s?\\b` : term);
  return new RegExp(terms.map(pattern).join('|'), flags);
}

/** Returns a function that gives a title's head start in the ranking, in milliseconds, for a trader of `symbol`. */
export function relevanceFor(symbol: string): (title: string) => number {
  const { ticker, sector, names } = instrumentOf(symbol);
  // LINK and DOT are also words, so a ticker counts only in capitals, or capitalised if it is the coin's only name.
  const spellings = names.length > 0 ? [ticker] : [ticker, ticker.charAt(0) + ticker.slice(1).toLowerCase()];
  const byTicker = anyOf(spellings, '');
  const byName = names.length > 0 ? anyOf(names, 'i') : byTicker;
  const macro = anyOf(MACRO.split(/,\s+/), 'i');
  const ofSector = anyOf(SECTOR_TERMS[sector].split(/,\s+/), 'i');
  return (title) => {
    if (byName.test(title) || byTicker.test(title)) return HEAD_START_MS.instrument;
    if (macro.test(title)) return HEAD_START_MS.macro;
    return ofSector.test(title) ? HEAD_START_MS.sector : 0;
  };
}
