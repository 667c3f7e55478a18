import { describe, expect, it } from 'vitest';
import { createExchange } from '../../../src/adapters/exchange/index.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/lib/time.ts';
import { simulatedBroker } from '../../support/exchange.ts';
import { buy, once, rewriting, stop } from './replies.ts';

async function guarded(id, options) {
  const rig = await simulatedBroker(id, options);
  await rig.broker.send(buy('entry'));
  await rig.broker.placeStop(stop('stop'));
  return rig;
}

describe('OKX', () => {
  it('names the setting when the account turns multi-currency while it runs', async () => {
    const { broker, venue } = await guarded('okx');
    venue.configure({ accountLevel: 3 });
    await expect(broker.placeStop(stop('next'))).rejects.toMatchObject({
      kind: 'config',
      message: expect.stringMatching(/50072.*Account mode to Futures/),
    });
  });

  it('cancels a stop that has fired without an error', async () => {
    const { broker, venue } = await guarded('okx');
    venue.setPrice(48_000);
    await broker.cancelStop('stop');
    expect(venue.requests().findLast(({ method }) => method === 'POST').reply.body).toContain('51416');
  });

  it('takes 50071 to mean that the stop already rests', async () => {
    const { broker, venue } = await guarded('okx');
    venue.setFault(once({ kind: 'code', code: 50071 }));
    await expect(broker.placeStop(stop('stop'))).resolves.toBeUndefined();
  });

  it.each([
    { pnl: '-0.75', balChg: '0', posBalChg: '0' },
    { pnl: '-0.75', balChg: '-0.25', posBalChg: '' },
    { pnl: '', balChg: '-0.25', posBalChg: '-0.5' },
    { pnl: '0', balChg: '', posBalChg: '-0.75' },
  ])('reads the whole funding payment from %j', async (fields) => {
    const wrap = rewriting(/bills/, (body) => ({ ...body, data: body.data.map((row) => ({ ...row, ...fields })) }));
    const { broker, clock } = await guarded('okx', { wrap });
    clock.advance(8 * HOUR_MS);
    expect((await broker.ledger(0)).at(-1)).toMatchObject({ kind: 'funding', amount: 0.75 });
  });
});

describe("OKX's running total of liquidation penalties", () => {
  /** A long that the venue liquidates in steps, each a free sale that is reported as forced. */
  async function liquidatedInSteps() {
    let position;
    const totals = rewriting(/positions-history/, (body) => ({ ...body, data: [position] }));
    const forced = rewriting(/trade\/fills/, (body) => ({
      ...body,
      data: body.data.map((row) => (row.side === 'sell' ? { ...row, subType: '100' } : row)),
    }));
    const options = { venue: { takerFeePct: 0 }, wrap: (fetch) => totals(forced(fetch)) };
    const rig = await simulatedBroker('okx', options);
    const cTime = rig.clock.now();
    await rig.broker.send(buy('entry', 0.04));
    const step = (quantity, total) => {
      rig.clock.advance(MINUTE_MS);
      rig.venue.tradeByHand({ side: 'sell', quantity });
      position = { posId: '1', cTime, uTime: rig.clock.now(), liqPenalty: `${-total}` };
    };
    return { ...rig, step };
  }
  const fees = async (broker, since) => (await broker.ledger(since)).map(({ fee }) => fee);

  it('charges each fill only the increase, the same on every read', async () => {
    const { broker, clock, step } = await liquidatedInSteps();
    step(0.01, 3);
    expect(await fees(broker, 0)).toEqual([0, 3]);
    step(0.03, 8);
    expect(await fees(broker, clock.now())).toEqual([5]);
    expect(await fees(broker, 0)).toEqual([0, 3, 5]);
  });

  it('is shared by value after a restart', async () => {
    const { parts, clock, step } = await liquidatedInSteps();
    step(0.01, 2);
    step(0.03, 8);
    const restarted = await (await createExchange(parts)).broker();
    expect(await fees(restarted, clock.now())).toEqual([6]);
  });
});

describe("Binance's list of forced orders", () => {
  const isList = ({ path }) => path.endsWith('/forceOrders');
  const failing = (request) => (isList(request) ? { kind: 'code', code: -1000 } : undefined);
  const forcedIn = async (broker) => (await broker.ledger(0)).map(({ forced }) => forced);

  it('is not asked about our own orders and stops', async () => {
    const { broker, venue } = await guarded('binance');
    venue.setPrice(48_000);
    await broker.findStop('stop');
    expect(await forcedIn(broker)).toEqual([false, false]);
    expect(venue.requests().filter(isList)).toEqual([]);
  });

  it("hides no stop's fill when it fails, even after a restart", async () => {
    const { parts, venue } = await guarded('binance');
    venue.setPrice(48_000);
    venue.setFault(failing);
    expect(await forcedIn(await (await createExchange(parts)).broker())).toEqual([false, false]);
  });

  it.each(['liquidation', 'adl'])('is not needed to tell a forced close by %s', async (reason) => {
    const { broker, venue } = await guarded('binance');
    venue.forceClose(reason);
    venue.setFault(failing);
    expect(await forcedIn(broker)).toEqual([false, true]);
  });
});
