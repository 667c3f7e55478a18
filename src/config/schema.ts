// The schema of the configuration file, with each key's range and default.
import * as z from 'zod';
import { analystSection } from './analyst.ts';
import { blackoutList } from './blackouts.ts';
import { type ChallengerConfig, challengerList } from './challengers.ts';
import { notifySection } from './notify.ts';
import { playbookSection } from './playbook.ts';
import { choice, duration, number, percent, section, text, url, whole } from './values.ts';

/** The candle lengths that both venues serve. */
export const TIMEFRAMES = ['1m', '3m', '5m', '15m', '30m', '1h', '2h', '4h', '6h', '12h', '1d'] as const;

const symbol = text()
  .toUpperCase()
  .regex(/^[\p{L}\d]+\/USDT:USDT$/u, {
    error: ({ input }) => {
      const coin = /^[\p{L}\d]{1,15}?(?=USD|[^\p{L}\d]|$)/u.exec(String(input))?.[0] ?? 'BTC';
      return `a USDT perpetual, written like ${coin}/USDT:USDT`;
    },
  });

const timeframe = z.preprocess(
  (value) => (typeof value === 'string' ? value.replace(/[HD]$/, (unit) => unit.toLowerCase()) : value),
  z.enum(TIMEFRAMES, { error: `one of ${TIMEFRAMES.join(', ')}` }),
);

const FEEDS = 'a list of up to 30 RSS or Atom URLs';
const QUERIES = 'a list of 1 to 5 search queries';

const newsSection = section({
  feeds: z.array(url(), { error: FEEDS }).max(30, { error: FEEDS }).optional(),
  every: duration('1m', '1d').prefault('5m'),
  search: choice('google', 'brave', 'tavily').optional(),
  queries: z
    .array(text().max(400, { error: 'at most 400 characters' }), { error: QUERIES })
    .min(1, { error: QUERIES })
    .max(5, { error: QUERIES })
    .optional(),
  search_every: duration('5m', '1d').prefault('1h'),
  down_after: duration('0s', '7d').prefault('2h'),
});

const hostname = text()
  .toLowerCase()
  .regex(/^[\w.-]+$/, { error: 'a host name such as bot.example.com, with no http:// and no port' });

const webSection = section({
  port: z.union([z.literal(false), whole(1, 65_535)], { error: 'a port from 1 to 65535, or false' }).default(8787),
  host: text().default('127.0.0.1'),
  hostnames: z.array(hostname, { error: 'a list of host names' }).default([]),
});

export const configSchema = section({
  mode: choice('paper', 'testnet', 'live').default('paper'),
  data_dir: text().default('data'),
  language: text().default('en'),
  timeframe: timeframe.default('1h'),
  guard_interval: duration('1s', '30s').prefault('5s'),
  proxy: url().optional(),
  exchange: section({
    id: choice('okx', 'binance').default('okx'),
    symbol: symbol.default('BTC/USDT:USDT'),
    base_url: url().optional(),
  }),
  analyst: analystSection,
  challengers: challengerList.default([]),
  news: newsSection,
  paper: section({
    equity: number(1, 1e9).default(10_000),
    fee_pct: percent(0, 1).default(0.05),
    slippage_pct: percent(0, 5).default(0.02),
    min_quantity: number(0, 1e12).optional(),
    quantity_step: number(0, 1e12).optional(),
  }),
  limits: section({
    capital: number(1, 1e9).optional(),
    leverage: whole(1, 50).default(2),
    max_single_pos_pct: percent(0.01, 100).default(20),
    max_total_add_count: whole(0, 20).default(2),
    max_daily_loss_pct: percent(0.01, 100).default(3),
    max_drawdown_pct: percent(0.01, 100).default(15),
    max_entry_drift_pct: percent(0.01, 100).default(1),
    loss_streak: section({
      trades: whole(1, 1000).default(4),
      pause: duration('0s', '365d').prefault('12h'),
    }),
    sides: choice('both', 'long', 'short').default('both'),
    blackouts: blackoutList.default([]),
  }),
  playbook: playbookSection,
  notify: notifySection,
  web: webSection,
});

/** The parsed configuration, in which durations are milliseconds and each challenger has every key. */
export type Config = Omit<z.output<typeof configSchema>, 'challengers'> & { challengers: ChallengerConfig[] };
