// The checks of `doctor` on money: the worst stop-out, the capital, the order size and the stop's distance.

import { contractOf, loadListing } from '../../adapters/exchange/client/listing.ts';
import { connect } from '../../adapters/exchange/connect.ts';
import { VenueMarket } from '../../adapters/exchange/market.ts';
import { worstStopOutPct } from '../../config/coherence.ts';
import type { Settings } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { paperContract, setupOf } from '../../config/setup.ts';
import { coinOf } from '../../domain/setup.ts';
import { sizeOrder, smallestOrder } from '../../domain/sizing.ts';
import type { CheckResult } from '../../lib/check.ts';
import { formatNumber, money, percent } from '../../lib/format.ts';
import { durationMs, floorTo } from '../../lib/time.ts';
import { attempt, failed, passed, warned } from './results.ts';
import { checkStopDistance, RANGE_CANDLES } from './stop-distance.ts';

type TradingTerms = Awaited<ReturnType<typeof tradingTerms>>;

export function describeWorstStopOut(config: Config): CheckResult {
  const { limits, playbook } = config;
  const lossPct = worstStopOutPct(config);
  return passed(
    'worst stop-out',
    `${money((setupOf(config).capital * lossPct) / 100)} USDT, or ${percent(lossPct, 2)} of equity: ` +
      `${limits.max_single_pos_pct}% as margin at ${limits.leverage}x, a ${playbook.params.hard_stop_pct.max}% stop, ` +
      'fees and slippage. A gap through the stop loses more.',
  );
}

/** Checks the capital, the order size and the stop against one reading of the venue. */
export async function checkFunds(settings: Settings): Promise<CheckResult[]> {
  const others: CheckResult[] = [];
  const orderSize = await attempt('order size', async (name) => {
    const terms = await tradingTerms(settings);
    others.push(...checkCapital(settings.config, terms), await checkStop(settings.config, terms));
    return checkOrderSize(name, settings.config, terms);
  });
  return [...others, orderSize];
}

function checkStop(config: Config, { market }: TradingTerms): Promise<CheckResult> {
  const stepMs = durationMs(config.timeframe);
  return attempt('stop distance', async (name) =>
    checkStopDistance(name, config, await market.candles(stepMs, floorTo(Date.now(), stepMs) - RANGE_CANDLES * stepMs)),
  );
}

function checkCapital(config: Config, { equity }: TradingTerms): CheckResult[] {
  const { capital } = setupOf(config);
  if (equity >= capital) return [];
  const detail =
    `limits.capital is ${money(capital)} USDT, but the account holds ${money(equity)}. Orders are sized by the ` +
    'smaller figure, so a deposit would make them larger. Lower limits.capital to what you mean to risk.';
  return [warned('capital', detail)];
}

/** Sizes the weakest signal that the starting playbook would trade, as the loop would. */
function checkOrderSize(name: string, config: Config, { contract, price, equity }: TradingTerms): CheckResult {
  const { limits, playbook, exchange, mode } = config;
  const { min_confidence: confidence, base_pos_pct: basePosPct } = playbook.params;
  const request = { equity, freeMargin: equity, price, confidence: confidence.start, basePosPct: basePosPct.start };
  const size = sizeOrder({ ...request, held: 0 }, limits, contract);

  const amount = (coins: number) => `${formatNumber(coins)} ${coinOf(exchange.symbol)} (${money(coins * price)} USDT)`;
  const smallest = amount(smallestOrder(contract, price));
  if ('quantity' in size) {
    return passed(name, `${money(equity)} USDT of equity opens ${amount(size.quantity)}; the least is ${smallest}`);
  }
  const source = mode === 'paper' ? 'paper.equity' : "limits.capital and the account's balance";
  const target = 'equityNeeded' in size ? ` to ${Math.ceil(size.equityNeeded)} USDT` : '';
  return failed(
    name,
    `${money(equity)} USDT of equity cannot buy the smallest order, ${smallest}, at confidence ${confidence.start}. ` +
      `Raise ${source}${target}, or raise playbook.params.base_pos_pct.`,
  );
}

/** Fetches the price, contract and equity. It avoids the broker, whose start would set the account's leverage. */
async function tradingTerms({ config, env }: Settings) {
  const link = await connect({ config, env, clock: Date });
  const listing = await loadListing(link, config.exchange.symbol);
  const market = new VenueMarket(link, async () => listing);
  const { price } = await market.price();
  const { capital } = setupOf(config);
  const contract = contractOf(listing);
  if (config.mode === 'paper') return { market, price, contract: paperContract(config, contract), equity: capital };
  const { total } = await link.venue.account(link, listing).balance();
  return { market, price, contract, equity: Math.min(capital, total) };
}
