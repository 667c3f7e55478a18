// A signal that was given once, and what it means for an account that may now hold another position.
import type { Decision } from './decision.ts';
import type { Side } from './position.ts';
import type { Signal } from './signal.ts';

export interface RecordedSignal extends Signal {
  /** When the signal's candle closed, and at what price. */
  time: number;
  price: number;
  /** The side that this signal closes if it is held. */
  closes: Side | null;
  /** True if the analyst was flat and confident enough, and still did not open on its direction. */
  declined?: boolean;
  /** True if every news source was down, which blocks entries. */
  newsDown?: boolean;
  /** True if a supported rule forbade an entry in this direction. */
  avoided?: boolean;
}

/** The facts that a decision's input adds to its signal. */
export interface SignalContext {
  time: number;
  price: number;
  held: Side | null;
  minConfidence: number;
  newsDown: boolean;
  avoided?: boolean;
}

export function recordSignal(signal: Omit<Signal, 'reason'>, context: SignalContext): RecordedSignal {
  const { action, direction, confidence, technical_view, news_view } = signal;
  const { time, price, held, minConfidence, newsDown, avoided = false } = context;
  // An analyst that leans against a side would have closed it, unless it held that side and chose to stay.
  const opposed = direction === 'none' ? null : direction === 'long' ? 'short' : 'long';
  const closes = action === 'close' && held ? held : opposed === held ? null : opposed;
  const declined = !held && confidence >= minConfidence && action !== opening(direction);
  return {
    time,
    price,
    action,
    direction,
    confidence,
    technical_view,
    news_view,
    reason: '',
    closes,
    declined,
    newsDown,
    avoided,
  };
}

/** Returns the record of a decision's signal, or null if the analyst gave none. */
export function recordedSignalOf({ time, answered, signal, input }: Decision): RecordedSignal | null {
  if (!answered || !input) return null;
  return recordSignal(signal, {
    time,
    price: input.snapshot.price,
    held: input.position?.side ?? null,
    minConfidence: input.playbook.params.min_confidence,
    newsDown: input.news.status === 'down',
    avoided: input.avoidedBy !== undefined,
  });
}

const opening = (direction: Signal['direction']): Signal['action'] =>
  direction === 'long' ? 'open_long' : direction === 'short' ? 'open_short' : 'hold';

/** When flat, a recorded signal opens on its direction. A recorded close applies only to the side it was meant for. */
export function signalFor(recorded: RecordedSignal, held: Side | null): Signal {
  const { direction, confidence, technical_view, news_view, reason } = recorded;
  let action: Signal['action'] = 'hold';
  if (!held) action = recorded.declined ? 'hold' : opening(direction);
  else if (recorded.closes === held) action = 'close';
  else if (recorded.action !== 'close') action = recorded.action;
  return { action, direction, confidence, technical_view, news_view, reason };
}
