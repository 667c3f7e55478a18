import { describe, expect, it } from 'vitest';
import { signalFor } from '../../sim/faults/rig.ts';
import { HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { VENUE_IDS } from '../support/exchange.ts';
import { holding, isCancel, isOrder, isStop, started } from './support.ts';

describe.each(VENUE_IDS)('a position on %s', (id) => {
  it('gets its stop in the request after the entry, though every read is then refused', async () => {
    const live = await started(id);
    const limited = { kind: 'status', status: 429, retryAfterSeconds: 60 };
    live.always(({ method }) => method === 'GET' && live.sent(isOrder).length > 0, limited);
    await live.say('open_long');
    const requests = live.venue.requests();
    expect(isStop(requests[requests.findIndex(isOrder) + 1])).toBe(true);
    expect(live.venue.restingStops()).toMatchObject([{ quantity: 0.04, triggerPrice: 49_000 }]);

    await live.start().catch(() => {});
    await live.guard();
    expect(live.venue.earlyRequests()).toBe(0);
  });

  it('brings an urgent alert at once if its stop is held up, and another if the daemon then stops', async () => {
    const live = await started(id);
    live.once(isStop, { kind: 'status', status: 429, retryAfterSeconds: 60 });
    await live.say('open_long');
    expect(live.alerts()).toEqual(['stop_failed']);
    await live.daemon.windDown(async () => false);
    expect(live.daemon.signOff()).toBe(false);
    expect(live.alerts()).toContain('unsafe_shutdown');
  });

  it('gets a stop for an add that a crash cut off, though every read fails after the restart', async () => {
    const live = await holding(id);
    live.shouldKill = (moment, target) => moment === 'after' && target === 'venue';
    await live.say('add_long');
    live.shouldKill = () => false;
    await live.start();
    live.always(({ method }) => method === 'GET', { kind: 'status', status: 503 });
    await live.guard();
    expect(live.venue.position().quantity).toBeGreaterThan(0.04);
    expect(live.venue.restingStops().at(-1)).toMatchObject({ quantity: live.venue.position().quantity });
  });

  it('is not opened once the daemon has been told to stop', async () => {
    const live = await started(id);
    await live.daemon.windDown(async () => false);
    expect((await live.say('open_long')).block.rule).toBe('interrupted');
    expect(live.daemon.signOff()).toBe(true);
  });

  it('is guarded, and each candle decided, when the clock steps back or the machine sleeps', async () => {
    const live = await holding(id);
    live.wallAheadMs = -10 * MINUTE_MS;
    await live.moveTo(52_000);
    expect(await live.say('hold')).toMatchObject({ answered: true, time: live.timeMs - 2000 });

    live.timeMs += 72 * HOUR_MS;
    live.sleptMs += 72 * HOUR_MS;
    await live.moveTo(53_000);
    live.expectGuarded(0.04, 52_470);
    expect((await live.say('hold')).time).toBe(live.timeMs - 2000);
  });

  it('keeps trailing and can be closed on a damaged journal, which takes no new risk', async () => {
    const live = await holding(id);
    const saying = (action) => live.say(action).catch((error) => expect(error.code).toBe('SQLITE_CORRUPT'));
    live.journalDamaged = true;
    await live.moveTo(52_000);
    expect(live.venue.restingStops()).toMatchObject([{ triggerPrice: 51_480 }]);
    expect(live.alerts()).toEqual(['journal']);
    await saying('add_long');
    expect(live.sent(isOrder)).toHaveLength(1);
    await saying('close');
    expect([...live.venue.positions(), ...live.venue.restingStops()]).toEqual([]);
  });

  it('always has a stop while a second daemon runs from a copy of the journal, and both alert', async () => {
    const first = await holding(id);
    const second = first.copy();
    first.timeMs += 1234;
    await second.start();
    const resting = [];
    first.venue.setFault(() => void resting.push(first.venue.restingStops().length));
    for (const price of [50_000, 52_000, 52_000, 52_500, 53_000]) {
      await first.moveTo(price);
      await second.guard(0);
    }
    expect(Math.min(...resting)).toBe(1);
    expect(first.venue.restingStops()).toMatchObject([{ triggerPrice: 52_470 }, { triggerPrice: 52_470 }]);
    expect([first.alerts(), second.alerts()]).toEqual([['second_daemon'], ['second_daemon']]);
    expect((await first.say('add_long')).block.rule).toBe('foreign_activity');
  });

  it('shows a second daemon to both before either trades, and keeps one stop once it is gone', async () => {
    const first = await holding(id);
    const second = first.copy();
    first.timeMs += 1234;
    await second.start();
    for (const live of [second, first, second]) {
      first.timeMs += 1000;
      await live.guard(0);
    }
    expect([first.alerts(), second.alerts()]).toEqual([['second_daemon'], ['second_daemon']]);
    command(first.journal, 'resume');
    await first.rounds(2);
    first.expectGuarded(0.04, 49_000);
    expect(first.status().troubles).toEqual({});
  });

  it('is not opened while a rate limit would hold back its stop', async () => {
    const live = await started(id);
    live.once(isStop, { kind: 'status', status: 429, retryAfterSeconds: 200 });
    await live.say('open_long');
    live.venue.closeByHand();
    await live.say('open_long');
    await live.say('open_long');
    expect(live.sent(isOrder).filter(({ body, query }) => /en\d+\b/.test(body + query))).toHaveLength(1);
  });

  it('is opened at the configured leverage after 75x was set in the app', async () => {
    const live = await started(id);
    live.venue.setLeverageByHand(75);
    await live.say('open_long');
    expect(live.venue.position()).toMatchObject({ isolatedMargin: 1000 });
  });

  it('is still guarded by a daemon whose start-up checks now fail, which is halted', async () => {
    const live = await holding(id);
    live.venue.configure({ canWithdraw: true });
    await live.start();
    await live.moveTo(52_000);
    live.expectGuarded(0.04, 51_480);
    await live.say('add_long');
    expect(live.sent(isOrder)).toHaveLength(1);
    expect(live.status().state).toBe('halted');
  });

  it('is not opened, and the bot halts until a resume, when an account setting refuses the entry', async () => {
    const live = await started(id);
    live.venue.configure({ entryRefusalCode: { okx: 54092, binance: -4411 }[id] });
    await live.say('open_long');
    await live.rounds(2);
    expect(live.status()).toMatchObject({
      state: 'halted',
      troubles: { venue_config: expect.stringMatching(/TradFi/) },
    });
    command(live.journal, 'resume');
    await live.guard();
    expect(live.status().state).toBe('active');
  });

  it('follows a wider price step and size step', async () => {
    const live = await holding(id);
    live.venue.changeContract({ tick: 100, step: 0.01 });
    await live.moveTo(52_000);
    live.expectGuarded(0.04, 51_500);
    expect(live.status().position.stop_price).toBe(51_500);
    await live.say('close');
    await live.say('open_long');
    live.expectGuarded(0.03);
  });

  it('has its stop amended or replaced where a second is refused, and shows the level that rests', async () => {
    const live = await holding(id, { venue: { rejectSecondStop: true } });
    await live.moveTo(51_500);
    live.expectGuarded(0.04, 50_985);

    live.always(({ method }) => method !== 'GET', { kind: 'status', status: 503 });
    await live.moveTo(52_000);
    expect(live.status().position).toMatchObject({ stop_price: 50_985, stop_resting: true });
  });
});

describe('on Binance', () => {
  it('a position has a stop from the moment that a delayed entry arrives', async () => {
    const live = await started('binance');
    live.once(isOrder, { kind: 'delay', ms: 3000 });
    await live.say('open_long');
    live.timeMs += 3000;
    expect(live.venue.position().quantity).toBe(0.04);
    expect(live.venue.restingStops()).toMatchObject([{ quantity: 0.04 }]);
  });

  it('a stop that must be replaced after a restore keeps its level', async () => {
    const live = await holding('binance', { venue: { rejectSecondStop: true } });
    live.once(isStop, { kind: 'drop-request' });
    await live.moveTo(51_500);
    const restore = live.backUp();
    live.venue.changeContract({ step: 0.003 });
    await live.moveTo(53_000);
    await live.moveTo(52_600);
    restore();
    await live.start();
    await live.rounds(2);
    expect(live.venue.restingStops()).toMatchObject([{ triggerPrice: 52_470 }]);
  });

  it('the loosest stop makes room for a new one that the venue refuses', async () => {
    const live = await holding('binance');
    live.once(isCancel, { kind: 'drop-request' });
    await live.moveTo(51_500);
    live.venue.configure({ rejectStops: true });
    await live.moveTo(52_000);
    expect(live.venue.restingStops()).toMatchObject([{ triggerPrice: 50_985 }]);
  });

  it('stops that cannot be cancelled bring an alert, stay few, and block the next entry', async () => {
    const live = await holding('binance');
    live.venue.configure({ denyCancels: true });
    for (let step = 0; step < 13; step++) await live.moveTo(52_000 + 100 * step);
    expect(live.venue.restingStops()).toHaveLength(4);
    expect(live.alerts()).toEqual(['stray_stop']);
    await live.say('close');
    expect((await live.say('open_long')).block.rule).toBe('unsettled');

    live.venue.configure({ denyCancels: false });
    await live.say('open_long');
    await live.guard();
    live.expectGuarded(0.038);
    expect(live.status().troubles).toEqual({});
  });

  it("no entry is sent once another program has nearly used up the address's request weight", async () => {
    const live = await started('binance');
    live.analyst = async () => {
      const { venue } = live;
      let used = 0;
      while (used < 2200) used = (await venue.fetch('http://venue/fapi/v1/time')).headers.get('x-mbx-used-weight-1m');
      return signalFor('open_long');
    };
    await live.cycle();
    expect(live.sent(isOrder)).toEqual([]);
    expect((await live.say('open_long')).executed).toBe(true);
  });

  it('an exit that a limit order blocks brings an urgent alert that names the order', async () => {
    const live = await holding('binance', { venue: { limitsBlockCloses: true } });
    const order = live.venue.tradeByHand({ side: 'sell', quantity: 0.04, reduceOnly: true, limitPrice: 60_000 });
    command(live.journal, 'flatten');
    await live.guard();
    expect(live.status().troubles.exit_blocked).toContain(`Cancel order ${order}`);

    live.venue.cancelByHand(order);
    const next = live.venue.tradeByHand({ side: 'sell', quantity: 0.04, reduceOnly: true, limitPrice: 61_000 });
    await live.rounds(2);
    expect(live.status().troubles.exit_blocked).toContain(`Cancel order ${next}`);
    expect(live.alerts().filter((alert) => alert === 'exit_blocked')).toHaveLength(2);

    live.venue.cancelByHand(next);
    await live.guard();
    live.expectFlat();
    expect(live.status().troubles).toEqual({});
  });
});
