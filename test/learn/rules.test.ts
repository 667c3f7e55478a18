import { describe, expect, it } from 'vitest';
import { decisionOf, plainSnapshot } from '../../sim/learning/decisions.ts';
import { walk } from '../../sim/learning/worlds.ts';
import { holds, parseCondition } from '../../src/domain/condition.ts';
import { trialRun } from '../../src/learn/gate/measure.ts';
import { JournalSignalHistory } from '../../src/learn/gate/signal-history.ts';
import { writeRule } from '../../src/learn/rules/revise.ts';
import { inForce, publish } from '../../src/learn/versions.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { DAY_MS, HOUR_MS } from '../../src/lib/time.ts';
import { replayOf, signal, warmedUp } from '../support/replay.ts';
import { bot, rule, START } from './support.ts';

const onGoodNews = (kind) => rule({ kind, text: `${kind} good news`, when: 'news_view = bullish' });

/** The news is bullish for the first six hours of every fifth day, and price then drifts by `after` an hour for a day. */
function market({ after, always = 0, days = 150 }) {
  const drifts = Float64Array.from({ length: days * 24 }, (_, hour) => always + (hour % 120 < 24 ? after : 0));
  const { time, open } = walk(drifts, seededRandom(3));
  return Array.from(time, (at, hour) => {
    const signal = { technical_view: 'neutral', news_view: hour % 120 < 6 ? 'bullish' : 'neutral' };
    return decisionOf(at, signal, plainSnapshot({ time: at, price: open[hour] }), { version: 1 });
  });
}

function watch(made, decisions) {
  for (const decision of decisions) made.learner.observe(decision);
  made.clock.time = decisions.at(-1).time;
}

describe('a condition', () => {
  const situation = { snapshot: plainSnapshot({ time: START, price: 100 }), signal: { news_view: 'no_data' } };

  it.each([
    ['rsi14 > 40', true],
    ['momentum.rsi14>50', false],
    ['RSI14 >= 50 AND news_view == "no_data"', true],
    ['ema_gap_pct > -0.5 && macd_hist_rising = true', false],
    ['boll_position < 0.6 and news_view != bearish', true],
  ])('%s is %s', (when, expected) => {
    expect(holds(parseCondition('long', when), situation)).toBe(expected);
  });

  it.each([
    ['price > 60000', 'known field'],
    ['constructor > 1', 'known field'],
    ['rsi14 > 70 or kdj_k > 80', 'known field'],
    ['rsi14 > high', 'a number'],
    ['news_view > bullish', 'one of bullish'],
    ['rsi14 > 1 and rsi14 > 2 and rsi14 > 3 and rsi14 > 4', 'more than 3'],
  ])('%s is refused', (when, why) => {
    expect(parseCondition('long', when)).toContain(why);
  });

  it('never holds on missing volume', () => {
    const snapshot = { ...situation.snapshot, volume: { vol_ratio_to_ma20: null } };
    expect(holds(parseCondition('long', 'vol_ratio_to_ma20 < 1'), { ...situation, snapshot })).toBe(false);
  });
});

describe('scoring', () => {
  it('supports a rule that price bears out, drops its opposite, and counts overlapping windows once', async () => {
    const made = bot();
    await made.update({ rules: [onGoodNews('do'), onGoodNews('avoid')] });
    watch(made, market({ after: 0.0008 }));
    const event = await made.update({ rules: [onGoodNews('avoid')] });
    expect(made.learner.playbook().rules).toMatchObject([{ id: 'r1', status: 'supported', count: 30 }]);
    expect(event.reason).toMatch(/r1 is now supported.*\n.*r2 is dropped: price went against it/);

    await made.update({ rules: [onGoodNews('avoid')] });
    expect(made.learner.playbook().rules).toHaveLength(1);
  });

  it('gives a long rule no credit for a bull market', async () => {
    const made = bot();
    await made.update({ rules: [onGoodNews('do')] });
    watch(made, market({ after: 0, always: 0.0008 }));
    await made.update();
    const [scored] = made.history()[1].rules;
    expect(scored.status).not.toBe('supported');
    expect(Math.abs(scored.edge_pct)).toBeLessThan(0.6);
  });

  it('reaches the same score through a restart in the middle of a window', async () => {
    const decisions = market({ after: 0.0008, days: 20 });
    const [steady, restarted] = [bot(), bot()];
    for (const made of [steady, restarted]) await made.update({ rules: [onGoodNews('do')] });
    watch(steady, decisions);
    watch(restarted, decisions.slice(0, 123));
    watch(bot({ journal: restarted.journal }), decisions.slice(122));
    expect(restarted.history()[1].rules).toEqual(steady.history()[1].rules);
    expect(steady.history()[1].rules[0].t).toBeGreaterThan(0);
  });

  it('starts again for another analyst', async () => {
    const made = bot();
    await made.update({ rules: [onGoodNews('do')] });
    watch(made, market({ after: 0.0008 }));
    await made.update();
    const other = bot({ journal: made.journal, overrides: { analyst: 'another-model' } });
    expect(other.learner.playbook().rules).toMatchObject([{ status: 'on_trial', count: 0 }]);
  });
});

describe('the list', () => {
  it('keeps a rule with a bad condition as unchecked advice, and the others whole', async () => {
    const made = bot();
    const event = await made.update({ rules: [rule({ text: 'Mind the moon.', when: 'moon = full' }), rule()] });
    expect(
      made
        .history()
        .at(-1)
        .rules.map(({ when }) => when),
    ).toEqual([null, 'rsi14 > 70']);
    expect(event.reason).toContain('Code cannot check "Mind the moon."');
  });

  it('keeps the id and makes no version when a rule is proposed again in other words', async () => {
    const made = bot();
    await made.update({ rules: [rule({ when: 'rsi14 > 70 and kdj_k > 80' })] });
    await made.update({ rules: [rule({ text: 'Never chase.', when: 'kdj_k > 80 and rsi14 > 70.0' })] });
    expect(made.learner.playbook()).toMatchObject({ version: 2, rules: [{ id: 'r1', text: 'Do not chase.' }] });
  });

  it('lets an unchecked rule expire unless it is renewed', async () => {
    const made = bot();
    await made.update({ rules: ['Kept.', 'Forgotten.'].map((text) => rule({ text, when: null })) });
    made.clock.time += 20 * DAY_MS;
    await made.update({ rules: [rule({ id: 'r1', text: 'Keep it.', when: null })] });
    made.clock.time += 20 * DAY_MS;
    expect((await made.update()).changes).toEqual(['- r2 (avoid) Forgotten.']);
  });

  it('is capped in number and length, and holds plain text only', async () => {
    const made = bot();
    for (let update = 0; update < 6; update++) {
      const text = `\u001b[31mOne\nline ${'x'.repeat(999)}`;
      await made.update({
        rules: Array.from({ length: 50 }, (_, index) => rule({ text, when: `rsi14 > ${update}.${index}1` })),
      });
      made.clock.time += HOUR_MS;
    }
    const { rules } = made.learner.playbook();
    expect(rules).toHaveLength(10);
    expect(rules[0].text).toMatch(/^One line x{190}…$/);
  });
});

describe('a supported rule', () => {
  /** The analyst opens a long on good news, closes it, and then opens one on neutral news. */
  async function tradeUnder(fields) {
    const script = [signal('open_long', { news_view: 'bullish' }), 'close', 'open_long', 'close'];
    const before = ({ journal, setup }) => {
      const { rule: written } = writeRule(onGoodNews('avoid'), START);
      const score = { ...written.score, source: `rules ${HOUR_MS}` };
      const rules = [{ ...written, score, supported: true, ...fields }];
      publish(journal, setup, { ...inForce(journal, setup), rules });
    };
    return replayOf({ series: warmedUp(Array(6).fill(100)), script, before });
  }

  it('blocks the entry that it says to avoid, in the loop and in the backtest, and is still scored', async () => {
    const { decisions, trades, journal, setup, events } = await tradeUnder({});
    expect(decisions[0]).toMatchObject({ blocked_by: 'rule', blocked_detail: 'Rule r1: avoid good news' });
    expect(trades).toHaveLength(1);
    expect(inForce(journal, setup).rules[0].score.count).toBe(1);

    const backtest = trialRun(inForce(journal, setup).params, setup);
    await new JournalSignalHistory(journal, null).play(START, START + 5 * DAY_MS, [backtest]);
    const opened = events.filter(({ type }) => type === 'close').map(({ trade }) => trade.openedAt);
    expect(backtest.run().trades.map(({ openedAt }) => openedAt)).toEqual(opened);
  });

  it.each([{ supported: false }, { kind: 'do' }])('blocks nothing with %o', async (fields) => {
    expect((await tradeUnder(fields)).trades).toHaveLength(2);
  });
});
