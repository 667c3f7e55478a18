import { describe, expect, it } from 'vitest';
import { ACCOUNT } from '../../src/domain/account.ts';
import { HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { paperDaemon } from '../support/daemon.ts';
import { VENUE_IDS } from '../support/exchange.ts';
import { signal } from '../support/replay.ts';
import { holding, isOrder, isPositionRead, isStop, started } from './support.ts';

const NOON = Date.UTC(2025, 5, 2, 12, 0, 2);

async function paperLong(id) {
  const rig = await paperDaemon({ startAt: NOON, config: { exchange: { id } } });
  rig.claude.always('decide', { answer: signal('hold') }).next('decide', { answer: signal('open_long') });
  await rig.turn();
  rig.venue.setPrice(rig.status().price);
  return rig;
}

describe.each(VENUE_IDS)('limits on %s', (id) => {
  it('count a loss against what the account holds, where that is below the capital', async () => {
    const live = await holding(id, { venue: { balance: 1000 } });
    live.venue.gapPrice(42_000);
    await live.guard();
    expect(live.status()).toMatchObject({ blocked_by: ['daily_loss'], daily_loss_pct: expect.closeTo(3.2, 1) });
  });

  it('see no new loss when the capital is lowered after one', async () => {
    const live = await holding(id);
    live.venue.gapPrice(43_000);
    await live.guard();
    const { drawdown_pct, equity } = live.status();
    expect(drawdown_pct).toBeCloseTo(2.8, 1);
    live.config.limits.capital = 250;
    await live.start();
    await live.guard();
    const same = { equity: expect.closeTo(equity / 40, 6), drawdown_pct: expect.closeTo(drawdown_pct, 6) };
    expect(live.status()).toMatchObject({ state: 'active', ...same });
  });

  it('see none on paper either, where the account can still trade', async () => {
    const rig = await paperLong(id);
    rig.venue.gapPrice(rig.status().price * 0.86);
    await rig.runFor(5000, 5000);
    const { equity } = rig.status();
    rig.config.paper.equity = 250;
    await rig.restart();
    await rig.turn();
    await rig.turn();
    expect(rig.status()).toMatchObject({ state: 'active', equity: expect.closeTo(equity / 40, 1) });
  });

  it('are named in the start message when they have changed', async () => {
    const live = await holding(id);
    live.config.limits.leverage = 3;
    live.config.playbook.params.hard_stop_pct.max = 3;
    await live.start();
    live.daemon.announce();
    expect(live.log.at(-1).msg).toContain('limits.leverage 2 → 3, playbook.params.hard_stop_pct.max 4 → 3.');
  });
});

describe.each(VENUE_IDS)('the ledger on %s', (id) => {
  it.each([5 * MINUTE_MS, 2 * HOUR_MS])('books a fill once when a clock %i ms slow is put right', async (slowMs) => {
    const live = await started(id);
    live.wallAheadMs = -slowMs;
    await live.start();
    await live.say('open_long');
    for (let minute = 0; minute < 30; minute++) {
      if (minute === 16) live.wallAheadMs = 0;
      await live.guard(MINUTE_MS);
    }
    live.expectGuarded(0.04, 49_000);
    expect(live.journal.trades.fills(1)).toHaveLength(1);
  });

  it('takes over in mid-trade an account that version 0.1 stored on a slow clock', async () => {
    const live = await holding(id);
    for (let minute = 0; minute < 18; minute++) await live.guard(MINUTE_MS);
    const account = live.journal.state.get(ACCOUNT);
    account.ledger = { from: account.ledger.from - HOUR_MS, booked: [] };
    delete account.breakers.base;
    live.journal.state.set(ACCOUNT, account);
    live.wallAheadMs = -HOUR_MS;
    await live.start();
    await live.moveTo(52_000);
    live.expectGuarded(0.04, 51_480);
    expect(live.journal.trades.fills(1)).toHaveLength(1);
  });
});

describe.each(VENUE_IDS)('a restored backup on %s', (id) => {
  const backups = [
    ['in an earlier trade', holding],
    ['while flat', started],
  ];

  it.each(backups)('taken %s keeps the position and its trailed stop', async (_, begin) => {
    const live = await begin(id);
    const restore = live.backUp();
    await live.moveTo(45_000);
    await live.guard(5 * MINUTE_MS);
    await live.say('open_long');
    const { quantity } = live.venue.position();
    await live.moveTo(47_000);
    await live.moveTo(46_700);
    const orders = live.sent(isOrder).length;

    restore();
    await live.start();
    live.once(isPositionRead, { kind: 'status', status: 503 });
    await live.rounds(3);
    live.expectGuarded(quantity, 46_530);
    expect(live.sent(isOrder)).toHaveLength(orders);
    expect(live.status()).toMatchObject({ state: 'active', troubles: {} });
  });

  it("does not give a later trade the earlier one's stop level", async () => {
    const live = await holding(id);
    await live.moveTo(52_000);
    const restore = live.backUp();
    await live.say('close');
    await live.moveTo(51_000);
    await live.say('open_long');
    live.kill();
    restore();
    await live.start();
    await live.rounds(2);
    live.expectGuarded(live.venue.position()?.quantity, 49_980);
  });

  it("sends no earlier trade's stop while reads fail before it has caught up", async () => {
    const live = await holding(id);
    live.venue.cancelByHand(live.venue.restingStops()[0].id);
    live.once(isStop, { kind: 'drop-request' });
    await live.guard();
    const restore = live.backUp();
    live.venue.closeByHand();
    await live.moveTo(49_500);
    await live.guard(MINUTE_MS);
    await live.say('open_long');
    const stops = live.sent(isStop).length;

    restore();
    await live.start();
    let positionReads = 0;
    const fails = (request) => (isPositionRead(request) ? ++positionReads > 1 : /fills|userTrades/.test(request.path));
    live.always(fails, { kind: 'status', status: 503 });
    await live.rounds(2);
    expect(live.sent(isStop)).toHaveLength(stops);
  });

  it('books a loss that it missed before it trades again, though the first look-up fails', async () => {
    const live = await started(id);
    const restore = live.backUp();
    await live.say('open_long');
    await live.moveTo(48_000);
    await live.guard(MINUTE_MS);
    restore();
    await live.start();
    live.once(({ path }) => path.endsWith('/order'), { kind: 'status', status: 503 });
    await live.guard();
    expect(live.trades()).toHaveLength(1);
    live.expectFlat();
  });

  it('does not drop a flatten that comes while the venue cannot be read', async () => {
    const live = await started(id);
    const restore = live.backUp();
    await live.say('open_long');
    restore();
    await live.start();
    command(live.journal, 'flatten');
    live.always(isPositionRead, { kind: 'status', status: 503 });
    await live.guard();
    live.venue.setFault();
    await live.guard();
    live.expectFlat();
  });
});

describe.each(VENUE_IDS)('one wrong price on %s', (id) => {
  it.each([10, 0.1])(
    'of %d times the true one changes nothing, and a real crash is obeyed in a round',
    async (factor) => {
      const live = await holding(id, { venue: { failTriggeredStops: true } });
      live.venue.spoilNextPrice(factor);
      await live.rounds(2);
      live.expectGuarded(0.04, 49_000);
      expect(live.status().drawdown_pct).toBeLessThan(0.1);
      live.venue.gapPrice(40_000);
      await live.guard();
      live.expectFlat();
    },
  );

  it.each([10, 0.1])('of %d times the true one does not close a paper position', async (factor) => {
    const rig = await paperLong(id);
    rig.venue.spoilNextPrice(factor);
    await rig.runFor(10_000, 5000);
    expect(rig.status()).toMatchObject({ state: 'active', position: { side: 'long', trailing: false } });
  });
});
