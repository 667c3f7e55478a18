// The patches behind `--without`. Each disables one safeguard, to show that the simulation detects its absence.
import type { Exchange } from '../../src/adapters/exchange/index.ts';
import type { DaemonContext } from '../../src/app/daemon.ts';
import { type Broker, CancelDenied, ExitBlocked, VenueError } from '../../src/domain/broker.ts';
import type { Tick } from '../../src/domain/fills.ts';
import type { Journal } from '../../src/journal/journal.ts';
import type { Loop } from '../../src/loop/loop.ts';

/** Changes to a process, each made just after the part that it names is built. */
export interface Patch {
  machine?(context: DaemonContext, journal: Journal): void;
  exchange?(exchange: Exchange, context: DaemonContext): void;
  broker?(broker: Broker): Broker;
  loop?(loop: Loop): void;
}

/** The real broker, with some of its methods replaced. */
const brokerWith = (changes: (real: Broker) => Partial<Broker>): Patch => ({
  broker: (real) => Object.assign(Object.create(real), changes(real)),
});

/** Holds a field at one value, whatever is assigned to it. */
const pin = (target: object, field: string, value: unknown) =>
  Object.defineProperty(target, field, { get: () => value, set() {} });

export const WITHOUT = {
  /** An order whose outcome is unknown is sent again, where it should be looked up by its id. */
  'id-look-up': brokerWith((real) => ({
    send: (order) =>
      real.send(order).catch((error) => {
        if (error instanceof VenueError && error.kind === 'unknown') return real.send(order);
        throw error;
      }),
  })),
  'reduce-only': brokerWith((real) => ({ send: (order) => real.send({ ...order, reduceOnly: false }) })),
  'stop-placement': brokerWith(() => ({ placeStop: async () => {} })),
  'stop-cancelling': brokerWith(() => ({ cancelStop: async () => {} })),
  funding: brokerWith((real) => ({
    ledger: async (since) => (await real.ledger(since)).filter(({ kind }) => kind === 'fill'),
  })),
  'stop-first': { loop: ({ engine }) => pin(engine, 'protectEntry', async () => {}) },
  'shutdown-check': { loop: ({ engine }) => pin(engine, 'exposed', () => false) },
  'stored-ban': { machine: (_, { db }) => db.exec("DELETE FROM state WHERE key = 'venue_holds'") },
  'venue-time': { exchange: (exchange, { clock }) => pin(exchange, 'clock', clock) },
  'journal-fallback': { loop: ({ store }) => pin(store, 'read', (read: () => unknown) => read()) },
  'entry-check': brokerWith(() => ({ checkEntry: async () => {} })),
  /** The first answer about the contract is given again for every later request. */
  'contract-rules': {
    machine(context) {
      const real = context.fetch ?? fetch;
      let first: string | undefined;
      context.fetch = async (url, init) => {
        if (!/instruments|exchangeInfo/.test(String(url))) return real(url, init);
        if (first !== undefined) return new Response(first);
        const reply = await real(url, init);
        const text = await reply.text();
        if (text.includes('BTC')) first = text;
        return new Response(text, reply);
      };
    },
  },
  'stop-moving': brokerWith(() => ({ amendStop: () => Promise.reject(new VenueError('rejected', 'Not amended.')) })),
  'stop-adoption': brokerWith((real) => ({
    async book() {
      const book = await real.book();
      return { ...book, orders: book.orders.map((order) => ({ ...order, price: null })) };
    },
  })),
  'restore-check': { loop: ({ engine }) => pin(engine.reconciler, 'current', true) },
  /** The venue's "no such order" is believed, and its list of stops is not checked before an entry. */
  'stray-check': {
    ...brokerWith((real) => ({
      cancelStop: (id) =>
        real.cancelStop(id).catch((error) => (error instanceof CancelDenied ? undefined : Promise.reject(error))),
    })),
    loop: ({ engine }) => pin(engine, 'straysRest', () => false),
  },
  /** A wrong price is served a second time from memory, so that asking again confirms it. */
  'price-confirmation': {
    exchange({ market }) {
      const real = market.price.bind(market);
      let [last, echo]: (Tick | undefined)[] = [];
      market.price = async () => {
        const tick = echo ?? (await real());
        echo = !echo && last && Math.abs(Math.log(tick.price / last.price)) > 2 ? tick : undefined;
        last = tick;
        return tick;
      };
    },
  },
  'equity-base': { loop: ({ store }) => pin(store.account, 'backing', null) },
  'capital-change': {
    loop: ({ store: { account } }) => account.backing !== null && pin(account.breakers, 'base', undefined),
  },
  'orphan-exit': brokerWith((real) => ({
    send: async (order) => (order.id.endsWith('fl0') ? undefined : real.send(order)),
  })),
  'rival-check': { loop: ({ engine }) => pin(engine.orderManager, 'isFromRival', () => false) },
  /** An exit that a limit order blocks is reported like any other refusal. */
  'blocked-exit-alert': brokerWith((real) => ({
    send: (order) =>
      real.send(order).catch((error) => {
        throw error instanceof ExitBlocked ? new VenueError('rejected', 'The exit was refused.') : error;
      }),
  })),
  /** The exits that the owner's strategy asks for are dropped. */
  'planned-exits': {
    loop({ engine }) {
      const real = engine.wantExit.bind(engine);
      engine.wantExit = (reason) => void (['take_profit', 'max_hold', 'blackout'].includes(reason) || real(reason));
    },
  },
} satisfies Record<string, Patch>;

export type Safeguard = keyof typeof WITHOUT;
