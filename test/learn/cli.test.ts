import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Journal } from '../../src/journal/journal.ts';
import { cli, cliJson, scratch } from '../support/cli.ts';
import { botThatShouldRaiseItsFloor, rule, worldWhere } from './support.ts';

const PARAMS = { min_confidence: 70, base_pos_pct: 10, hard_stop_pct: 2, trail_activate_pct: 2, trail_giveback_pct: 1 };
const file = (fields = {}) => JSON.stringify({ params: PARAMS, rules: [], ...fields });

/** A journal with a rejection, an adoption, and two months after it. */
async function learned() {
  const db = join(scratch(), 'learned.db');
  const made = botThatShouldRaiseItsFloor({ journal: new Journal(db) });
  made.journal.claim(made.setup);
  await made.update({ min_confidence: 55 });
  made.live(worldWhere({ low: 73, days: 7, seed: 2 }));
  await made.update({ min_confidence: 72.5, rules: [rule()] });
  made.live(worldWhere({ low: 73, days: 60, seed: 3 }));
  await made.update();
  made.journal.close();
  return ['--db', db];
}

it('tells what changed, why, on what evidence and whether it has helped', async () => {
  const db = await learned();
  for (const command of ['log', 'diff']) {
    const { stdout } = await cli(['playbook', command, ...db]);
    expect(stdout).toMatch(/what +min_confidence 65 → 72.5\n +\+ r1 \(avoid\) Do not chase/);
    expect(stdout).toMatch(/passed the gate.\n +Held out \+[\d.]+% over \d+ days/);
    expect(stdout).toMatch(/since .* the version it replaced: [-+][\d.]+% over \d+ days/);
    expect(stdout).toContain('r1 is on trial, and says avoid long when rsi14 > 70');
    expect(stdout).toContain('could well be chance');
  }
  expect(await cliJson(['playbook', 'log', ...db])).toMatchObject([
    { version: 1, created_at: '2025-01-01T00:00:00Z', params: { min_confidence: 65 }, rules: [] },
    { version: 2, rules: [{ id: 'r1', status: 'on_trial' }] },
  ]);
  const all = await cliJson(['playbook', 'log', '--all', ...db]);
  expect(all.map(({ outcome }) => outcome)).toEqual(['adopted', 'rejected', 'adopted', 'unchanged']);
}, 60_000);

it('carries a playbook to a bot that has not run yet, clamped to its bounds', async () => {
  const exported = await cli(['playbook', 'export', ...(await learned())]);
  const config = 'playbook: { params: { min_confidence: { max: 70 } } }';
  const cwd = scratch({ 'learned.json': `\ufeff${exported.stdout}`, 'config/looptrader.yaml': config });

  const imported = await cli(['playbook', 'import', 'learned.json'], { cwd });
  expect(imported.stdout).toContain('min_confidence 72.5 was clamped to 70');
  expect((await cli(['playbook', 'import', 'learned.json'], { cwd })).stdout).toContain('Nothing changed');
  await cli(['playbook', 'pin'], { cwd });
  expect(await cliJson(['playbook'], { cwd })).toMatchObject({
    version: 2,
    pinned: true,
    params: { min_confidence: 70 },
    rules: [{ side: 'long', when: 'rsi14 > 70', count: 0 }],
  });
  expect(await cliJson(['playbook', 'rollback', 'v1'], { cwd })).toMatchObject({ version: 3, pinned: true });
}, 60_000);

it.each(
  [
    ['is not JSON', '{"params": '],
    ['params.hard_stop_pct must be a number', file({ params: { ...PARAMS, hard_stop_pct: '2%' } })],
    ['unknown key leverage', file({ params: { ...PARAMS, leverage: 50 } })],
    ['rules.0.when cannot be checked', file({ rules: [{ kind: 'do', text: 'x', side: 'long', when: 'moon = full' }] })],
    ['at most 10 rules', file({ rules: Array(11).fill({ kind: 'do', text: 'x' }) })],
    ['larger than the limit', ' '.repeat(2 ** 20 + 1)],
  ].map(([cause, text]) => ({ cause, text })),
)(
  'refuses an import and writes nothing: $cause',
  async ({ cause, text }) => {
    const cwd = scratch({ 'bad.json': text });
    expect(await cli(['playbook', 'import', 'bad.json'], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
    expect(existsSync(join(cwd, 'data'))).toBe(false);
  },
  60_000,
);

it('shows the starts before the first run, and refuses what cannot be done, writing nothing', async () => {
  const cwd = scratch();
  expect(await cliJson(['playbook'], { cwd })).toMatchObject({ version: 1, params: { min_confidence: 65 }, rules: [] });
  for (const args of [['rollback'], ['approve'], ['diff', '7'], ['lgo']]) {
    expect((await cli(['playbook', ...args], { cwd })).status).toBe(2);
  }
  expect(existsSync(join(cwd, 'data'))).toBe(false);
}, 60_000);
