import { resolve } from 'node:path';
import { PLANTED, plantedDecisions } from '../../backtest/planted.ts';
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

/** Runs the whole loop on a synthetic market with the rules analyst and a planted challenger, and saves its page. */
export default async function demo(options: DemoOptions): Promise<void> {
  const settings = await loadSettings(options.config);
  await checkOutputs(options);
  const setup = setupOf(settings.config, {
    mode: 'demo',
    analyst: 'rules',
    symbol: 'BTC/USDT:USDT',
    timeframeMs: HOUR_MS,
    roster: ['rules', PLANTED].map((name) => ({ name, analyst: name, promotable: true })),
  });
  const market = syntheticMarket({ ...options, trendlessDays: options.days / 2 });
  const planted = {
    withChallengers: true,
    decidesFor: PLANTED,
    decide: () => plantedDecisions(market.series, options.seed),
  };

  const proposals: EventOf<'playbook'>[] = [];
  const evidence: string[] = [];
  const collect = (event: LoopEvent) => {
    if (event.type === 'playbook') proposals.push(event);
    if (event.type === 'size' || event.type === 'promotion') evidence.push(...bulleted(event, setup));
  };
  const { result, journal } = await backtest(settings, setup, market, { ...options, ...planted }, collect);

  show(options, { ...result, synthetic: true, seed: options.seed, planted: PLANTED }, () => [
    `Demo: ${options.days} days of a synthetic market (seed ${options.seed}). No key, network or cost.`,
    `The rules analyst begins in charge. Its challenger, "${PLANTED}", cheats: it is shown part of the next day's move.`,
    'No real analyst can do that, so its results show the mechanism and say nothing about profit.',
    '',
    'The last trades, each with the lesson from its review:',
    ...tradeTable(tradesOf(journal, 8)),
    '',
    'Size follows the evidence, and so does the choice of analyst:',
    ...(evidence.length > 0 ? evidence : ['  Neither has changed. Try more --days.']),
    '',
    'The playbook changes only when a replay of the recorded signals supports it:',
    ...examples(proposals, setup),
    '',
    'NOT A REAL RESULT: THE PRICES ARE SYNTHETIC, AND THE PLANTED ANALYST SEES THE FUTURE.',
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
  return shown.flatMap((proposal) => bulleted(proposal, setup));
}

const bulleted = (event: LoopEvent, setup: Setup): string[] =>
  describeInLines(event, setup).map((line, index) => (index === 0 ? `- ${line}` : `    ${line}`));
