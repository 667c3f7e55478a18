import { expect, onTestFinished } from 'vitest';
import { Rig, signalFor } from '../../sim/faults/rig.ts';
import { statusOf } from '../../src/report/views/status.ts';
import { tradesOf } from '../../src/report/views/trades.ts';

export const isOrder = ({ method, path }) => method === 'POST' && path.endsWith('/order');
export const isStop = ({ method, path }) => method === 'POST' && /order-algo$|algoOrder$/.test(path);
export const isCancel = ({ method, path }) => method === 'DELETE' || path.endsWith('cancel-algos');
export const isStopRead = ({ method, path }) => method === 'GET' && /algo/i.test(path);
export const isPositionRead = ({ path }) => /positions$|positionRisk$/.test(path);

/** A rig in the words that these tests need. At 50,000 and the default limits, an entry is 0.04 BTC. */
class Live extends Rig {
  log;

  constructor(exchange, options) {
    const log = [];
    super({ exchange, ...options, onLog: (line) => log.push(JSON.parse(line)) });
    this.log = log;
    onTestFinished(() => this.journal.close());
  }

  /** Has the analyst say this at the next candle, and returns the stored decision. */
  async say(action) {
    this.analyst = () => signalFor(action);
    await this.cycle();
    return this.journal.decisions.at(this.journal.decisions.lastTime());
  }

  async rounds(count) {
    for (let round = 0; round < count; round++) await this.guard();
  }

  /** Spoils the next request that matches. */
  once(matches, fault) {
    this.venue.setFault((request) => {
      if (!matches(request)) return undefined;
      this.venue.setFault();
      return typeof fault === 'function' ? fault() : fault;
    });
  }

  always(matches, fault) {
    this.venue.setFault((request) => (matches(request) ? fault : undefined));
  }

  /** A second machine on the same venue, with a copy of this journal. */
  copy() {
    const copy = new Live(this.config.exchange.id, { beside: this });
    this.backUp()(copy.journal);
    return copy;
  }

  async moveTo(price) {
    this.venue.setPrice(price);
    await this.guard();
  }

  sent = (matches) => this.venue.requests().filter(matches);
  status = () => statusOf(this.journal, this.journal.setup(), this.timeMs);
  trades = () => tradesOf(this.journal);
  alerts = () => this.log.filter(({ event, on }) => event === 'trouble' && on).map(({ trouble }) => trouble);

  expectGuarded(quantity, triggerPrice = expect.any(Number)) {
    expect(this.venue.position()?.quantity).toBe(quantity);
    expect(this.venue.restingStops()).toMatchObject([{ quantity, triggerPrice, reduceOnly: true }]);
    expect(this.status().position?.quantity).toBe(quantity);
  }

  expectFlat() {
    expect([...this.venue.positions(), ...this.venue.restingStops(), ...this.venue.openOrders()]).toEqual([]);
    expect(this.status().position).toBeNull();
    expect(this.journal.trades.totals().netPnl).toBeCloseTo(this.venue.account().netPnl, 6);
  }
}

export const unstarted = (exchange, options = {}) => new Live(exchange, options);

export async function started(exchange, options = {}) {
  const live = unstarted(exchange, options);
  await live.start();
  await live.guard();
  return live;
}

/** Long 0.04 BTC from 50,000, with its stop at 49,000. */
export async function holding(exchange, options = {}) {
  const live = await started(exchange, options);
  await live.say('open_long');
  return live;
}
