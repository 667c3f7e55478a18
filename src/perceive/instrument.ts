import { coinOf } from '../domain/setup.ts';

export type Sector = 'crypto' | 'metals' | 'energy';

/** The names that the news uses for a contract's underlying asset, and the sector that it belongs to. */
export interface Instrument {
  ticker: string;
  sector: Sector;
  /** The English name comes first. The list is empty for a coin that is known only by its ticker. */
  names: readonly string[];
}

const known = (sector: Sector, tickers: string, ...names: string[]) => ({ sector, tickers: tickers.split(' '), names });

export const KNOWN_INSTRUMENTS = [
  known('metals', 'XAU XAUT PAXG GOLD', 'gold', '黄金', 'bullion', '金价', '黃金'),
  known('metals', 'XAG SILVER', 'silver', '白银', '银价', '白銀'),
  known('metals', 'XPT', 'platinum', '铂金'),
  known('metals', 'XPD', 'palladium', '钯金'),
  known('metals', 'XCU COPPER', 'copper', '铜价'),
  known('energy', 'WTI CL BZ BRENT OIL USOIL UKOIL XTI XBR', 'oil', '原油', 'crude', 'brent', '油价', '石油'),
  known('crypto', 'BTC', 'bitcoin', '比特币', '比特幣'),
  known('crypto', 'ETH', 'ethereum', '以太坊', 'ether', '以太币'),
  known('crypto', 'SOL', 'solana'),
  known('crypto', 'XRP', 'ripple', '瑞波'),
  known('crypto', 'BNB', 'bnb', '币安币'),
  known('crypto', 'DOGE', 'dogecoin', '狗狗币'),
  known('crypto', 'ADA', 'cardano'),
  known('crypto', 'TRX', 'tron', '波场'),
  known('crypto', 'AVAX', 'avalanche'),
  known('crypto', 'LINK', 'chainlink'),
  known('crypto', 'DOT', 'polkadot', '波卡'),
  known('crypto', 'LTC', 'litecoin', '莱特币'),
  known('crypto', 'BCH', 'bitcoin cash'),
  known('crypto', 'SHIB', 'shiba inu'),
  known('crypto', 'TON', 'toncoin'),
  known('crypto', 'XLM', 'stellar'),
  known('crypto', 'UNI', 'uniswap'),
  known('crypto', 'HYPE', 'hyperliquid'),
  known('crypto', 'ARB', 'arbitrum'),
  known('crypto', 'APT', 'aptos'),
  known('crypto', 'XMR', 'monero'),
  known('crypto', 'ZEC', 'zcash'),
];

/** Looks up a symbol such as `XAU/USDT:USDT`. An unknown ticker is taken to be a crypto coin. */
export function instrumentOf(symbol: string): Instrument {
  // Binance lists cheap coins in lots: 1000PEPE, 1MBABYDOGE.
  const ticker = coinOf(symbol).replace(/^(?:1000+|1M)(?=\p{L})/u, '');
  const { sector = 'crypto', names = [] } = KNOWN_INSTRUMENTS.find(({ tickers }) => tickers.includes(ticker)) ?? {};
  return { ticker, sector, names };
}
