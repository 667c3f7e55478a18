import type { Broker } from '../execute/broker.ts';
import type { Journal } from '../journal/journal.ts';
import type { Emit, Troubles } from './events.ts';
import type { Analyst, Clock, Learner, Market, News } from './ports.ts';
import type { Setup } from './setup.ts';

/** Everything that is plugged into the loop. */
export interface Parts {
  setup: Setup;
  journal: Journal;
  clock: Clock;
  market: Market;
  news: News;
  analyst: Analyst;
  learner: Learner;
  broker: Broker;
  emit: Emit;
  troubles: Troubles;
  /** Journal only what summaries and reviews need: trades, the decisions that entered them, and one equity point a day. */
  lean?: boolean;
}
