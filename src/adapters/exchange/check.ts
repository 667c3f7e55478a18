import { VenueError } from '../../domain/broker.ts';
import { coinOf } from '../../domain/setup.ts';
import type { CheckResult } from '../../lib/check.ts';
import { InputError } from '../../lib/errors.ts';
import { formatNumber, money } from '../../lib/format.ts';
import { SECOND_MS } from '../../lib/time.ts';
import { contractOf, loadListing } from './client/listing.ts';
import { connect, type ExchangeParts } from './connect.ts';
import { requireActive, requireKeys, requireSafeKey, requireUsableModes } from './startup.ts';

/** Runs the exchange checks of `doctor`, using only reads. It stops at a failure that later checks would repeat. */
export async function checkExchange(parts: ExchangeParts): Promise<CheckResult[]> {
  const { config, env } = parts;
  const checks: CheckResult[] = [];

  async function check<T>(name: string, run: () => Promise<T>, describe: (value: T) => string) {
    try {
      const value = await run();
      checks.push({ name, ok: true, detail: describe(value) });
      return { value };
    } catch (error) {
      if (!(error instanceof VenueError || error instanceof InputError)) throw error;
      checks.push({ name, ok: false, detail: error.message });
      return null;
    }
  }

  const reach = async () => {
    const client = await connect(parts);
    const { base_url } = config.exchange;
    const problem = base_url && config.mode !== 'paper' && client.venue.regionProblem?.(new URL(base_url).hostname);
    if (problem) checks.push({ name: 'exchange region', ok: false, detail: problem });
    await client.syncClock();
    return client;
  };
  const client = (await check('exchange', reach, ({ venue }) => `${venue.name} answers`))?.value;
  if (!client) return checks;
  const { venue } = client;
  checks.push({ name: 'exchange clock', ok: true, detail: describeOffset(client.offsetMs) });

  const listed = await check(
    'symbol',
    async () => requireActive(venue, await loadListing(client, config.exchange.symbol)),
    (ours) =>
      `${ours.symbol} trades, from ${formatNumber(contractOf(ours).minQuantity)} ${coinOf(ours.symbol)} an order`,
  );
  if (!listed || config.mode === 'paper') return checks;

  const account = venue.account(client, listed.value);
  const checkKey = async () => {
    requireKeys(venue, config, env);
    return requireSafeKey(venue, account);
  };
  const rights = (known: boolean) =>
    known ? 'may trade, and may not withdraw' : 'a demo key, whose rights are not shown';
  if (!(await check('exchange key', checkKey, rights))) return checks;

  await check(
    'account mode',
    () => requireUsableModes(venue, account),
    () => 'one-way positions, and isolated margin is allowed',
  );
  const funded = async () => {
    const balance = await account.balance();
    if (balance.total > 0) return balance;
    throw new VenueError('config', `The ${venue.name} trading account holds no USDT. Transfer some into it.`);
  };
  await check('balance', funded, ({ total, free }) => `${money(total)} USDT, ${money(free)} free`);
  return checks;
}

function describeOffset(offsetMs: number): string {
  if (Math.abs(offsetMs) < SECOND_MS) return 'within a second of ours';
  const seconds = (Math.abs(offsetMs) / SECOND_MS).toFixed(1);
  return `${seconds} s ${offsetMs > 0 ? 'ahead of' : 'behind'} ours. Requests allow for that, but turn on NTP.`;
}
