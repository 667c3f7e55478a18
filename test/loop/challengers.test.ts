import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/load.ts';
import { nextEstimate, priorEstimate } from '../../src/domain/edge.ts';
import { emptyScore } from '../../src/domain/rule.ts';
import { CallStore } from '../../src/journal/calls.ts';
import { ScorecardStore } from '../../src/journal/scorecards.ts';
import { edgeReport } from '../../src/learn/edge/report.ts';
import { promote, undoPromotion } from '../../src/learn/roster.ts';
import { approve } from '../../src/learn/steer.ts';
import { inForce, publish } from '../../src/learn/versions.ts';
import { DAY_MS, floorTo, HOUR_MS } from '../../src/lib/time.ts';
import { analystsOf } from '../../src/report/views/analysts.ts';
import { paperDaemon } from '../support/daemon.ts';
import { signal } from '../support/replay.ts';

/** This lies after the training cutoff of both models. */
const START = Date.UTC(2026, 11, 1, 12, 0, 2);
const [SONNET, OPUS] = ['claude-sonnet-5-6', 'claude-opus-5-6'];
const opus = { name: 'opus', model: OPUS };
const say = (action, more = {}) => ({ answer: signal(action, more) });

/** A daemon on a flat price, whose models answer as `answers` says. Each holds until told otherwise. */
async function contest(config) {
  const rig = await paperDaemon({ startAt: START, config });
  const answers = {};
  rig.claude.always('decide', ({ body }) => answers[body.model]?.() ?? say('hold'));
  const candle = async () => {
    await rig.turn();
    await rig.wired().daemon.loop.parts.challengers.settled();
    rig.venue.setPrice(rig.wired().daemon.loop.store.account.price);
    rig.clock.advance(HOUR_MS);
  };
  return {
    ...rig,
    answers,
    candle,
    act: (command, ...args) => command(rig.wired().journal, rig.wired().setup, ...args),
    prompts: (model) => rig.claude.asked('decide').filter(({ body }) => body.model === model),
    events: (event) => rig.logs.filter((line) => line.event === event),
    async restartWith(edited) {
      const { analyst, challengers } = parseConfig(edited);
      Object.assign(rig.config, { analyst, challengers });
      await rig.restart();
    },
  };
}

/** Stores 90 days of strong evidence. */
function giveEdge({ wired, clock }, analyst) {
  let estimate = priorEstimate();
  for (let day = 0; day < 90; day++)
    estimate = nextEstimate(estimate, { gross: day % 2 ? 0.015 : -0.005, tradingCost: 0, modelCost: 0, trades: 1 });
  const until = floorTo(clock.now(), DAY_MS);
  const scorecard = {
    from: until - 90 * DAY_MS,
    until,
    remembered: false,
    estimate,
    level: 'max',
    returnPct: 9,
    modelCostUsd: 0,
  };
  wired().journal.store(ScorecardStore).save({ analyst, timeframeMs: HOUR_MS }, scorecard, []);
}

describe('a challenger', () => {
  it('that hangs changes nothing for the analyst in charge', async () => {
    const run = async (challengers) => {
      const rig = await contest({ challengers });
      const script = ['open_long', 'hold', 'close', 'open_short'];
      rig.answers[SONNET] = () => say(script.shift());
      rig.answers[OPUS] = () => new Promise(() => {});
      for (let candles = 0; candles < 4; candles++) {
        await rig.turn();
        rig.clock.advance(HOUR_MS);
      }
      const { position, equity, troubles } = rig.status();
      const seen = { position, equity, troubles, trades: rig.trades(), prompts: rig.prompts(SONNET) };
      const spent = rig.wired().journal.store(CallStore).spentUsd(null, 0, Number.MAX_SAFE_INTEGER);
      const decisions = rig.decisions().map(({ call_id, ...decision }) => decision);
      return { rig, outcome: { ...seen, spent, decisions, alerts: rig.events('trouble') } };
    };
    const [alone, challenged] = [await run([]), await run([opus])];
    expect(challenged.rig.prompts(OPUS)).toHaveLength(1);
    expect(alone.outcome.trades).toHaveLength(1);
    expect(challenged.outcome).toEqual(alone.outcome);
  });

  it('has its own paper position, which outlives a restart, and sends no order', async () => {
    const rig = await contest({ challengers: [opus] });
    rig.answers[OPUS] = () => say('open_short', { reason: 'The range broke.' });
    await rig.candle();
    rig.answers[OPUS] = undefined;
    await rig.candle();
    await rig.restart();
    await rig.candle();
    const [first, ...later] = rig.prompts(OPUS).map(({ user }) => user);
    expect(first).toContain('Flat.');
    expect(later).toEqual(Array(2).fill(expect.stringMatching(/Short from .*Thesis: "The range broke\."/s)));
    expect(rig.prompts(SONNET).at(-1).user).not.toMatch(/Short from|The range broke/);
    expect(rig.status().position).toBeNull();
    expect(rig.events('fill')).toEqual([]);
  });

  it('spends only its own budget, raises no alert, and can do without the playbook', async () => {
    const poor = { ...opus, max_daily_cost_usd: 0 };
    const failing = { name: 'failing', model: 'claude-haiku-5-5' };
    const bare = { name: 'bare', model: 'claude-sonnet-5-5', playbook: false };
    const rig = await contest({ challengers: [poor, failing, bare] });
    rig.answers[failing.model] = () => ({ error: 'wrong_key' });
    const rule = {
      id: '',
      kind: 'do',
      text: 'Mind the gap.',
      condition: null,
      score: emptyScore(''),
      supported: false,
    };
    const written = { ...rule, reviews: [], createdAt: START, renewedAt: START };
    rig.act((journal, setup) => publish(journal, setup, { ...inForce(journal, setup), rules: [written] }));
    for (let candles = 0; candles < 4; candles++) await rig.candle();

    expect(rig.decisions().map(({ blocked_by }) => blocked_by)).toEqual(Array(4).fill(null));
    expect(rig.events('trouble')).toEqual([]);
    expect(rig.events('challenger').map(({ msg }) => msg)).toEqual([
      expect.stringMatching(/opus.*its max_daily_cost_usd/),
      expect.stringMatching(/failing.*key was refused/),
    ]);
    expect(rig.prompts(SONNET).at(-1).user).toContain(rule.text);
    expect(rig.prompts(bare.model).at(-1).user).not.toContain(rule.text);
  });

  it('is scored by a run that learns before it answers, as a single run does', async () => {
    const rig = await contest({ challengers: [opus] });
    await rig.candle();
    rig.answers[OPUS] = () => new Promise(() => {});
    rig.clock.advance(DAY_MS);
    await rig.turn();
    await rig.restart();
    await rig.wired().daemon.learn();
    const scorecard = rig.wired().journal.store(ScorecardStore).get({ analyst: OPUS, timeframeMs: HOUR_MS });
    expect(scorecard).toMatchObject({ until: floorTo(START, DAY_MS) + DAY_MS, estimate: { days: 1 } });
  });

  it('without its key keeps the daemon from starting', async () => {
    await expect(contest({ challengers: [{ name: 'gpt', kind: 'openai' }] })).rejects.toThrow(
      /challenger gpt: OPENAI_API_KEY is not set/,
    );
  });
});

describe('a promotion', () => {
  it('waits until the bot is flat, brings its evidence and outlives a restart', async () => {
    const rig = await contest({ challengers: [opus] });
    rig.answers[SONNET] = () => say('open_long');
    await rig.candle();
    giveEdge(rig, OPUS);
    rig.answers[SONNET] = () => say('close');
    await rig.candle();
    expect(rig.act(analystsOf)[1]).toMatchObject({ name: 'opus', in_charge: false, promotion: 'when_flat' });

    rig.answers[SONNET] = undefined;
    await rig.candle();
    await rig.restart();
    await rig.candle();
    expect(rig.decisions().map(({ analyst }) => analyst)).toEqual([SONNET, SONNET, OPUS, OPUS]);
    expect(rig.prompts(SONNET)).toHaveLength(4);
    expect(rig.events('promotion')).toHaveLength(1);
    expect(rig.status().analyst).toBe(OPUS);
    expect(rig.act(edgeReport)).toMatchObject({ days: 90, verdict: 'strong', size_ceiling_pct: 15 });

    rig.act(undoPromotion);
    await rig.candle();
    await rig.candle();
    expect(rig.act(analystsOf).map(({ name, promotion }) => [name, promotion])).toEqual([
      [SONNET, null],
      ['opus', 'awaiting_approval'],
      ['rules', null],
    ]);
  });

  it('needs approval where a riskier change does, and is never given to the unlisted baseline', async () => {
    const rig = await contest({ challengers: [opus], playbook: { approval: 'riskier' } });
    giveEdge(rig, 'rules');
    await rig.candle();
    expect(() => rig.act(promote, 'rules')).toThrow(/only the baseline/);
    expect(() => rig.act(approve, START)).toThrow(/No proposal/);

    giveEdge(rig, OPUS);
    await rig.candle();
    await rig.candle();
    expect(rig.events('promotion').map(({ msg }) => msg)).toEqual([expect.stringMatching(/opus.*approve/)]);
    expect(rig.status().analyst).toBe(SONNET);
    expect(rig.act(approve, START)).toMatchObject({ analyst: 'opus' });
    await rig.candle();
    expect(rig.status().analyst).toBe(OPUS);
  });

  it.each([
    ['the challenger is renamed', { challengers: [{ ...opus, name: 'big', timeout: '1m' }] }, OPUS, 0],
    ['the challenger becomes `analyst`', { analyst: { model: OPUS } }, OPUS, 0],
    ['the challenger is edited', { challengers: [{ ...opus, instructions: 'Be bold.' }] }, SONNET, 1],
    ['the challenger is removed', {}, SONNET, 1],
    ['`analyst` is edited', { analyst: { model: 'claude-haiku-5-5' }, challengers: [opus] }, 'claude-haiku-5-5', 1],
  ])('after %s', async (_edit, edited, inCharge, endings) => {
    const rig = await contest({ challengers: [opus] });
    rig.act(promote, 'Opus');
    await rig.candle();
    await rig.restartWith(edited);
    await rig.candle();
    expect(rig.decisions().map(({ analyst }) => analyst)).toEqual([OPUS, inCharge]);
    expect(rig.events('promotion')).toHaveLength(1 + endings);
    if (endings === 0) return;
    await rig.restartWith({ challengers: [opus] });
    expect(rig.status().analyst).toBe(SONNET);
  });
});
