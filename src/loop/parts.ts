import type { Broker } from '../domain/broker.ts';
import type { Alerts, Emit } from '../domain/events.ts';
import type { Analyst, Clock, Learner, Market, News } from '../domain/ports.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';

/** Everything that is plugged into the loop. */
export interface LoopParts {
  setup: Setup;
  journal: Journal;
  clock: Clock;
  market: Market;
  news: News;
  analyst: Analyst;
  learner: Learner;
  broker: Broker;
  emit: Emit;
  troubles: Alerts;
  /** Journal only what summaries and reviews need: trades, the decisions that entered them, and one equity point a day. */
  lean?: boolean;
}
