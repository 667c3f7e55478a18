// What a phone is told when a real venue fills in part, answers late or does not answer.
import { describe, expect, test } from 'vitest';
import { HOUR_MS } from '../../src/lib/time.ts';
import { command, readControl } from '../../src/loop/control.ts';
import { holding, isOrder, started } from '../execute/support.ts';
import { VENUE_IDS } from '../support/exchange.ts';

const ACTIONS = ['entry', 'reduce', 'stop', 'pending', 'unfilled', 'close'];
const told = (live) => live.log.filter(({ event }) => ACTIONS.includes(event)).map(({ msg }) => msg);
const starting = (...texts) => texts.map((text) => expect.stringMatching(new RegExp(`^${text}`)));

describe.each(VENUE_IDS)('on %s', (id) => {
  test('an entry that fills in part is one message, with the size and stop that the venue holds', async () => {
    const live = await started(id);
    live.venue.partialFillNext(0.5);
    await live.say('open_long');
    await live.rounds(10);
    expect(told(live)).toEqual([
      expect.stringMatching(
        /^OPENED LONG: bought 0.02 BTC at 50000, stop 49000\. At risk: 20\.99 USDT .* Trailing starts at 51000, .* Only 0.02 of the 0.04 BTC ordered has filled\. .* Reason: /,
      ),
    ]);
  });

  test('an order in doubt is announced, and then its fill or that it has none', async () => {
    const live = await started(id);
    live.once(isOrder, { kind: 'drop-request' });
    await live.say('open_long');
    await live.rounds(9);
    live.once(isOrder, { kind: 'delay', ms: 9000 });
    await live.say('open_long');
    await live.rounds(3);
    expect(told(live)).toEqual(starting('ORDER IN DOUBT', 'NO TRADE', 'ORDER IN DOUBT', 'OPENED LONG: bought 0.04 '));
    expect(live.log.findLast(({ event }) => event === 'decision').msg).toMatch(/^Analyst .* order was sent/);
  });

  test('a trade that ends before its entry is known asks for nothing', async () => {
    const live = await started(id);
    live.once(isOrder, () => {
      live.always(({ method }) => method === 'GET', { kind: 'status', status: 503 });
    });
    await live.say('open_long');
    live.venue.setPrice(48_000);
    live.venue.setFault();
    await live.rounds(10);
    live.expectFlat();
    expect(told(live)).toEqual(starting('NOTHING TO DO'));
  });

  test('an exit in two fills is one message, with the reason of the signal', async () => {
    const live = await holding(id);
    live.venue.partialFillNext(0.5);
    await live.say('close');
    await live.rounds(10);
    expect(told(live).slice(1)).toEqual(starting("CLOSED LONG: sold 0.04 BTC at 50000. .*analyst's signal.* Reason: "));
  });

  test('a close that the venue holds up is urgent, outlasts a restart and does not pause', async () => {
    const live = await holding(id);
    live.always(isOrder, { kind: 'status', status: 503 });
    command(live.journal, 'close');
    await live.rounds(9);
    expect(live.log.find(({ event }) => event === 'pending')).toMatchObject({ level: 50, role: 'exit' });
    await live.start();
    await live.rounds(2);
    live.venue.setFault();
    await live.rounds(12);
    live.expectFlat();
    expect(told(live).slice(1)).toEqual(starting('CLOSE LONG NOW', "EXIT CONFIRMED.*a person's close"));
    expect(readControl(live.journal).paused).toBe(false);
    expect(await live.say('open_long')).toMatchObject({ executed: true });
  });

  test('a part sold by hand is announced, and the exit names what was left', async () => {
    const live = await holding(id);
    live.venue.tradeByHand({ side: 'sell', quantity: 0.01 });
    await live.rounds(3);
    await live.moveTo(50_400);
    await live.say('close');
    expect(told(live).slice(1)).toEqual(
      starting('REDUCED LONG: sold 0.01 BTC at 50000, stop 49000 for all 0.03 ', 'CLOSED LONG: sold 0.03 BTC at 50400'),
    );
  });
});

test('the stop is announced when it arms, after half its distance, and otherwise within the hour', async () => {
  const live = await holding('okx');
  for (const price of [50_900, 51_000, 51_100, 51_200, 51_300, 51_310]) await live.moveTo(price);
  await live.start();
  await live.guard();
  expect(told(live)).toHaveLength(3);
  await live.guard(HOUR_MS);
  expect(told(live).slice(1)).toEqual(
    starting(
      'STOP MOVED to 50490 .*was 49000.*locks in 17.59 .* is armed',
      'STOP MOVED to 50787 ',
      'STOP MOVED to 50796.9 ',
    ),
  );
});

test('a position from before the stop was announced gets its stop and rules once, and no second entry', async () => {
  const live = await holding('okx');
  live.journal.db.exec("DELETE FROM state WHERE key = 'announced'");
  await live.start();
  await live.rounds(3);
  expect(told(live).slice(1)).toEqual(starting('STOP STAYS at 49000 .*Trailing starts at 51000'));
});
