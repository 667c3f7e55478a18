// Measures prompt sizes over a whole replay against the simulated API, and prints the monthly cost estimate.
import { createClaudeSim, type Purpose } from '../sim/claude/index.ts';
import { readCandles } from '../src/adapters/files/candles.ts';
import { readFunding } from '../src/adapters/files/funding.ts';
import { readNews } from '../src/adapters/files/news.ts';
import { modelAnalyst } from '../src/adapters/models/analyst.ts';
import { candlesPerMonth, costLines, monthlyCostUsd } from '../src/adapters/models/cost.ts';
import { createModel } from '../src/adapters/models/index.ts';
import { PaperBroker } from '../src/adapters/paper/broker.ts';
import { ReplayClock } from '../src/backtest/recorded-market.ts';
import { replay } from '../src/backtest/replay.ts';
import { type History, syntheticMarket } from '../src/backtest/synthetic.ts';
import { table } from '../src/cli/support/output.ts';
import { parseConfig } from '../src/config/load.ts';
import { setupOf } from '../src/config/setup.ts';
import { Alerts } from '../src/domain/events.ts';
import { Journal } from '../src/journal/journal.ts';
import { createLearner } from '../src/learn/learner.ts';
import { modelProposer } from '../src/learn/prompt.ts';
import { money } from '../src/lib/format.ts';
import { HOUR_MS } from '../src/lib/time.ts';
import { archivedNews } from '../src/perceive/archive.ts';
import { hasShared, shared } from '../test/support/shared.ts';

/** The simulator's own answers are terse. These are as long as the prompts invite. */
const WORDY = {
  reason:
    'The averages and momentum agree and the headlines do not object; wrong on a close past the slow one. '.repeat(2),
  lesson: (trade: number) =>
    `When rsi14 is past ${trade % 90} and price is outside a band, wait for a pullback. `.repeat(2),
};

export async function benchCost(): Promise<void> {
  const history = hasShared
    ? {
        series: readCandles(shared('market/btc-1h.csv')),
        headlines: readNews(shared('market/btc-news.csv')),
        funding: readFunding(shared('market/btc-funding.csv')),
      }
    : syntheticMarket({ seed: 1, days: 365, stepMs: HOUR_MS });
  const source = `${history.series.time.length} ${hasShared ? 'real' : 'synthetic'} candles`;
  console.log(`cost: characters of system and user text, over ${source} and ${history.headlines.length} headlines`);
  const sizes = [...(await promptSizes(history))].map(([purpose, chars]) => {
    const sorted = chars.toSorted((a, b) => a - b);
    return [purpose, chars.length, sorted[sorted.length >> 1], sorted.at(-1)].map(String);
  });
  console.log(table(['question', 'asked', 'median', 'longest'], sizes).join('\n'));

  const config = parseConfig({});
  const lines = costLines(config, candlesPerMonth(config)).map((line) =>
    [line.purpose, line.calls, line.inputTokens, line.outputTokens, money(line.costUsd)].map(String),
  );
  console.log(`cost: 30 days at the defaults come to ${money(monthlyCostUsd(config))} USD`);
  console.log(table(['question', 'calls', 'tokens in', 'tokens out', 'USD'], lines).join('\n'));
}

/** Runs the whole loop, learning included, with every question going through the SDK. */
async function promptSizes(history: History): Promise<Map<Purpose | null, number[]>> {
  const sizes = new Map<Purpose | null, number[]>();
  const sim = createClaudeSim({ record: false }).always('any', ({ purpose, system, user }) => {
    const seen = sizes.get(purpose) ?? [];
    sizes.set(purpose, seen);
    seen.push(system.length + user.length);
    return { answer: { reason: WORDY.reason, lesson: WORDY.lesson(seen.length) } };
  });

  // The simulator's trading is not under test, so no breaker may end it early.
  const config = parseConfig({ limits: { max_drawdown_pct: 100 } });
  const emit = () => {};
  const setup = setupOf(config, { mode: 'replay' });
  const parts = { setup, emit, journal: new Journal(), clock: new ReplayClock(), alerts: new Alerts(emit) };
  const model = createModel({ ...parts, config, env: sim.env, fetch: sim.fetch });
  await replay({
    ...parts,
    ...history,
    news: archivedNews(history.headlines, setup.symbol),
    broker: new PaperBroker(setup),
    analyst: modelAnalyst(model, setup, parts.journal),
    learner: createLearner({ ...parts, history, proposer: modelProposer(model, setup) }),
  });
  parts.journal.close();
  return sizes;
}
