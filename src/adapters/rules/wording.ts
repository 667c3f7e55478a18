import type { Side } from '../../domain/position.ts';
import type { Review } from '../../domain/review.ts';
import { isChinese } from '../../lib/language.ts';

/** What the `rules` analyst says. */
export interface Wording {
  noTrend: string;
  weak: string;
  keep: string;
  turned: string;
  add: string;
  open(side: Side, rsi: number): string;
  lesson(mistake: Review['mistake_type'], facts: { won: boolean; rsi: number; bestPct: string; hours: number }): string;
}

const english: Wording = {
  noTrend: 'The averages, MACD and RSI do not agree on a direction.',
  weak: 'There is a trend, but too little confirms it.',
  keep: 'Nothing has turned against the position.',
  turned: 'The averages and MACD have turned against the position.',
  add: 'The position is in profit and the trend is strengthening.',
  open: (side, rsi) =>
    side === 'long'
      ? `EMA 12 is above EMA 26 and MACD is positive, with RSI ${rsi} short of overbought.`
      : `EMA 12 is below EMA 26 and MACD is negative, with RSI ${rsi} short of oversold.`,
  lesson(mistake, { won, rsi, bestPct, hours }) {
    switch (mistake) {
      case 'chased_move':
        return `When RSI is already at ${rsi} or price is outside the Bollinger band, wait for a pullback before entering.`;
      case 'stop_too_tight':
        return 'When the hard stop is within two ATRs of the entry, skip the trade or allow a wider stop.';
      case 'held_too_long':
        return `When a trade has been ${bestPct}% ahead, protect the gain: this one lost it over ${hours} hours.`;
      case 'overleveraged':
        return 'When a gap can reach the liquidation price, lower the leverage.';
      default:
        return won
          ? 'When the averages and MACD agree, keep taking the entry and let the trailing stop end it.'
          : 'When an entry that fits the rules loses, take the stop and change nothing.';
    }
  },
};

const chinese: Wording = {
  noTrend: '均线、MACD 与 RSI 的方向不一致。',
  weak: '有趋势，但确认信号不足。',
  keep: '尚无不利于持仓的信号。',
  turned: '均线与 MACD 已转向，不利于持仓。',
  add: '持仓已有盈利，且趋势在增强。',
  open: (side, rsi) =>
    side === 'long'
      ? `EMA 12 高于 EMA 26，MACD 为正，RSI ${rsi} 未超买。`
      : `EMA 12 低于 EMA 26，MACD 为负，RSI ${rsi} 未超卖。`,
  lesson(mistake, { won, rsi, bestPct, hours }) {
    switch (mistake) {
      case 'chased_move':
        return `RSI 已到 ${rsi} 或价格已在布林带之外时，等回调再入场。`;
      case 'stop_too_tight':
        return '硬止损距入场价不足两倍 ATR 时，放弃这笔交易或放宽止损。';
      case 'held_too_long':
        return `浮盈达到 ${bestPct}% 时应保护利润：这笔交易在 ${hours} 小时内全部回吐。`;
      case 'overleveraged':
        return '跳空可能触及强平价时，降低杠杆。';
      default:
        return won
          ? '均线与 MACD 同向时照常入场，由移动止损结束交易。'
          : '符合规则的入场出现亏损时，照常止损，不作改动。';
    }
  },
};

export const wordingFor = (language: string): Wording => (isChinese(language) ? chinese : english);
