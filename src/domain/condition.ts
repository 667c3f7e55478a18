// A rule's condition is data: a side, and a few comparisons on what the analyst saw. It is never run as code.

import { oneLine, truncate } from '../lib/text.ts';
import type { Side } from './position.ts';
import type { Signal } from './signal.ts';
import { type HigherTimeframe, type RangeSpan, type Snapshot, WEEKDAYS } from './snapshot.ts';

export const MAX_COMPARISONS = 3;

export interface Situation {
  snapshot: Snapshot;
  signal: Pick<Signal, 'technical_view' | 'news_view'>;
}

interface FieldSpec {
  meaning: string;
  /** The possible values of a field that is not numeric. */
  words?: readonly string[];
  read(situation: Situation): number | string | null;
}

const VIEWS = ['bullish', 'bearish', 'neutral'];
const TRENDS = ['up', 'down', 'flat'];

export const emaGapPct = ({ trend }: Snapshot): number => (trend.ema_fast / trend.ema_slow - 1) * 100;

export function bollPosition({ price, volatility: { boll_lower, boll_upper } }: Snapshot): number {
  return boll_upper > boll_lower ? (price - boll_lower) / (boll_upper - boll_lower) : 0.5;
}

const changeOver = (span: RangeSpan): FieldSpec => ({
  meaning: 'percent',
  read({ snapshot }) {
    const range = snapshot.context?.ranges[span];
    return range ? (snapshot.price / range.from - 1) * 100 : null;
  },
});

const positionIn = (span: RangeSpan): FieldSpec => ({
  meaning: '0 at the low, 1 at the high',
  read({ snapshot }) {
    const range = snapshot.context?.ranges[span];
    if (!range) return null;
    return range.high > range.low ? (snapshot.price - range.low) / (range.high - range.low) : 0.5;
  },
});

const trendOn = (timeframe: HigherTimeframe): FieldSpec => ({
  meaning: TRENDS.join(', '),
  words: TRENDS,
  read: ({ snapshot }) => snapshot.context?.trends[timeframe] ?? null,
});

const CONTEXT_FIELDS = {
  change_1d_pct: changeOver('1d'),
  change_7d_pct: changeOver('7d'),
  change_30d_pct: changeOver('30d'),
  range_1d_position: positionIn('1d'),
  range_7d_position: positionIn('7d'),
  range_30d_position: positionIn('30d'),
  trend_1h: trendOn('1h'),
  trend_4h: trendOn('4h'),
  trend_1d: trendOn('1d'),
  trend_1w: trendOn('1w'),
  trend_4w: trendOn('4w'),
  weekday: {
    meaning: 'mon to sun, in UTC',
    words: WEEKDAYS,
    read: ({ snapshot }) => snapshot.context?.weekday ?? null,
  },
} satisfies Record<string, FieldSpec>;

/** Returns the values of the context's fields, without those that the history does not cover. */
export function contextFields(snapshot: Snapshot): Record<string, number | string | null> {
  const situation: Situation = { snapshot, signal: { technical_view: 'neutral', news_view: 'no_data' } };
  const values = Object.entries(CONTEXT_FIELDS).map(([name, { read }]) => [name, read(situation)] as const);
  return Object.fromEntries(values.filter(([, value]) => value !== null));
}

/** Price levels appear only as ratios, so that a rule means the same next year. */
export const FIELDS = {
  rsi14: { meaning: '0 to 100', read: ({ snapshot }) => snapshot.momentum.rsi14 },
  kdj_k: { meaning: '0 to 100', read: ({ snapshot }) => snapshot.momentum.kdj_k },
  kdj_d: { meaning: '0 to 100', read: ({ snapshot }) => snapshot.momentum.kdj_d },
  atr_pct: { meaning: 'percent of price', read: ({ snapshot }) => snapshot.volatility.atr_pct },
  vol_ratio_to_ma20: { meaning: '1 is usual volume', read: ({ snapshot }) => snapshot.volume.vol_ratio_to_ma20 },
  ema_gap_pct: { meaning: 'fast EMA above slow, in percent', read: ({ snapshot }) => emaGapPct(snapshot) },
  boll_position: { meaning: '0 at the lower band, 1 at the upper', read: ({ snapshot }) => bollPosition(snapshot) },
  macd_hist: { meaning: 'compare it with 0', read: ({ snapshot }) => snapshot.trend.macd_hist },
  macd_hist_rising: {
    meaning: 'true or false',
    words: ['true', 'false'],
    read: ({ snapshot }) => (snapshot.trend.macd_hist_rising ? 'true' : 'false'),
  },
  ...CONTEXT_FIELDS,
  technical_view: { meaning: VIEWS.join(', '), words: VIEWS, read: ({ signal }) => signal.technical_view },
  news_view: {
    meaning: [...VIEWS, 'no_data'].join(', '),
    words: [...VIEWS, 'no_data'],
    read: ({ signal }) => signal.news_view,
  },
} satisfies Record<string, FieldSpec>;

type ConditionField = keyof typeof FIELDS;
type Operator = '<' | '<=' | '>' | '>=' | '=' | '!=';

interface FieldTest {
  field: ConditionField;
  operator: Operator;
  value: number | string;
}

export interface Condition {
  side: Side;
  all: FieldTest[];
}

export function holds(condition: Condition, situation: Situation): boolean {
  for (const test of condition.all) if (!passes(test, FIELDS[test.field].read(situation))) return false;
  return true;
}

function passes({ operator, value }: FieldTest, actual: number | string | null): boolean {
  if (actual === null) return false;
  switch (operator) {
    case '<':
      return actual < value;
    case '<=':
      return actual <= value;
    case '>':
      return actual > value;
    case '>=':
      return actual >= value;
    case '=':
      return actual === value;
    case '!=':
      return actual !== value;
  }
}

/** The same comparisons give the same text, in whatever order they were written. */
export const whenText = ({ all }: Condition): string =>
  all
    .map(({ field, operator, value }) => `${field} ${operator} ${value}`)
    .sort()
    .join(' and ');

/**
 * Parses text such as "rsi14 > 70 and news_view = bearish". If code cannot check it, returns a string that says why.
 */
export function parseCondition(side: Side | null, when: string): Condition | string {
  if (side === null) return 'it names no side';
  const clauses = truncate(oneLine(when), 300)
    .toLowerCase()
    .split(/ and |&&/);
  if (clauses.length > MAX_COMPARISONS) return `it has more than ${MAX_COMPARISONS} comparisons`;

  const all: FieldTest[] = [];
  for (const clause of clauses) {
    const test = parseTest(clause.trim());
    if (typeof test === 'string') return test;
    all.push(test);
  }
  return { side, all };
}

/** A field may carry its snapshot group, as in `momentum.rsi14`. */
const TEST = /^(?:\w+\.)?(\w+) ?(<=|>=|!=|==?|<|>) ?["']?([-+\w.]+)["']?$/;

function parseTest(clause: string): FieldTest | string {
  const [, name = '', written = '', word = ''] = TEST.exec(clause) ?? [];
  const quoted = `"${truncate(clause, 40)}"`;
  if (!Object.hasOwn(FIELDS, name)) return `${quoted} is not a comparison of a known field`;

  const field = name as ConditionField;
  const operator = written.replace('==', '=') as Operator;
  const equality = operator === '=' || operator === '!=';
  const { words }: FieldSpec = FIELDS[field];
  if (words) {
    return equality && words.includes(word)
      ? { field, operator, value: word }
      : `${quoted} needs = or != and one of ${words.join(', ')}`;
  }
  const value = Number(word);
  return !equality && Number.isFinite(value) ? { field, operator, value } : `${quoted} needs < or > and a number`;
}
