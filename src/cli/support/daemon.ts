import { existsSync } from 'node:fs';
import { createExchange, type Exchange } from '../../adapters/exchange/index.ts';
import { type Logger, logEvent } from '../../adapters/log/logger.ts';
import { createNews } from '../../adapters/news/index.ts';
import { createNotifier } from '../../adapters/notify/index.ts';
import { PaperBroker } from '../../adapters/paper/broker.ts';
import { journalStorage } from '../../adapters/paper/storage.ts';
import type { Settings } from '../../config/load.ts';
import { type Broker, VenueError } from '../../execute/broker.ts';
import { Journal } from '../../journal/journal.ts';
import { tryLock } from '../../journal/lock.ts';
import { Failure, InputError } from '../../lib/errors.ts';
import { Daemon } from '../../loop/daemon.ts';
import { type Emit, Troubles } from '../../loop/events.ts';
import type { Clock } from '../../loop/ports.ts';
import { PULSE } from '../../loop/pulse.ts';
import { paperContract, type Setup, setupOf } from '../../loop/setup.ts';
import { NO_NEWS } from '../../perceive/headline.ts';
import { createLearner } from '../../playbook/learner.ts';
import { journalPath } from './journal.ts';
import { thinkersFor } from './thinkers.ts';

export interface Surroundings extends Settings {
  clock: Clock;
  log: Logger;
  fetch?: typeof fetch;
  /** For `flatten`, which asks no analyst and reads no news, and so must not need their keys. */
  guardOnly?: boolean;
}

export type Wired = Awaited<ReturnType<typeof wire>> & { close(): void };

/**
 * Builds the daemon from a configuration. Every check comes before the journal is created, so a mistake writes
 * nothing. A venue that is merely down is offered to `waitOut`, which resolves when it is time to try again.
 */
export async function openDaemon(
  around: Surroundings,
  waitOut: (error: VenueError, tries: number) => Promise<void> = giveUp,
): Promise<Wired> {
  const { config } = around;
  const path = journalPath(config);
  await rehearse(around);
  let claimed = existsSync(path) ? claim(path, setupOf(config)) : undefined;
  try {
    const exchange = await createExchange(around);
    const account = await reach(exchange, around, waitOut);
    claimed ??= claim(path, account.setup);
    return { ...(await wire(around, claimed.journal, exchange, account)), close: claimed.close };
  } catch (error) {
    claimed?.close();
    throw error;
  }
}

/** Plugs the parts into the loop. Without a real broker, it trades on paper. */
export async function wire(
  around: Surroundings,
  journal: Journal,
  { market }: Pick<Exchange, 'market'>,
  { setup, broker }: { setup: Setup; broker?: Broker },
) {
  const { clock, log } = around;
  journal.claim(setup);
  const notifier = createNotifier({ ...around, setup, journal });
  const emit: Emit = (event) => {
    logEvent(log, event, setup);
    notifier.enqueue(event);
  };
  const troubles = new Troubles(emit, journal.state.get(PULSE)?.troubles);
  const { analyst, proposer, news } = await advisers(around, setup, journal, troubles);
  const daemon = new Daemon({
    setup,
    journal,
    clock,
    market,
    analyst,
    emit,
    troubles,
    news,
    learner: createLearner({ setup, journal, clock, proposer, emit }),
    broker: broker ?? new PaperBroker(setup, journalStorage(journal, troubles), clock),
  });
  return { daemon, notifier, journal, setup };
}

/** Each part checks its own secrets as it is built, so build them once on a journal that is thrown away. */
async function rehearse(around: Surroundings): Promise<void> {
  const setup = setupOf(around.config);
  const journal = new Journal();
  await advisers(around, setup, journal, new Troubles(() => {}));
  createNotifier({ ...around, setup, journal });
  journal.close();
}

async function advisers(around: Surroundings, setup: Setup, journal: Journal, troubles: Troubles) {
  const parts = { ...around, journal, troubles };
  if (!around.guardOnly) return { ...(await thinkersFor(setup, parts)), news: createNews(parts) };
  const news = { at: () => NO_NEWS, refresh: async () => {} };
  return { ...(await thinkersFor({ ...setup, analyst: 'rules' }, parts)), news };
}

function claim(path: string, setup: Setup): { journal: Journal; close(): void } {
  const unlock = tryLock(path);
  if (!unlock) throw new InputError(`Another looptrader is already running on ${path}.`);
  let journal: Journal | undefined;
  const close = () => {
    journal?.close();
    unlock();
  };
  try {
    journal = new Journal(path);
    journal.assertBelongsTo(setup);
    return { journal, close };
  } catch (error) {
    close();
    throw error;
  }
}

async function reach(
  exchange: Exchange,
  { config }: Settings,
  waitOut: (error: VenueError, tries: number) => Promise<void>,
): Promise<{ setup: Setup; broker?: Broker }> {
  for (let tries = 1; ; tries++) {
    try {
      if (config.mode === 'paper')
        return { setup: setupOf(config, { contract: paperContract(config, await exchange.contract()) }) };
      const broker = await exchange.broker();
      return { setup: setupOf(config, { contract: broker.contract }), broker };
    } catch (error) {
      if (!(error instanceof VenueError)) throw error;
      if (error.kind === 'config' || error.kind === 'rejected') throw new InputError(error.message);
      await waitOut(error, tries);
    }
  }
}

function giveUp(error: VenueError): never {
  throw new Failure(`The venue cannot be reached: ${error.message}`);
}
