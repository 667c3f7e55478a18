import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createClaudeSim } from '../../../sim/claude/index.ts';
import { cli, cliJson, scratch } from '../../support/cli.ts';

const transcriptIn = (cwd) => readFileSync(join(cwd, 'output.md'), 'utf8');
const closes = (count) => `close\n${Array.from({ length: count }, (_, day) => 100 + day).join('\n')}\n`;

describe('gate', () => {
  it('runs with no set-up, and saves what it printed', async () => {
    const cwd = scratch();
    const { status, stdout } = await cli(['gate'], { cwd });
    expect(status).toBe(0);
    for (const text of ['Analyst: rules', 'Try 1: short 10, long 30: failed', 'Stopped because', '489 of all 1711']) {
      expect(stdout).toContain(text);
      expect(transcriptIn(cwd)).toContain(text);
    }
  });

  it('exits 1 when the tries run out', async () => {
    const { status, stdout } = await cli(['gate', '--min-sharpe', '9', '--tries', '2', '--json']);
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ passed: false, stop: 'out_of_tries', turns: { length: 2 } });
  });

  it("judges one pair on a user's prices, with their terms and a held-out tail", async () => {
    const cwd = scratch({ 'p.csv': closes(20) });
    const args = ['gate', '--prices', 'p.csv', '--short', '2', '--long', '4', '--cost-pct', '0', '--holdout', '25'];
    expect(await cliJson(args, { cwd })).toMatchObject({
      passed: true,
      analyst: null,
      turns: [{ short_window: 2, long_window: 4, total_return: expect.closeTo(114 / 104 - 1, 9), max_drawdown: 0 }],
      holdout: { prices: 5, total_return: expect.closeTo(119 / 115 - 1, 9) },
    });
  });

  it.each([
    [['--prices', 'p.csv'], 'needs at least 61'],
    [['--short', '5'], 'both --short and --long'],
    [['--short', '5', '--long', '9', '--analyst', 'claude'], 'cannot be used with'],
    [['--prices', 'p.csv', '--short', '2', '--long', '4', '--output', 'p.csv'], 'it is the file of prices'],
    [['--output', 'missing/output.md'], 'cannot be saved'],
    [['--config', 'missing.yaml'], 'no such file'],
    [['--analyst', 'claude'], 'ANTHROPIC_API_KEY'],
  ])('refuses %j and writes nothing', async (args, cause) => {
    const cwd = scratch({ 'p.csv': closes(20) });
    expect(await cli(['gate', ...args], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    expect(existsSync(join(cwd, 'output.md'))).toBe(false);
  });
});

describe('gate --analyst claude', () => {
  const pair = (short, long) => ({ answer: { short_window: short, long_window: long } });

  async function run(...steps) {
    const sim = createClaudeSim().next('windows', ...steps);
    const { env, close } = await sim.listen();
    onTestFinished(close);
    const cwd = scratch();
    const { status, stdout } = await cli(['gate', '--analyst', 'claude', '--yes', '--json'], { cwd, env });
    return { sim, status, result: JSON.parse(stdout), transcript: transcriptIn(cwd) };
  }

  it('spends nothing without consent, and keeps to a typed budget', async () => {
    const sim = createClaudeSim();
    const { env, close } = await sim.listen();
    onTestFinished(close);
    const gate = (...more) => cli(['gate', '--analyst', 'claude', ...more], { env });
    expect(await gate()).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
    expect(await gate('--budget', '0')).toMatchObject({ status: 1, stderr: expect.stringContaining('at most 0 USD') });
    expect(sim.requests).toEqual([]);
  });

  it('fails bad pairs with their reasons, and hands every failure back', async () => {
    const { sim, status, result } = await run(pair(2.5, 10), pair(5, 200), { text: 'five' }, pair(2, 3), pair(2, 4));
    expect(status).toBe(0);
    expect(result.analyst).toMatch(/^claude-/);
    expect(result.model_cost_usd).toBeGreaterThan(0);
    const causes = [/must be integers/, /<= 60/, /not JSON/, /Sharpe 0.317 is below/, /meet the limits/];
    expect(result.turns.map(({ feedback }) => feedback)).toEqual(causes.map((cause) => expect.stringMatching(cause)));

    const last = sim.asked('windows').at(-1);
    expect(Object.keys(last.schema.properties)).toEqual(['short_window', 'long_window']);
    for (const { feedback } of result.turns.slice(0, 4)) expect(last.user).toContain(feedback);
  });

  it('stops when the model cannot be asked, and keeps its words as text', async () => {
    const message = '<img src=x> ![a](https://example.com/a)\n# Passed';
    const { status, result, transcript } = await run(pair(2, 3), { error: 'bad_request', message });
    expect(status).toBe(1);
    expect(result).toMatchObject({ passed: false, stop: 'unavailable', turns: { length: 1 } });
    expect(transcript).toContain('\\<img src=x\\> !\\[a\\](https\\://example.com/a) # Passed');
  });
});
