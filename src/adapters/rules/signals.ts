import { type Exposure, gainPct, type Side, signOf } from '../../domain/position.ts';
import type { DecisionInput, Signal } from '../../domain/signal.ts';
import type { Snapshot } from '../../domain/snapshot.ts';
import type { Wording } from './wording.ts';

const ADD_CONFIDENCE = 80;

/**
 * Gives the signal of an untuned trend follower. It reports the news view, and leaves the conflict rule to the loop.
 */
export function ruleSignal(input: DecisionInput, newsView: Signal['news_view'], maxAdds: number, say: Wording): Signal {
  const { snapshot, position } = input;
  const side = trendOf(snapshot);
  const confidence = side ? confidenceIn(side, snapshot, newsView) : 40;
  const view = { direction: side ?? 'none', confidence, price: snapshot.price } as const;
  const action = ruleAction(view, position, input.playbook.params.min_confidence, maxAdds);

  let reason = position ? say.keep : side ? say.weak : say.noTrend;
  if (action === 'close') reason = say.turned;
  else if (side && action !== 'hold') reason = position ? say.add : say.open(side, Math.round(snapshot.momentum.rsi14));
  const technicalView = side === null ? 'neutral' : side === 'long' ? 'bullish' : 'bearish';
  return { action, direction: side ?? 'none', confidence, technical_view: technicalView, news_view: newsView, reason };
}

/** Only the action depends on the position and the playbook, so a backtest can work it out again from the rest. */
export function ruleAction(
  { direction, confidence, price }: Pick<Signal, 'direction' | 'confidence'> & { price: number },
  position: Exposure | null,
  minConfidence: number,
  maxAdds: number,
): Signal['action'] {
  if (direction === 'none') return 'hold';
  if (position && direction !== position.side) return 'close';
  if (confidence < minConfidence) return 'hold';
  if (!position) return direction === 'long' ? 'open_long' : 'open_short';
  const adds = confidence >= ADD_CONFIDENCE && position.adds < maxAdds && gainPct(position, price) >= position.adds + 1;
  return adds ? (direction === 'long' ? 'add_long' : 'add_short') : 'hold';
}

function trendOf({ trend, momentum }: Snapshot): Side | null {
  if (trend.ema_fast > trend.ema_slow && trend.macd_hist > 0 && momentum.rsi14 < 70) return 'long';
  return trend.ema_fast < trend.ema_slow && trend.macd_hist < 0 && momentum.rsi14 > 30 ? 'short' : null;
}

/** Confidence starts at 50, and gains a few points for each indicator that agrees. */
function confidenceIn(side: Side, snapshot: Snapshot, newsView: Signal['news_view']): number {
  const { trend, momentum, volatility, volume, price } = snapshot;
  const spreadInAtrs = Math.abs(trend.ema_fast - trend.ema_slow) / ((price * volatility.atr_pct) / 100) || 0;
  let confidence = 50 + 15 * Math.min(1, spreadInAtrs);
  if (trend.macd_hist_rising === (side === 'long')) confidence += 8;
  if (signOf(side) * (momentum.kdj_k - momentum.kdj_d) > 0) confidence += 7;
  if ((volume.vol_ratio_to_ma20 ?? 0) > 1) confidence += 5;
  if (newsView === (side === 'long' ? 'bullish' : 'bearish')) confidence += 5;
  return Math.round(confidence);
}
