// Does a true rule become supported within a year, and do false ones stay unsupported?
import { decisionOf } from '../../sim/learning/decisions.ts';

import { HOURLY_VOLATILITY, START, walk } from '../../sim/learning/worlds.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { print, table } from '../../src/cli/support/output.ts';
import { candleAt, type Series } from '../../src/domain/candles.ts';
import type { RuleDraft } from '../../src/domain/rule.ts';
import type { Signal } from '../../src/domain/signal.ts';
import { Journal } from '../../src/journal/journal.ts';
import { createLearner } from '../../src/learn/learner.ts';
import type { Proposer } from '../../src/learn/proposal.ts';
import { type Random, seededRandom } from '../../src/lib/random.ts';
import { deviation, mean } from '../../src/lib/statistics.ts';
import { HOUR_MS, YEAR_DAYS } from '../../src/lib/time.ts';
import { Indicators } from '../../src/perceive/indicators.ts';
import { shareText } from './intervals.ts';
import { benchSetup } from './run.ts';

const HOURS = YEAR_DAYS * 24;
const HOLDS_SHARE = 0.1;
/** About +150% a year. */
const BULL_DRIFT = 0.000105;

const draft = (kind: RuleDraft['kind'], side: RuleDraft['side'], when: string): RuleDraft => ({
  id: null,
  kind,
  side,
  when,
  text: `${kind} ${side} when ${when}`,
  reviews: [],
});

const PLANTED = draft('do', 'long', 'news_view = bullish');

/** Each claims that price will rise, so a bull market flatters them all. */
const FALSE_RULES = [
  PLANTED,
  draft('do', 'long', 'rsi14 < 30'),
  draft('do', 'long', 'rsi14 > 70'),
  draft('do', 'long', 'boll_position < 0'),
  draft('do', 'long', 'ema_gap_pct > 0.5'),
  draft('do', 'long', 'kdj_k < 20 and macd_hist_rising = true'),
  draft('avoid', 'short', 'boll_position > 1'),
  draft('avoid', 'short', 'vol_ratio_to_ma20 > 1.3'),
  draft('avoid', 'short', 'ema_gap_pct < -0.5'),
];

/** True in a tenth of the hours, in spells of the given mean length. */
function spells(meanHours: number, random: Random): boolean[] {
  const endChance = 1 / meanHours;
  const startChance = (endChance * HOLDS_SHARE) / (1 - HOLDS_SHARE);
  let on = false;
  return Array.from({ length: HOURS }, () => {
    on = random.next() < (on ? 1 - endChance : startChance);
    return on;
  });
}

/** Drifts under which the day after the condition held beats other days by a third of a deviation of a day's move. */
function plantedDrifts(held: readonly boolean[]): Float64Array {
  const pushes = held.map((_, hour) => held.slice(Math.max(0, hour - 23), hour + 1).filter(Boolean).length);
  const nextDay = pushes.map((_, hour) => mean(pushes.slice(hour, hour + 24)) * 24);
  const lead = mean(nextDay.filter((_, hour) => held[hour])) - mean(nextDay.filter((_, hour) => !held[hour]));
  // The planted moves widen the day's deviation too: scale × lead = √(noise² + (scale × spread)²) / 3.
  const scale = (HOURLY_VOLATILITY * Math.sqrt(24)) / Math.sqrt((3 * lead) ** 2 - deviation(nextDay) ** 2);
  const centre = mean(pushes);
  return Float64Array.from(pushes, (push) => (push - centre) * scale);
}

/** How many of the rules were supported at any time in the year. `held` is when the news was bullish. */
async function supportedIn(series: Series, held: readonly boolean[], rules: RuleDraft[]): Promise<number> {
  const [setup, journal, clock, indicators] = [benchSetup(), new Journal(), new ReplayClock(), new Indicators()];
  const proposer: Proposer = {
    name: 'planted',
    propose: async ({ params }) => ({ ok: true, value: { params, rules }, costUsd: 0, callId: null }),
  };
  clock.time = START;
  const learner = createLearner({ setup, journal, clock, proposer, emit() {}, history: { series, funding: [] } });
  const supported = new Set<string>();

  for (let hour = 1; hour < HOURS; hour++) {
    clock.time = START + hour * HOUR_MS;
    const news_view = held[hour] ? 'bullish' : 'neutral';
    const signal: Signal = {
      action: 'hold',
      direction: 'none',
      confidence: 0,
      technical_view: 'neutral',
      news_view,
      reason: '',
    };
    learner.observe(decisionOf(clock.time, signal, indicators.add(candleAt(series, hour - 1)), learner.playbook()));
    if (!learner.due()) continue;
    await learner.update();
    for (const { text, status } of learner.playbook().rules) if (status === 'supported') supported.add(text);
  }
  journal.close();
  return supported.size;
}

export async function benchRules(worlds: number, firstSeed: number): Promise<void> {
  const planted = (name: string, spellHours: number) => ({ name, spellHours, rules: [PLANTED], drifts: plantedDrifts });
  const untrue = (name: string, drift: number) => ({
    name,
    spellHours: 6,
    rules: FALSE_RULES,
    drifts: () => new Float64Array(HOURS).fill(drift),
  });
  const cases = [
    planted('true, in single hours', 1),
    planted('true, in spells of 6 hours', 6),
    planted('true, in spells of 24 hours', 24),
    untrue('false, flat market', 0),
    untrue('false, bull market', BULL_DRIFT),
  ];

  const rows: string[][] = [];
  for (const [index, { name, spellHours, rules, drifts }] of cases.entries()) {
    let supported = 0;
    for (let seed = firstSeed; seed < firstSeed + worlds; seed++) {
      const random = seededRandom(seed * cases.length + index);
      const held = spells(spellHours, random);
      supported += await supportedIn(walk(drifts(held), random), held, rules);
    }
    rows.push([name, String(worlds * rules.length), shareText(supported, worlds * rules.length)]);
  }
  print(`Rules: ${worlds} one-year worlds a row`, ...table(['rule', 'planted', 'ever supported'], rows), '');
}
