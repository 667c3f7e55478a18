// The whole loop with the rules analyst on real BTC candles, news and funding: frozen, adopt-all and gated.
import { readCandles } from '../../src/adapters/files/candles.ts';
import { readFunding } from '../../src/adapters/files/funding.ts';
import { readNews } from '../../src/adapters/files/news.ts';
import { PaperBroker } from '../../src/adapters/paper/broker.ts';
import { rulesAnalyst } from '../../src/adapters/rules/analyst.ts';
import { rulesProposer } from '../../src/adapters/rules/proposer.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { replay } from '../../src/backtest/replay.ts';
import type { History } from '../../src/backtest/synthetic.ts';
import { print, table } from '../../src/cli/support/output.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { Alerts } from '../../src/domain/events.ts';
import type { Setup } from '../../src/domain/setup.ts';
import { Journal } from '../../src/journal/journal.ts';
import { changesSince } from '../../src/learn/forward.ts';
import { createLearner } from '../../src/learn/learner.ts';
import { signed } from '../../src/lib/format.ts';
import { archivedNews } from '../../src/perceive/archive.ts';
import { summaryOf } from '../../src/report/figures/summary.ts';
import { hasShared, shared } from '../../test/support/shared.ts';
import { WAYS, type Way } from './run.ts';

async function replayed(history: History, setup: Setup, way: Way): Promise<Journal> {
  const [journal, clock] = [new Journal(), new ReplayClock()];
  clock.time = history.series.time[0] ?? 0;
  const common = { setup, journal, clock, emit() {}, frozen: way === 'frozen' };
  await replay({
    ...common,
    ...history,
    lean: true,
    analyst: rulesAnalyst(setup),
    news: archivedNews(history.headlines, setup.symbol),
    learner: createLearner({ ...common, history, proposer: rulesProposer(setup), adoptAll: way === 'adopt-all' }),
    broker: new PaperBroker(setup),
    alerts: new Alerts(common.emit),
  });
  return journal;
}

export async function benchReal(): Promise<void> {
  if (!hasShared) return print('Real BTC: skipped, since the market data is missing', '');
  const setup = setupOf(parseConfig({ analyst: { kind: 'rules' } }), { mode: 'replay' });
  const headlines = readNews(shared('market/btc-news.csv'));
  const funding = readFunding(shared('market/btc-funding.csv'));
  const history = { series: readCandles(shared('market/btc-1h.csv')), headlines, funding };

  const rows: string[][] = [];
  let buyAndHoldPct = 0;
  for (const way of WAYS) {
    const journal = await replayed(history, setup, way);
    const summary = summaryOf(journal, setup);
    const changes = changesSince(journal, setup, 0).length;
    const risk = [summary.max_drawdown_pct.toFixed(1), summary.sharpe.toFixed(2)];
    const tripped = summary.drawdown_tripped_at?.slice(0, 10) ?? 'no';
    rows.push([way, signed(summary.return_pct, 1), ...risk, String(summary.trades), String(changes), tripped]);
    buyAndHoldPct = summary.buy_and_hold_pct;
    journal.close();
  }
  const header = ['way', 'return %', 'drawdown %', 'Sharpe', 'trades', 'changes', 'drawdown breaker'];
  print('Real BTC, hourly, 2023 and 2024', ...table(header, [...rows, ['buy and hold', signed(buyAndHoldPct, 1)]]), '');
}
