import { blackoutText } from '../domain/blackouts.ts';
import type { Setup } from '../domain/setup.ts';
import { durationText } from '../lib/time.ts';

const DURATIONS = new Set(['timeframe', 'limits.loss_streak.pause', 'playbook.update.every']);

/** Lists the trading settings that differ between two runs, one a line, named as in the configuration. */
export function changedSettings(before: Setup, after: Setup): string[] {
  const [old, now] = [settingsOf(before), settingsOf(after)];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((name) => old.get(name) !== now.get(name))
    .map((name) => `${name} ${old.get(name) ?? 'unset'} → ${now.get(name) ?? 'unset'}`);
}

function settingsOf({ mode, capital, timeframeMs, analyst, limits, playbook }: Setup): Map<string, string> {
  const paper = mode === 'paper' ? { equity: capital } : undefined;
  const blackouts = limits.blackouts.map(blackoutText).join(', ') || 'none';
  return new Map(leaves({ timeframe: timeframeMs, analyst, paper, limits: { ...limits, blackouts }, playbook }, ''));
}

function* leaves(section: object, prefix: string): Generator<[string, string]> {
  for (const [key, value] of Object.entries(section)) {
    const name = prefix + key;
    if (value === undefined || value === null) continue;
    if (typeof value === 'object') yield* leaves(value, `${name}.`);
    else yield [name, DURATIONS.has(name) ? durationText(value) : String(value)];
  }
}
