import * as z from 'zod';
import { analystSection } from './analyst.ts';
import { newsSection } from './news.ts';
import { notifySection } from './notify.ts';
import { playbookSection } from './playbook.ts';
import { choice, duration, number, percent, section, text, url, whole } from './values.ts';
import { webSection } from './web.ts';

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
  }),
  playbook: playbookSection,
  notify: notifySection,
  web: webSection,
});

/** Durations are in milliseconds once parsed. */
export type Config = z.output<typeof configSchema>;
export type Limits = Config['limits'];
