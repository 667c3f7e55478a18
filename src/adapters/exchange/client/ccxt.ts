import type { Exchange as Ccxt, Market, OHLCV } from 'ccxt';

export type CcxtClass<VenueCcxt extends Ccxt = Ccxt> = new (settings: object) => VenueCcxt;
export type CcxtCall = Parameters<Ccxt['sign']>;

/** What the ccxt subclass needs from its owner: the venue's time and a transport. */
export interface CcxtHost {
  venueTime(): number;
  request(call: CcxtCall): Promise<unknown>;
  isUnconfirmedCandle(row: unknown): boolean;
}

type HostedClass = new (keys: object, host: CcxtHost) => Ccxt;

/** ccxt indexes some thousand methods for each new class, so each subclass is defined only once. */
const subclasses = new Map<CcxtClass, HostedClass>();

/**
 * ccxt builds and signs each request, and the host sends it. ccxt's own transport queues a close behind reads, waits
 * for ever on a stalled body, and reads an HTML page as an empty list.
 */
export function createCcxt(Base: CcxtClass, keys: object, host: CcxtHost): Ccxt {
  return new (subclasses.getOrInsertComputed(Base, hosted))(keys, host);
}

function hosted(Base: CcxtClass): HostedClass {
  return class HostedCcxt extends Base {
    readonly #host: CcxtHost;

    constructor(keys: object, host: CcxtHost) {
      super(keys);
      this.#host = host;
    }

    override milliseconds = () => this.#host.venueTime();

    override fetch2(...[path, api, method, params]: Parameters<Ccxt['fetch2']>) {
      return this.#host.request([path, api, method, params]);
    }

    // ccxt's two filters silently drop the rows that it could not parse. Those rows must fail validation instead.
    override filterBySinceLimit(rows: object[] = []) {
      return rows;
    }

    override filterBySymbolSinceLimit(rows: object[]) {
      return rows;
    }

    /** Adds a seventh column, which says whether the venue may still change the candle. */
    override parseOHLCV(row: unknown, market?: Market) {
      return [...super.parseOHLCV(row, market), this.#host.isUnconfirmedCandle(row)] as unknown as OHLCV;
    }
  };
}
