import { type Broker, VenueError } from '../../src/execute/broker.ts';

/** The real broker, with some of its methods replaced. */
const altered = (broker: Broker, changes: Partial<Broker>): Broker => Object.assign(Object.create(broker), changes);

/** Each takes one safeguard out, to show that the simulation notices. */
export const SABOTAGE = {
  /** An order whose outcome is unknown is sent again, where it should be looked up by its id. */
  'id-look-up': (broker) =>
    altered(broker, {
      send: (order) =>
        broker.send(order).catch((error) => {
          if (error instanceof VenueError && error.kind === 'unknown') return broker.send(order);
          throw error;
        }),
    }),
  'reduce-only': (broker) => altered(broker, { send: (order) => broker.send({ ...order, reduceOnly: false }) }),
  'stop-placement': (broker) => altered(broker, { placeStop: async () => {} }),
  'stop-cancelling': (broker) => altered(broker, { cancelStop: async () => {} }),
  funding: (broker) =>
    altered(broker, { ledger: async (since) => (await broker.ledger(since)).filter(({ kind }) => kind === 'fill') }),
} satisfies Record<string, (broker: Broker) => Broker>;

export type Safeguard = keyof typeof SABOTAGE;
