import { describe, expect, it } from 'vitest';
import { signalFor } from '../../sim/faults/rig.ts';
import { DAY_MS, HOUR_MS, iso, MINUTE_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { VENUE_IDS } from '../support/exchange.ts';
import { holding, isCancel, isOrder, isStop, isStopRead, started } from './support.ts';

it("places, lists and cancels a Binance stop on the algo endpoints, never the plain order's", async () => {
  const live = await holding('binance');
  await live.say('close');
  const routes = (matches) => [...new Set(live.sent(matches).map(({ method, path }) => `${method} ${path}`))];
  expect(routes(({ params }) => params.type === 'STOP_MARKET')).toEqual(['POST /fapi/v1/algoOrder']);
  expect(routes(isStopRead)).toContain('GET /fapi/v1/openAlgoOrders');
  expect(routes(isCancel)).toEqual(['DELETE /fapi/v1/algoOrder']);
  live.expectFlat();
});

describe.each(VENUE_IDS)('stops on %s', (id) => {
  it('neither doubles nor forgets a live stop that look-ups and lists deny', async () => {
    const live = await holding(id);
    live.always(isStopRead, { kind: 'stale', ageMs: HOUR_MS });
    await live.rounds(12);
    live.expectGuarded(0.04, 49_000);
    await live.say('close');
    expect(live.venue.stops()).toHaveLength(1);
    live.expectFlat();
  });

  it('moves the resting stop as it trails, placing the new one before it cancels the old', async () => {
    const live = await holding(id);
    live.venue.setPrice(52_000);
    await live.guard();
    live.expectGuarded(0.04, 51_480);
    expect(live.sent((request) => isStop(request) || isCancel(request)).map(isStop)).toEqual([true, true, false]);

    live.venue.setPrice(51_600);
    await live.guard();
    live.kill();
    live.venue.setPrice(45_000);
    expect(live.venue.fills().at(-1)).toMatchObject({ price: 51_480, sizeAfter: 0 });
  });

  it.each([
    ['new stop is placed', isStop],
    ['old stop is cancelled', isCancel],
  ])('ends flat with no order left when the exit fills as the %s', async (_, moment) => {
    const live = await holding(id);
    live.venue.setPrice(52_000);
    live.once(moment, () => {
      live.venue.setPrice(48_000);
      live.venue.setPrice(52_000);
    });
    await live.rounds(2);
    expect(live.trades()).toHaveLength(1);
    live.expectFlat();
  });

  it('cancels the stop of a closed position, which could not have opened one anyway', async () => {
    const live = await holding(id);
    live.venue.closeByHand();
    await live.guard();
    live.expectFlat();

    await live.say('open_long');
    live.venue.closeByHand();
    live.venue.setPrice(48_000);
    expect(live.venue.position()).toBeNull();
  });

  it('cannot reverse the position with a close that is sent after the stop has fired', async () => {
    const live = await holding(id);
    live.once(isOrder, () => live.venue.setPrice(48_900));
    await live.say('close');
    expect(live.sent(isOrder)).toHaveLength(2);
    expect(live.trades()).toMatchObject([{ exit_reason: 'hard_stop', exit_price: 49_000 }]);
    live.expectFlat();
  });

  it('closes the position and alerts when no stop can be placed', async () => {
    const live = await started(id, { venue: { rejectStops: true } });
    await live.say('open_long');
    expect(live.trades()).toMatchObject([{ exit_reason: 'unprotected' }]);
    expect(live.alerts()).toEqual(['stop_failed']);
    live.expectFlat();
  });

  it('closes the position when three stops in a row go unanswered', async () => {
    const live = await started(id);
    live.always(isStop, { kind: 'status', status: 503 });
    await live.say('open_long');
    await live.rounds(2);
    expect(live.trades()).toMatchObject([{ exit_reason: 'unprotected' }]);
    live.expectFlat();
  });

  it('books a close that the ledger never shows, once the venue has stood by it for ten minutes', async () => {
    const live = await holding(id);
    live.always(({ path }) => /trade\/fills|userTrades/.test(path), { kind: 'stale', ageMs: HOUR_MS });
    live.venue.closeByHand();
    for (let minute = 0; minute < 10; minute++) await live.guard(MINUTE_MS);
    expect(live.alerts()).toContain('books_disagree');
    expect(live.trades()).toEqual([]);
    await live.guard(MINUTE_MS);
    expect(live.trades()).toMatchObject([{ exit_reason: 'manual' }]);
    expect(live.venue.restingStops()).toEqual([]);
  });

  it('stays inside the rate limits while the books disagree, even at a round a second', async () => {
    const live = await holding(id);
    live.always(({ path }) => /trade\/fills|userTrades/.test(path), { kind: 'stale', ageMs: HOUR_MS });
    live.venue.closeByHand();
    await live.guard(MINUTE_MS);
    live.venue.configure({ rateLimits: true });
    for (let round = 0; round < 120; round++) await live.guard(1000);
    expect(live.sent(({ reply }) => reply.status === 429)).toEqual([]);
  });

  it('keeps the resting level when an add lands just after its position was closed', async () => {
    const live = await holding(id);
    await live.moveTo(49_500);
    live.once(isOrder, () => void live.venue.closeByHand());
    await live.say('add_long');
    await live.guard();
    expect(live.trades()).toMatchObject([{ exit_reason: 'manual' }]);
    live.expectGuarded(live.venue.position()?.quantity, 49_000);
  });

  it('trails the stop in the very round that books a late entry', async () => {
    const live = await started(id);
    live.always(({ method }) => method === 'GET' && live.sent(isOrder).length > 0, { kind: 'status', status: 503 });
    await live.say('open_long');
    live.venue.setFault();
    await live.moveTo(52_000);
    live.expectGuarded(0.04, 51_480);
  });

  it('never cancels its stop in favour of an old one that a lagging list still shows', async () => {
    const live = await holding(id);
    live.timeMs += 5000;
    await live.start();
    live.once(isCancel, { kind: 'drop-reply' });
    await live.guard();
    await live.guard(1000);
    live.always(({ method, path }) => method === 'GET' && /algo-pending|openAlgo/.test(path), {
      kind: 'stale',
      ageMs: 5000,
    });
    await live.guard(1000);
    live.expectGuarded(0.04, 49_000);
  });

  it('puts back a stop that was cancelled by hand', async () => {
    const live = await holding(id);
    live.venue.cancelByHand(live.venue.restingStops()[0].id);
    await live.guard();
    live.expectGuarded(0.04, 49_000);
  });

  it('closes in one round what a fired stop and a partial exit leave', async () => {
    const live = await holding(id, { venue: { failTriggeredStops: true } });
    live.venue.partialFillNext(0.5);
    live.venue.gapPrice(48_000);
    await live.guard();
    live.expectFlat();
  });

  it('cancels the stop of a position closed by hand, while a lost exit is still in doubt', async () => {
    const live = await holding(id);
    live.once(isOrder, () => {
      live.venue.closeByHand();
      return { kind: 'drop-request' };
    });
    await live.say('close');
    expect(live.venue.restingStops()).toEqual([]);
    await live.rounds(9);
    live.expectFlat();
  });

  it('keeps the exits in doubt few through a long outage, and closes when it ends', async () => {
    const live = await holding(id);
    live.always(() => true, { kind: 'drop-request' });
    command(live.journal, 'flatten');
    await live.rounds(50);
    expect(live.sent(isOrder)).toHaveLength(1 + 5);
    live.venue.setFault();
    await live.guard();
    live.expectFlat();
  });

  it('acts on a crossed stop in one guard round while the analyst hangs', async () => {
    const live = await holding(id, { venue: { failTriggeredStops: true } });
    const asked = new Promise((reached) => {
      live.analyst = () => new Promise((answer) => reached(answer));
    });
    const cycle = live.cycle();
    const answer = await asked;
    live.venue.gapPrice(48_500);
    await live.guard();
    live.expectFlat();

    answer(signalFor('add_long'));
    await cycle;
    live.expectFlat();
  });

  it.each([MINUTE_MS, 10 * DAY_MS])('books a stop that fired while the daemon was down for %i ms', async (downMs) => {
    const live = await holding(id);
    live.kill();
    live.timeMs += 20_000;
    live.venue.setPrice(48_000);
    const closed_at = iso(live.timeMs);
    live.timeMs += downMs;
    live.venue.setPrice(55_000);
    await live.start();
    await live.guard();
    expect(live.trades()).toMatchObject([{ exit_reason: 'hard_stop', exit_price: 49_000, closed_at }]);
    expect(live.sent(isOrder)).toHaveLength(1);
    live.expectFlat();
  });

  it('does not mark a position closed while it was down to the prices that came after', async () => {
    const live = await holding(id);
    live.kill();
    live.venue.closeByHand();
    for (const price of [100_000, 50_000]) {
      live.timeMs += 5 * MINUTE_MS;
      live.venue.setPrice(price);
    }
    await live.start();
    await live.guard();
    expect(live.trades()).toMatchObject([{ exit_reason: 'manual' }]);
    expect(live.status()).toMatchObject({ state: 'active', drawdown_pct: expect.closeTo(0.02, 6) });
  });
});
