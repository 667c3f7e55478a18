// Drafts playbook rules without a model, by finding entry conditions under which most shown trades ended the same way.

import { holds, parseCondition, whenText } from '../../domain/condition.ts';
import type { Side } from '../../domain/position.ts';
import type { RuleDraft } from '../../domain/rule.ts';
import type { Briefing } from '../../learn/proposal.ts';
import { isChinese } from '../../lib/language.ts';

const MIN_TRADES = 3;
/** This share of the trades that met a condition must have ended the same way. */
const MIN_AGREEMENT = 0.75;

interface EntryPattern {
  side: Side;
  when: string;
  en: string;
  zh: string;
}

const bothSides = (when: string, en: string, zh: string): EntryPattern[] => [
  { side: 'long', when, en, zh },
  { side: 'short', when, en, zh },
];

const ENTRY_PATTERNS: EntryPattern[] = [
  { side: 'long', when: 'rsi14 > 65', en: 'RSI is above 65', zh: 'RSI 高于 65' },
  { side: 'short', when: 'rsi14 < 35', en: 'RSI is below 35', zh: 'RSI 低于 35' },
  { side: 'long', when: 'boll_position > 1', en: 'price is above the upper Bollinger band', zh: '价格高于布林上轨' },
  { side: 'short', when: 'boll_position < 0', en: 'price is below the lower Bollinger band', zh: '价格低于布林下轨' },
  { side: 'long', when: 'macd_hist_rising = false', en: 'the MACD histogram is falling', zh: 'MACD 柱下降' },
  { side: 'short', when: 'macd_hist_rising = true', en: 'the MACD histogram is rising', zh: 'MACD 柱上升' },
  { side: 'long', when: 'news_view = bullish', en: 'the news is bullish', zh: '消息面看多' },
  { side: 'short', when: 'news_view = bearish', en: 'the news is bearish', zh: '消息面看空' },
  ...bothSides('vol_ratio_to_ma20 < 0.8', 'volume is under 0.8 times its average', '成交量低于均量的 0.8 倍'),
  ...bothSides('vol_ratio_to_ma20 > 1.5', 'volume is over 1.5 times its average', '成交量高于均量的 1.5 倍'),
];

function sentence(kind: RuleDraft['kind'], { side, en, zh }: EntryPattern, language: string): string {
  if (!isChinese(language)) {
    return kind === 'do' ? `Favour ${side} signals when ${en}.` : `Do not go ${side} when ${en}.`;
  }
  return `${zh}时，${kind === 'do' ? '优先考虑' : '不要'}${side === 'long' ? '做多' : '做空'}。`;
}

/** Drafts at most one rule: the one that most trades support, among those not yet written. */
export function draftRules({ trades, rules, droppedRules }: Briefing, language: string): RuleDraft[] {
  const written = [...rules, ...droppedRules].map(({ condition }) => condition && condition.side + whenText(condition));

  const drafts = ENTRY_PATTERNS.flatMap((pattern): RuleDraft[] => {
    const { side, when } = pattern;
    const condition = parseCondition(side, when);
    if (typeof condition === 'string' || written.includes(side + when)) return [];

    const cases = trades.filter((trade) => trade.side === side && trade.entry && holds(condition, trade.entry));
    const kind = cases.reduce((sum, { netPnl }) => sum + netPnl, 0) > 0 ? 'do' : 'avoid';
    const agreeing = cases.filter(({ outcome }) => outcome === (kind === 'do' ? 'win' : 'loss'));
    if (agreeing.length < Math.max(MIN_TRADES, cases.length * MIN_AGREEMENT)) return [];
    const reviews = agreeing.map(({ id }) => id);
    return [{ id: null, kind, text: sentence(kind, pattern, language), side, when, reviews }];
  });
  return drafts.sort((a, b) => b.reviews.length - a.reviews.length).slice(0, 1);
}
