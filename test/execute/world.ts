import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { signalFor } from '../../sim/faults/rig.ts';
import { createVenue } from '../../sim/venue/index.ts';
import { scratch } from '../support/cli.ts';
import { TEST_KEYS } from '../support/exchange.ts';

export const until = (check) => vi.waitFor(check, { timeout: 40_000, interval: 50 });

/** A venue and a Claude on loopback, and a folder whose configuration points at them. Claude says open_long once. */
export async function world(id) {
  const venue = createVenue({ exchange: id, price: 50_000 });
  venue.setPrice(50_000);
  const claude = createClaudeSim().next('decide', { answer: signalFor('open_long') });
  claude.always('decide', { answer: signalFor('hold') });
  const servers = await Promise.all([venue.listen(), claude.listen()]);
  onTestFinished(() => Promise.all(servers.map((server) => server.close())));

  const cwd = scratch({ 'config/looptrader.yaml': '' });
  const configure = (changes = {}) => {
    const config = {
      mode: 'live',
      timeframe: '1d',
      guard_interval: '1s',
      exchange: { id, base_url: servers[0].url },
      news: { feeds: [] },
      web: { port: false },
      limits: { capital: 10_000, max_entry_drift_pct: 100 },
      ...changes,
    };
    writeFileSync(join(cwd, 'config/looptrader.yaml'), JSON.stringify(config));
  };
  configure();
  return { venue, claude, configure, options: { cwd, env: { ...TEST_KEYS, ...servers[1].env } } };
}
