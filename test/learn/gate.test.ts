import { describe, expect, it } from 'vitest';
import { JournalSignalHistory } from '../../src/learn/gate/signal-history.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { bot, botThatIsTooStrict, botThatShouldRaiseItsFloor, rule, START, worldWhere } from './support.ts';

describe('the gate', () => {
  it('adopts a change that is ahead on the held-out days, and keeps the evidence', async () => {
    const made = botThatShouldRaiseItsFloor();
    const event = await made.update({ min_confidence: 99 });
    expect(event).toMatchObject({ outcome: 'adopted', version: 2, changes: ['min_confidence 65 → 72.5'] });
    expect(made.params().min_confidence).toBe(72.5);

    const { tries, shown, held_out, overall } = made.history().at(-1).evidence;
    expect(tries[0].feedback).toContain('min_confidence 99 was clamped to 72.5');
    expect(held_out.ahead_pct).toBeGreaterThan(0);
    expect(overall.days).toBe(shown.days + held_out.days);
  });

  it('shows the proposer every failure, and stops after five tries with the playbook as it was', async () => {
    const made = botThatShouldRaiseItsFloor();
    const event = await made.update({ failure: 'invalid' }, { hard_stop_pct: Number.NaN }, { min_confidence: 55 });
    expect(made.briefings.at(-1).failures.map(({ feedback }) => feedback)).toEqual([
      expect.stringContaining('it said nothing of use'),
      'hard_stop_pct is not a number.',
      expect.stringContaining('Behind on the shown days'),
      expect.stringContaining('Behind on the shown days'),
    ]);
    expect(made.events).toEqual([event]);
    expect(event).toMatchObject({ outcome: 'rejected', version: 1, reason: expect.stringContaining('5 tries') });
    expect(made.history().at(-1)).toMatchObject({ version: null, changes: ['min_confidence 65 → 57.5'] });
  });

  it('rejects a finalist that fits only the shown days, and allows no more tries', async () => {
    const made = bot();
    made.live(worldWhere({ low: 0, high: 73, days: 90 }));
    made.live(worldWhere({ low: 73, days: 90, seed: 2 }));
    const event = await made.update({ min_confidence: 72.5 });
    expect(event).toMatchObject({
      outcome: 'rejected',
      reason: expect.stringContaining('not ahead on the held-out days'),
    });
    expect(made.briefings).toHaveLength(1);
    expect(made.briefings[0].shown.days).toBeLessThanOrEqual(90);
  });

  it('lets a playbook that is too strict to trade recover', async () => {
    const made = botThatIsTooStrict();
    await made.update({ min_confidence: 85 });
    expect(made.params().min_confidence).toBe(85);
  });

  it('asks only once when the history is too short, and still puts rules on trial', async () => {
    const made = bot();
    made.live(worldWhere({ low: 73, days: 20 }));
    const event = await made.update({ min_confidence: 72, rules: [rule()] });
    expect(made.briefings).toHaveLength(1);
    expect(event).toMatchObject({ outcome: 'adopted', changes: ['+ r1 (avoid) Do not chase.'] });
    expect(event.reason).toMatch(/Only the rules change.\nThe parameters cannot change yet: the gate needs 30 days/);
    expect(made.params().min_confidence).toBe(65);
  });

  it('does not test parameters again on nearly the same evidence', async () => {
    const made = botThatShouldRaiseItsFloor();
    await made.update({ min_confidence: 55 });
    made.clock.time += DAY_MS;
    expect((await made.update({ min_confidence: 72.5 })).reason).toContain('less than 3 days ago');
  });

  it("does not use another analyst's signals, or another timeframe's", async () => {
    const made = bot();
    made.live(worldWhere({ low: 73 }), 'another-model');
    expect((await made.update({ min_confidence: 72.5 })).reason).toContain('and has 0');

    const { journal, clock } = botThatShouldRaiseItsFloor();
    const slower = bot({ journal, now: clock.time, config: { timeframe: '4h' } });
    expect((await slower.update({ min_confidence: 72.5 })).reason).toContain('and has 0');
  });

  it('evaluates a trailing stop that is narrower than the candles', async () => {
    const made = botThatShouldRaiseItsFloor({
      config: { playbook: { params: { trail_giveback_pct: { start: 0.4 } } } },
    });
    await made.update({ trail_giveback_pct: 1, trail_activate_pct: 3 });
    expect(made.history().at(-1).evidence.shown.differing_trades).toBeGreaterThan(10);
  });

  it('makes no version and sends nothing when nothing is proposed', async () => {
    const made = botThatShouldRaiseItsFloor();
    await made.update();
    expect(made.events).toEqual([]);
    expect(made.history().map(({ outcome }) => outcome)).toEqual(['adopted', 'unchanged']);
  });

  it('yields to the event loop for each day that it reads', async () => {
    const made = botThatShouldRaiseItsFloor();
    let turns = 0;
    let pending = setImmediate(function count() {
      turns++;
      pending = setImmediate(count);
    });
    await made.update({ min_confidence: 72.5 });
    clearImmediate(pending);
    expect(turns).toBeGreaterThan(2 * 118);
  });

  it("reads a day's finest candles, unless they have holes", () => {
    const { journal } = bot();
    const fill = (stepMs, hours) => {
      for (let time = START; time < START + hours * HOUR_MS; time += stepMs) {
        journal.candles.add(stepMs, { time, open: 1, high: 1, low: 1, close: 1, volume: 1 });
      }
    };
    fill(HOUR_MS, 48);
    fill(MINUTE_MS, 30);
    const signalHistory = new JournalSignalHistory(journal, null);
    expect([0, 1, 2].map((day) => signalHistory.day(START + day * DAY_MS)?.candles.stepMs)).toEqual([
      MINUTE_MS,
      HOUR_MS,
      undefined,
    ]);
  });
});

describe('an adopted change', () => {
  it('is scored on later days only, and stays while it helps', async () => {
    const made = botThatShouldRaiseItsFloor();
    await made.update({ min_confidence: 72.5 });
    made.live(worldWhere({ low: 73, days: 60, seed: 2 }));
    await made.update();
    const { forward } = made.history().find(({ version }) => version === 2);
    expect(forward.days).toBeLessThan(60);
    expect(forward.ahead_pct).toBeGreaterThan(0);
    expect(made.learner.playbook().version).toBe(2);
  });

  it('is rolled back once it is clearly behind, with no model call and its rules kept', async () => {
    const made = botThatShouldRaiseItsFloor();
    await made.update({ min_confidence: 72.5, rules: [rule()] });
    made.live(worldWhere({ low: 0, high: 73, days: 120, seed: 2 }));
    const event = await made.update();
    expect(event).toMatchObject({ outcome: 'rolled_back', version: 3, changes: ['min_confidence 72.5 → 65'] });
    expect(made.briefings).toEqual([]);
  });
});
