// An analyst whose skill is planted, so that the demo has a challenger that deserves to win.
import { firstAtOrAfter, type Series } from '../domain/candles.ts';
import type { Analyst } from '../domain/ports.ts';
import { HORIZON_MS, type Signal } from '../domain/signal.ts';
import { clamp } from '../lib/numbers.ts';
import { seededRandom } from '../lib/random.ts';

export const PLANTED = 'planted';

/** The correlation of its view with the next day's move. */
const SKILL = 0.5;
const USUAL_DAILY_MOVE = 0.02;
/** The share of a mistaken opinion that lasts from one candle to the next. */
const OPINION_KEPT = 0.92;

/** It cheats: its view mixes the next day's real move with a mistaken opinion that drifts. */
export function plantedDecisions({ time, close }: Series, seed: number): Analyst['decide'] {
  const random = seededRandom(~seed);
  let opinion = 0;
  return async ({ time: now, snapshot, position, playbook }) => {
    opinion = OPINION_KEPT * opinion + Math.sqrt(1 - OPINION_KEPT ** 2) * random.normal();
    const later = close[firstAtOrAfter(time, now + HORIZON_MS)] ?? snapshot.price;
    const view = (SKILL * Math.log(later / snapshot.price)) / USUAL_DAILY_MOVE + Math.sqrt(1 - SKILL ** 2) * opinion;
    const direction = view > 0 ? 'long' : 'short';
    const confidence = Math.round(clamp(50 + 15 * Math.abs(view), 50, 95));
    const acts = position ? position.side !== direction : confidence >= playbook.params.min_confidence;
    const action = position ? 'close' : (`open_${direction}` as const);
    const value: Signal = {
      action: acts ? action : 'hold',
      direction,
      confidence,
      technical_view: view > 0 ? 'bullish' : 'bearish',
      news_view: 'no_data',
      reason: "This planted analyst was shown part of the next day's move.",
    };
    return { ok: true, value, costUsd: 0, callId: null };
  };
}
