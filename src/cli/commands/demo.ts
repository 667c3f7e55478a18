import { resolve } from 'node:path';
import { syntheticMarket } from '../../backtest/synthetic.ts';
import { loadSettings } from '../../config/load.ts';
import { setupOf } from '../../config/setup.ts';
import type { LoopEvent } from '../../domain/events.ts';
import { PARAM_NAMES } from '../../domain/parameters.ts';
import type { Setup } from '../../domain/setup.ts';
import { HOUR_MS } from '../../lib/time.ts';
import { describeInLines, type EventOf } from '../../messages/describe.ts';
import { tradesOf } from '../../report/views/trades.ts';
import { backtest } from '../support/backtest.ts';
import { type CommonOptions, show } from '../support/output.ts';
import { checkOutputs } from '../support/replay-files.ts';
import { resultLines } from '../support/result.ts';
import { tradeTable } from '../support/trade-table.ts';

interface DemoOptions extends CommonOptions {
  days: number;
  seed: number;
  report: string;
  db?: string;
  yes?: boolean;
}

/** Runs the whole loop on a synthetic market with the rules analyst, and saves its page. */
export default async function demo(options: DemoOptions): Promise<void> {
  const settings = await loadSettings(options.config);
  await checkOutputs(options);
  const setup = setupOf(settings.config, {
    mode: 'demo',
    analyst: 'rules',
    symbol: 'BTC/USDT:USDT',
    timeframeMs: HOUR_MS,
  });
  const proposals: EventOf<'playbook'>[] = [];
  const collect = (event: LoopEvent) => void (event.type === 'playbook' && proposals.push(event));
  const { result, journal } = await backtest(settings, setup, syntheticMarket(options), options, collect);

  show(options, { ...result, synthetic: true, seed: options.seed }, () => [
    `Demo: ${options.days} days of a synthetic market (seed ${options.seed}), traded by the rules analyst. No key, network or cost.`,
    '',
    'The last trades, each with the lesson from its review:',
    ...tradeTable(tradesOf(journal, 8)),
    '',
    'The playbook changes only when a replay of the recorded signals supports it:',
    ...examples(proposals, setup),
    '',
    ...resultLines(result),
    '',
    ...result.notes,
    '',
    `Report: ${resolve(options.report)}`,
    'Next: `looptrader init` sets up paper trading on real prices. In a clone, type `npx looptrader init`.',
  ]);
  journal.close();
}

/**
 * Describes the last rejected and the last adopted proposal, preferring those that change a stop or the confidence
 * floor.
 */
function examples(proposals: EventOf<'playbook'>[], setup: Setup): string[] {
  const changesTrades = (change: string) =>
    PARAM_NAMES.some((name) => name !== 'base_pos_pct' && change.startsWith(name));
  const last = (outcome: string) => {
    const found = proposals.filter((proposal) => proposal.outcome === outcome);
    return found.findLast(({ changes }) => changes.some(changesTrades)) ?? found.at(-1);
  };
  const shown = proposals.filter((proposal) => proposal === last('rejected') || proposal === last('adopted'));
  if (shown.length === 0) return ['  Nothing was proposed. Try more --days.'];
  return shown.flatMap((proposal) =>
    describeInLines(proposal, setup).map((line, index) => (index === 0 ? `- ${line}` : `    ${line}`)),
  );
}
