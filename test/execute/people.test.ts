import { describe, expect, it } from 'vitest';
import { ACCOUNT } from '../../src/domain/account.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { VENUE_IDS } from '../support/exchange.ts';
import { holding, isOrder, started, unstarted } from './support.ts';

describe.each(VENUE_IDS)('commands on %s', (id) => {
  it('pauses and resumes within a guard round, and goes on guarding meanwhile', async () => {
    const live = await holding(id);
    const obeyed = () => live.log.filter(({ event }) => event === 'control').map((line) => line.command);
    command(live.journal, 'pause');
    live.venue.setPrice(52_000);
    await live.guard();
    expect(obeyed()).toEqual(['pause']);
    expect((await live.say('add_long')).block.rule).toBe('paused');
    live.expectGuarded(0.04, 51_480);

    command(live.journal, 'resume');
    await live.guard();
    expect(obeyed()).toEqual(['pause', 'resume']);
    expect(await live.say('add_long')).toMatchObject({ executed: true });
  });

  it('flattens within a guard round, and stays paused through a restart', async () => {
    const live = await holding(id);
    command(live.journal, 'flatten');
    await live.guard();
    live.expectFlat();
    expect(live.trades()).toMatchObject([{ exit_reason: 'flatten' }]);
    await live.start();
    expect((await live.say('open_long')).block.rule).toBe('paused');
  });

  it('closes an entry that arrives after a flatten', async () => {
    const live = await started(id);
    live.once(isOrder, { kind: 'delay', ms: 9000 });
    await live.say('open_long');
    command(live.journal, 'flatten');
    await live.rounds(2);
    expect(live.trades()).toMatchObject([{ exit_reason: 'flatten' }]);
    live.expectFlat();
  });

  it('is halted while the venue refuses its key', async () => {
    const live = await holding(id);
    live.venue.configure({ apiKey: 'replaced' });
    await live.guard();
    expect(live.status().state).toBe('halted');
    live.venue.configure({ apiKey: 'test' });
    await live.guard();
    expect(live.status().state).toBe('active');
    live.expectGuarded(0.04);
  });

  it('refuses a key that may withdraw, before it changes anything', async () => {
    const live = unstarted(id, { venue: { canWithdraw: true } });
    await expect(live.start()).rejects.toThrow(/may withdraw/);
    expect(live.sent(({ method }) => method !== 'GET')).toEqual([]);
  });
});

describe.each(VENUE_IDS)("someone else's trades on %s", (id) => {
  it('leaves their size alone, blocks new risk, alerts, and keeps the stop on its own part', async () => {
    const live = await holding(id);
    live.venue.tradeByHand({ side: 'buy', quantity: 0.1 });
    expect((await live.say('add_long')).block.rule).toBe('foreign_activity');
    expect(live.alerts()).toEqual(['foreign_activity']);
    expect(live.venue.restingStops()).toMatchObject([{ quantity: 0.04, triggerPrice: 49_000 }]);

    command(live.journal, 'flatten');
    await live.rounds(3);
    expect(live.venue.position().size).toBe(0.1);
    expect(live.venue.restingStops()).toEqual([]);
    expect(live.trades()).toMatchObject([{ quantity: 0.04, net_pnl: -2 }]);
  });

  it('does not follow its fired stop with an exit that would close their size', async () => {
    const live = await holding(id);
    live.venue.tradeByHand({ side: 'buy', quantity: 0.1 });
    await live.guard();
    live.venue.setPrice(48_000);
    await live.rounds(10);
    expect(live.venue.position().size).toBe(0.1);
    expect(live.trades()).toMatchObject([{ exit_reason: 'hard_stop' }]);
  });

  it.each([10_000, HOUR_MS])('leaves alone what they bought after its stop fired, %i ms into downtime', async (ms) => {
    const live = await holding(id);
    live.kill();
    live.venue.setPrice(48_000);
    live.venue.tradeByHand({ side: 'buy', quantity: 0.1, marginMode: 'isolated' });
    live.timeMs += ms;
    await live.start();
    await live.rounds(2);
    expect(live.venue.position().size).toBe(0.1);
  });

  it('leaves alone what they bought just after its stop fired, between two rounds', async () => {
    const live = await holding(id);
    live.venue.setPrice(48_000);
    live.venue.tradeByHand({ side: 'buy', quantity: 0.1, marginMode: 'isolated' });
    await live.rounds(2);
    expect(live.venue.position().size).toBe(0.1);
  });

  it('leaves their resting order alone, and takes no risk until it is gone', async () => {
    const live = await started(id);
    const order = live.venue.tradeByHand({ side: 'buy', quantity: 0.01, limitPrice: 40_000 });
    expect((await live.say('open_long')).block.rule).toBe('foreign_activity');
    live.venue.cancelByHand(order);
    await live.say('open_long');
    live.expectGuarded(0.04);
  });

  it('rests a stop behind the price while an exit beside their size is in doubt, and sends no second', async () => {
    const live = await holding(id, { venue: { failTriggeredStops: true } });
    live.venue.tradeByHand({ side: 'buy', quantity: 0.1 });
    await live.guard();
    live.once(isOrder, { kind: 'delay', ms: 9000 });
    live.venue.gapPrice(48_000);
    await live.rounds(2);
    expect(live.venue.restingStops()).toMatchObject([{ quantity: 0.04, triggerPrice: 47_760 }]);
    await live.rounds(2);
    expect(live.venue.position().size).toBe(0.1);
    expect(live.venue.restingStops()).toEqual([]);
  });

  it('resizes its stop when they close part of its position', async () => {
    const live = await holding(id);
    live.venue.tradeByHand({ side: 'sell', quantity: 0.01, reduceOnly: true });
    await live.guard();
    live.expectGuarded(0.03, 49_000);
  });
});

it("does not take a cross-margin trade on OKX for a close of its own position while the trade's bill lags", async () => {
  const live = await holding('okx');
  await live.guard(50_000);
  live.venue.tradeByHand({ side: 'sell', quantity: 0.04, marginMode: 'cross' });
  live.once(({ path }) => path.endsWith('bills'), { kind: 'stale', ageMs: 11_000 });
  await live.guard(10_000);
  await live.guard(HOUR_MS);
  expect(live.trades()).toEqual([]);
  expect(live.venue.restingStops()).toMatchObject([{ quantity: 0.04 }]);
});

it.each(VENUE_IDS)('takes back and guards a position on %s that a restored backup does not know of', async (id) => {
  const live = await started(id, { venue: { fillRows: 2 } });
  const backup = live.journal.state.get(ACCOUNT);
  await live.say('open_long');
  live.journal.db.exec('DELETE FROM fills; DELETE FROM orders; DELETE FROM trades; DELETE FROM decisions');
  live.journal.state.set(ACCOUNT, backup);
  await live.start();
  await live.guard();
  live.expectGuarded(0.04);
  expect(live.status().state).toBe('active');
});

describe.each(VENUE_IDS)('a full disk on %s', (id) => {
  /** Every page is taken, and so is every later write of the account. */
  function fillDisk({ db }) {
    db.exec('CREATE TABLE ballast (bytes)');
    db.exec('CREATE TRIGGER grow AFTER UPDATE ON state BEGIN INSERT INTO ballast VALUES (zeroblob(20000)); END');
    db.pragma('max_page_count = 1');
    return () => db.pragma('max_page_count = 1000000');
  }

  it('takes no new risk, keeps stops and exits working, and stores it all once there is room', async () => {
    const live = await holding(id);
    const freeDisk = fillDisk(live.journal);
    await live.say('add_long');
    expect(live.sent(isOrder)).toHaveLength(1);
    expect(live.alerts()).toEqual(['journal']);

    live.venue.setPrice(52_000);
    await live.guard();
    live.expectGuarded(0.04, 51_480);
    await live.say('close');
    expect(live.venue.position()).toBeNull();
    expect(live.log.filter(({ event }) => event === 'close')).toHaveLength(1);

    freeDisk();
    await live.guard();
    expect(live.trades()).toMatchObject([{ exit_reason: 'signal', exit_price: 52_000 }]);
    live.expectFlat();
  });

  it("knows an exit that it could not store for its own, beside someone else's size", async () => {
    const live = await holding(id);
    live.venue.tradeByHand({ side: 'buy', quantity: 0.1 });
    await live.guard();
    const freeDisk = fillDisk(live.journal);
    await live.say('close');
    live.kill();
    freeDisk();
    await live.start();
    await live.guard();
    expect(live.trades()).toMatchObject([{ exit_reason: 'signal', net_pnl: -2 }]);
    expect(live.venue.restingStops()).toEqual([]);
  });

  it("recovers from the venue's records if it is killed before there is room", async () => {
    const live = await holding(id);
    const freeDisk = fillDisk(live.journal);
    live.venue.setPrice(52_000);
    await live.guard();
    live.kill();
    freeDisk();
    await live.start();
    await live.guard();
    live.expectGuarded(0.04, 51_480);
  });
});
