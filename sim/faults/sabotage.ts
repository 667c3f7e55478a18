import type { Exchange } from '../../src/adapters/exchange/index.ts';
import type { DaemonContext } from '../../src/app/daemon.ts';
import { type Broker, CancelDenied, VenueError } from '../../src/domain/broker.ts';
import type { Tick } from '../../src/domain/fills.ts';
import type { Journal } from '../../src/journal/journal.ts';
import type { Loop } from '../../src/loop/loop.ts';

/** Changes to a process, each made just after the part that it names is built. */
export interface Sabotage {
  machine?(around: DaemonContext, journal: Journal): void;
  exchange?(exchange: Exchange, around: DaemonContext): void;
  broker?(broker: Broker): Broker;
  loop?(loop: Loop): void;
}

/** The real broker, with some of its methods replaced. */
const brokerWith = (changes: (real: Broker) => Partial<Broker>): Sabotage => ({
  broker: (real) => Object.assign(Object.create(real), changes(real)),
});

/** Holds a field at one value, whatever is assigned to it. */
const pin = (target: object, field: string, value: unknown) =>
  Object.defineProperty(target, field, { get: () => value, set() {} });

/** Each takes one safeguard out, to show that the simulation notices. */
export const SABOTAGE = {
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
  'stop-first': { loop: ({ engine: desk }) => pin(desk, 'protectEntry', async () => {}) },
  'shutdown-check': { loop: ({ engine: desk }) => pin(desk, 'exposed', () => false) },
  'stored-ban': { machine: (_, { db }) => db.exec("DELETE FROM state WHERE key = 'venue_holds'") },
  'venue-time': { exchange: (exchange, { clock }) => pin(exchange, 'clock', clock) },
  'journal-fallback': { loop: ({ store: books }) => pin(books, 'read', (read: () => unknown) => read()) },
  'entry-check': brokerWith(() => ({ checkEntry: async () => {} })),
  /** The first answer about the contract is given again for every later request. */
  'contract-rules': {
    machine(around) {
      const real = around.fetch ?? fetch;
      let first: string | undefined;
      around.fetch = async (url, init) => {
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
      return { ...book, orders: (book.orders ?? []).map((order) => ({ ...order, price: null })) };
    },
  })),
  'restore-check': { loop: ({ engine: desk }) => pin(desk.reconciler, 'current', true) },
  /** The venue's "no such order" is believed, and its list of stops is not checked before an entry. */
  'stray-check': {
    ...brokerWith((real) => ({
      cancelStop: (id) =>
        real.cancelStop(id).catch((error) => (error instanceof CancelDenied ? undefined : Promise.reject(error))),
    })),
    loop: ({ engine: desk }) => pin(desk, 'straysRest', () => false),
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
  'equity-base': { loop: ({ store: books }) => pin(books.account, 'backing', null) },
  'capital-change': {
    loop: ({ store: { account } }) => account.backing !== null && pin(account.breakers, 'base', undefined),
  },
  'orphan-exit': brokerWith((real) => ({
    send: async (order) => (order.id.endsWith('fl0') ? undefined : real.send(order)),
  })),
} satisfies Record<string, Sabotage>;

export type Safeguard = keyof typeof SABOTAGE;
