import { means } from '../../src/adapters/exchange/client/refusal.ts';
import type { Broker } from '../../src/domain/broker.ts';

/**
 * Wraps a broker to report the name of each method that a rate limit stopped. The venue never sees most of those calls.
 */
export function watchingLimits(broker: Broker, onLimited: (method: string) => void): Broker {
  return new Proxy(broker, {
    get(target, name) {
      const member = Reflect.get(target, name);
      if (typeof member !== 'function') return member;
      return (...call: unknown[]) =>
        member.apply(target, call).catch((error: unknown) => {
          if (means(error, 'rate_limit')) onLimited(String(name));
          throw error;
        });
    },
  });
}
