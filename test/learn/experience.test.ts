import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { decisionOf, plainSnapshot } from '../../sim/learning/decisions.ts';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { copyDatabase } from '../../src/journal/database.ts';
import { RuleStore } from '../../src/journal/rules.ts';
import { currentScorecard, edgeReport } from '../../src/learn/edge/report.ts';
import { importJournal } from '../../src/learn/experience.ts';
import { relevantLessons } from '../../src/learn/lessons.ts';
import { writeRule } from '../../src/learn/rules/revise.ts';
import { inForce, publish } from '../../src/learn/versions.ts';
import { DAY_MS } from '../../src/lib/time.ts';
import { cli, scratch } from '../support/cli.ts';
import { replayOf, signal } from '../support/replay.ts';
import { bot, rule, START, worldWhere } from './support.ts';

const NOW = START + 51 * DAY_MS;
const NO_MINIMUM = { start: 10, min: 0, max: 15 };

/** Fifty days of the rules analyst, and a supported rule at a larger size on top. */
async function paperBot() {
  const { journal, setup } = await replayOf(syntheticMarket({ seed: 1, days: 50 }));
  const { rule: written } = writeRule(rule(), START);
  const score = { ...written.score, source: `rules ${setup.timeframeMs}`, count: 20 };
  const current = inForce(journal, setup);
  const params = { ...current.params, base_pos_pct: 15 };
  publish(journal, setup, { ...current, params, rules: [{ ...written, reviews: [1], supported: true, score }] });
  return { journal, setup };
}
const paper = await paperBot();

describe('importing a journal', () => {
  it('brings scores, lessons and signals to a running live bot, and no trade', async () => {
    const live = bot({ now: NOW, overrides: { mode: 'live' } });
    const { message } = importJournal(paper, live, NOW);
    live.learner.refresh();
    expect(message).toMatch(/days of signals from rules/);
    expect(live.learner.playbook().rules).toMatchObject([{ status: 'supported', count: 20, blocks: { side: 'long' } }]);
    expect(inForce(live.journal, live.setup).params.base_pos_pct).toBe(10);
    expect(edgeReport(live.journal, live.setup)).toEqual(edgeReport(paper.journal, paper.setup));
    expect([live.journal.trades.totals().closed, live.journal.decisions.count()]).toEqual([0, 0]);

    const { input } = decisionOf(
      NOW,
      signal('hold'),
      plainSnapshot({ time: NOW, price: 100 }),
      live.learner.playbook(),
    );
    const lessons = relevantLessons(paper.journal, input, 1000);
    expect(lessons).not.toEqual([]);
    expect(relevantLessons(live.journal, input, 1000)).toEqual(lessons);

    await live.update();
    expect(live.briefings[0]).toMatchObject({ held: null, trades: [] });
  });

  it("does not let an older edge raise the size that this bot's own later days have lowered", async () => {
    const older = bot();
    older.live(worldWhere({ low: 0, days: 50, drift: 0.002 }));
    const live = bot({ now: older.clock.time, config: { playbook: { params: { base_pos_pct: NO_MINIMUM } } } });
    live.live(worldWhere({ low: 101, days: 120, drift: 0.002 }));
    const running = bot({ journal: live.journal, now: live.clock.time, overrides: live.setup });
    await running.update();
    expect(edgeReport(older.journal, older.setup).verdict).toMatch(/likely|strong/);
    expect(running.params().base_pos_pct).toBe(0);

    importJournal(older, running, running.clock.time);
    running.learner.refresh();
    expect(edgeReport(running.journal, running.setup)).toMatchObject({ verdict: 'none', size_ceiling_pct: 0 });
    expect(running.params().base_pos_pct).toBe(0);
  });

  it('keeps the earlier signals of a bot that has not scored them yet, as after an upgrade', () => {
    const [live, later] = [bot(), bot({ now: START + 10 * DAY_MS })];
    live.live(worldWhere({ low: 101, days: 30 }));
    later.live(worldWhere({ low: 0, days: 5 }));
    importJournal(later, live, NOW);
    expect(currentScorecard(live.journal, live.setup).from).toBe(START);
  });

  it('counts nothing twice when it is repeated', () => {
    const live = bot({ now: NOW });
    const stored = () => {
      importJournal(paper, live, NOW);
      const rows = live.journal.db.prepare('SELECT count(*) FROM shadow_signals').pluck().get();
      return [rows, live.journal.store(RuleStore).all(), live.journal.state.get('imported_lessons')];
    };
    expect(stored()).toEqual(stored());
  });

  it.each([
    [{ symbol: 'ETH/USDT:USDT' }, 'it traded ETH/USDT:USDT'],
    [{ mode: 'demo' }, 'made up'],
    [{ timeframeMs: 60_000 }, 'on 1m candles'],
  ])('takes only the playbook from %o', (difference, cause) => {
    const live = bot({ now: NOW });
    expect(importJournal({ ...paper, setup: { ...paper.setup, ...difference } }, live, NOW).message).toContain(cause);
    expect(inForce(live.journal, live.setup).rules).toMatchObject([{ supported: false, score: { count: 0 } }]);
    expect(edgeReport(live.journal, live.setup).days).toBe(0);
  });

  it("works from the command line, and refuses what is not another bot's journal", async () => {
    const cwd = scratch();
    writeFileSync(join(cwd, 'looptrader.yaml'), 'analyst: { kind: rules }\n');
    writeFileSync(join(cwd, 'text.db'), 'This is not a database, though its name says so.');
    copyDatabase(paper.journal.db, join(cwd, 'paper.db'));
    const run = (...args) => cli(['--config', 'looptrader.yaml', 'playbook', 'import', ...args], { cwd });

    expect((await run('text.db')).stderr).toContain('text.db cannot be opened');
    expect(existsSync(join(cwd, 'data'))).toBe(false);
    expect((await run('paper.db', '--db', 'paper.db')).stderr).toContain("this bot's own journal");
    expect((await run('paper.db')).stdout).toMatch(/the scores of 1 rule .*95% interval/);
  });
});
