import { decisionOf, plainSnapshot } from '../../sim/learning/decisions.ts';
import { makeWorld, START } from '../../sim/learning/worlds.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { candleAt } from '../../src/domain/candles.ts';
import { Journal } from '../../src/journal/journal.ts';
import { playbookHistory } from '../../src/learn/history.ts';
import { createLearner } from '../../src/learn/learner.ts';
import { DAY_MS } from '../../src/lib/time.ts';

export { START };

export const setupWith = (config = {}, overrides = {}) =>
  setupOf(parseConfig({ analyst: { kind: 'rules' }, ...config }), overrides);

export const rule = (fields = {}) => ({
  id: null,
  kind: 'avoid',
  text: 'Do not chase.',
  side: 'long',
  when: 'rsi14 > 70',
  reviews: [],
  ...fields,
});

const OPPOSITE = {
  long: { action: 'open_short', direction: 'short', technical_view: 'bearish' },
  short: { action: 'open_long', direction: 'long', technical_view: 'bullish' },
};

/** Signals from `low` up to `high` confidence call the trend right, and the rest call it wrong. */
export function worldWhere({ low, high = 101, drift = 0.001, days = 120, seed = 1 }) {
  const nature = { drift, trendHours: 48, insight: () => 1 };
  const { series, signals } = makeWorld([nature, nature], days, seed);
  const right = ({ confidence }) => confidence >= low && confidence < high;
  return {
    series,
    signals: signals.map((recorded) => (right(recorded) ? recorded : { ...recorded, ...OPPOSITE[recorded.direction] })),
  };
}

/** A daemon's learner, with a proposer that says what the test tells it to. */
export function bot({ config = {}, overrides = {}, journal = new Journal(), now = START } = {}) {
  const setup = setupWith(config, overrides);
  const clock = new ReplayClock();
  clock.time = now;
  const events = [];
  const briefings = [];
  let script = [{}];

  const proposer = {
    name: 'scripted',
    async propose(briefing) {
      briefings.push(briefing);
      const next = script[Math.min(briefing.failures.length, script.length - 1)];
      const { failure, rules = [], ...params } = typeof next === 'function' ? next(briefing) : next;
      if (failure) return { ok: false, failure, detail: 'it said nothing of use', costUsd: 0, callId: null };
      return { ok: true, value: { rules, params: { ...briefing.params, ...params } }, costUsd: 0.01, callId: null };
    },
  };
  const learner = createLearner({ setup, journal, clock, proposer, emit: (event) => events.push(event) });

  return {
    setup,
    journal,
    clock,
    events,
    briefings,
    learner,
    params: () => learner.playbook().params,
    history: () => playbookHistory(journal, setup),
    /** One answer for each try; the last is repeated. */
    async update(...answers) {
      script = answers.length > 0 ? answers : [{}];
      briefings.length = 0;
      await learner.update();
      return events.at(-1);
    },
    /** Journals a world's candles and signals as if they began now, and moves the clock to their end. */
    live({ series, signals }, analyst = setup.analyst) {
      const shift = clock.time - START;
      journal.transaction(() => {
        series.time.forEach((time, index) => {
          journal.candles.add(series.stepMs, { ...candleAt(series, index), time: time + shift });
        });
        for (const recorded of signals) {
          const decision = decisionOf(recorded.time + shift, recorded, plainSnapshot(recorded), learner.playbook());
          journal.decisions.add({ ...decision, analyst }, setup.timeframeMs);
        }
      });
      clock.time += (series.time.length / 24) * DAY_MS;
    },
  };
}

/** A bot for which a higher confidence floor is plainly better, and a lower one plainly worse. */
export function botThatShouldRaiseItsFloor(options = {}) {
  const made = bot(options);
  made.live(worldWhere({ low: 73 }));
  return made;
}

/** A bot that has not traded at all, and would profit from a lower floor. */
export function botThatIsTooStrict({ playbook = {}, ...config } = {}, overrides = {}) {
  const params = { min_confidence: { start: 95, min: 55, max: 95 } };
  const made = bot({ config: { ...config, playbook: { params, ...playbook } }, overrides });
  made.live(worldWhere({ low: 0 }));
  return made;
}
