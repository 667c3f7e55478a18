import { Refusal } from '../../src/adapters/exchange/client/refusal.ts';
import type { Broker } from '../../src/domain/broker.ts';

/** The same broker, which also tells of each call that a rate limit stopped. The venue never sees most of those. */
export function watchingLimits(broker: Broker, onLimited: () => void): Broker {
  const tell = (error: unknown) => {
    if (error instanceof Refusal && error.meaning === 'rate_limit') onLimited();
    throw error;
  };
  return new Proxy(broker, {
    get(target, name) {
      const member = Reflect.get(target, name);
      return typeof member === 'function' ? (...call: unknown[]) => member.apply(target, call).catch(tell) : member;
    },
  });
}
