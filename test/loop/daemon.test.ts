import { describe, expect, it } from 'vitest';
import { journalSeries } from '../../src/backtest/journal-series.ts';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { candleAt, seriesOf } from '../../src/domain/candles.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { DAY_MS, HOUR_MS, iso, MINUTE_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { paperDaemon } from '../support/daemon.ts';
import { VENUE_IDS } from '../support/exchange.ts';
import { rss } from '../support/feed.ts';
import { FIRST, replayOf, START, signal, warmedUp } from '../support/replay.ts';

const NOON = Date.UTC(2025, 5, 2, 12, 0, 2);
const say = (action) => ({ answer: signal(action) });

/** A daemon that has just opened a long, with the venue's price held at `price`. */
async function inALong(options = {}) {
  const rig = await paperDaemon({ startAt: NOON, ...options });
  rig.claude.always('decide', say('hold')).next('decide', say('open_long'));
  await rig.turn();
  const price = rig.wired().daemon.loop.store.account.price;
  rig.venue.setPrice(price);
  expect(rig.status().position.side).toBe('long');
  return { ...rig, price };
}

describe.each(VENUE_IDS)('on %s, the daemon', (id) => {
  const config = { exchange: { id } };

  it('makes the same decisions and trades as a replay of the same prices', async () => {
    // One price to a minute, so that a poll a minute and a walk through the candles see the same stream.
    const { series: wandering } = syntheticMarket({ seed: 11, days: 30, stepMs: 20 * MINUTE_MS });
    const candles = Array.from(wandering.close, (close, index) => {
      const price = Math.round(close);
      return {
        time: START + index * MINUTE_MS,
        open: price,
        high: price,
        low: price,
        close: price,
        volume: wandering.volume[index],
      };
    });
    const series = seriesOf(candles, MINUTE_MS);
    const given = { ...config, timeframe: '5m', analyst: { kind: 'rules' } };
    const rig = await paperDaemon({
      startAt: START + 500 * MINUTE_MS,
      venue: { candles: series, fundingRate: 0 },
      config: given,
    });
    await rig.turn();
    for (let minute = 501; minute < candles.length; minute++) {
      rig.clock.advance(MINUTE_MS);
      // As in a replay, the analyst is asked before the first price of the new candle is seen.
      const { daemon } = rig.wired();
      await daemon.learn();
      await daemon.cycle();
      await daemon.guard();
    }

    const replayed = await replayOf({ series, config: given, contract: rig.wired().setup.contract });
    const trades = rig.trades();
    expect(trades.length).toBeGreaterThan(5);
    expect(rig.decisions()).toEqual(replayed.decisions.slice(0, -1));
    expect(trades).toEqual(replayed.trades.slice(0, trades.length));
  });

  it('leaves out the candle that is still forming', async () => {
    const rig = await paperDaemon({ startAt: NOON + 30 * MINUTE_MS, config });
    await rig.turn();
    const { journal } = rig.wired();
    expect(rig.decisions().map(({ time }) => time)).toEqual(['2025-06-02T12:00:00Z']);
    expect(iso(journal.decisions.byId(1).input.snapshot.time)).toBe('2025-06-02T11:00:00Z');
    expect(iso(journal.candles.span(HOUR_MS).last)).toBe('2025-06-02T11:00:00Z');
  });

  it('settles a stop that was hit while it was down, from the candles it missed', async () => {
    const rig = await inALong({ config });
    const stop = rig.status().position.stop_price;
    rig.clock.advance(10 * MINUTE_MS);
    rig.venue.setPrice(rig.price * 0.975);
    rig.clock.advance(10 * MINUTE_MS);
    rig.venue.setPrice(rig.price * 1.01);
    await rig.restart(10 * MINUTE_MS);
    await rig.turn();

    const [trade] = rig.trades();
    expect(trade).toMatchObject({ exit_reason: 'hard_stop', review: { outcome: 'loss' } });
    expect(trade.closed_at).toMatch(/^2025-06-02T12:10/);
    expect(trade.exit_price).toBeLessThan(stop);
    expect(trade.exit_price).toBeGreaterThan(rig.price * 0.974);
  });

  it('pays each funding once, running or down', async () => {
    const rig = await inALong({ config, venue: { fundingRate: 0.001 } });
    await rig.runFor(5 * HOUR_MS, 10 * MINUTE_MS);
    await rig.restart(16 * HOUR_MS);
    await rig.turn();
    const { quantity } = rig.status().position;
    expect(rig.wired().journal.trades.totals().funding).toBeCloseTo(3 * 0.001 * quantity * rig.price, 6);
  });
});

describe('after a restart', () => {
  it('the stop, best price, add count and breakers are as before', async () => {
    const rig = await inALong({ config: { limits: { max_drawdown_pct: 0.1 } } });
    rig.claude.next('decide', say('add_long'));
    await rig.runFor(HOUR_MS, 30 * MINUTE_MS);
    for (const gain of [1.04, 1.033]) {
      rig.clock.advance(5000);
      rig.venue.setPrice(rig.price * gain);
      await rig.turn();
    }
    const before = rig.status();
    expect(before).toMatchObject({
      state: 'reducing',
      blocked_by: ['drawdown'],
      position: { adds: 1, trailing: true },
    });

    await rig.restart();
    await rig.turn();
    expect(rig.status()).toEqual(before);
    command(rig.wired().journal, 'resume');
    await rig.turn();
    expect(rig.status()).toMatchObject({ state: 'active', drawdown_pct: 0 });
  });

  it('a new capital is no profit, no loss and no drawdown', async () => {
    const rig = await paperDaemon({ startAt: NOON });
    rig.claude.always('decide', say('hold'));
    await rig.turn();
    rig.config.paper.equity = 2000;
    await rig.restart(HOUR_MS);
    await rig.turn();
    expect(rig.wired().journal.equity.all()).toMatchObject([{ equity: 2000 }, { equity: 2000 }]);
    expect(rig.status()).toMatchObject({ equity: 2000, drawdown_pct: 0, state: 'active' });
  });

  it('no candle is decided twice, and missed ones are not decided at all', async () => {
    const rig = await paperDaemon({ startAt: NOON });
    await rig.turn();
    await rig.restart(MINUTE_MS);
    await rig.turn();
    await rig.restart(5 * HOUR_MS);
    await rig.turn();
    expect(rig.decisions().map(({ time }) => time)).toEqual(['2025-06-02T12:00:00Z', '2025-06-02T17:00:00Z']);
    expect(rig.claude.asked('decide')).toHaveLength(2);
  });
});

describe('the daemon takes no new risk', () => {
  it('on a feed that repeats one price, and says so', async () => {
    const rig = await paperDaemon({ startAt: NOON + 30 * MINUTE_MS });
    rig.claude.always('decide', say('open_long')).next('decide', say('hold'));
    await rig.turn();
    rig.venue.setPrice(rig.status().price);
    await rig.runFor(30 * MINUTE_MS, 30_000);
    expect(rig.decisions().at(-1)).toMatchObject({ blocked_by: 'stale_data', executed: false });
    expect(rig.claude.asked('decide')).toHaveLength(1);
    expect(rig.logs.filter(({ trouble }) => trouble === 'market_data')).toHaveLength(1);
    expect(rig.status()).toMatchObject({ position: null, state: 'reducing' });
  });

  it('while the venue is down, asks no model, and recovers', async () => {
    const rig = await paperDaemon({ startAt: NOON });
    rig.claude.always('decide', say('hold'));
    await rig.turn();
    rig.venue.setFault(() => ({ kind: 'status', status: 503 }));
    await rig.runFor(90 * MINUTE_MS);
    rig.venue.setFault(undefined);
    await rig.runFor(31 * MINUTE_MS);
    expect(rig.decisions().map(({ blocked_by }) => blocked_by)).toEqual([null, 'stale_data', null]);
    expect(rig.claude.asked('decide')).toHaveLength(2);
    expect(rig.status().state).toBe('active');
  });

  it('on a reply that comes too late', async () => {
    const rig = await paperDaemon({ startAt: NOON });
    rig.claude.next('decide', () => {
      rig.clock.advance(6 * MINUTE_MS);
      return say('open_long');
    });
    await rig.turn();
    expect(rig.decisions()).toMatchObject([{ action: 'open_long', blocked_by: 'late' }]);
  });

  it('on a signal that a pause overtook', async () => {
    const rig = await paperDaemon({ startAt: NOON });
    rig.claude.next('decide', () => {
      command(rig.wired().journal, 'pause');
      return say('open_long');
    });
    await rig.turn();
    await rig.runFor(2 * HOUR_MS, 30 * MINUTE_MS);
    expect(rig.decisions().map(({ blocked_by }) => blocked_by)).toEqual(['paused', 'paused', 'paused']);
    expect(rig.claude.asked('decide')).toHaveLength(1);
  });

  it('when every news source is down', async () => {
    const services = { 'feed.test': async () => new Response('', { status: 500 }) };
    const rig = await paperDaemon({ startAt: NOON, services, config: { news: { feeds: ['https://feed.test/rss'] } } });
    rig.claude.always('decide', say('open_long')).next('decide', say('hold'));
    await rig.turn();
    await rig.runFor(HOUR_MS, 10 * MINUTE_MS);
    expect(rig.decisions().at(-1).blocked_by).toBe('news_down');
  });
});

describe('the daemon', () => {
  it('tries again for a candle that one failed request would have lost', async () => {
    const rig = await paperDaemon({ startAt: NOON + 30 * MINUTE_MS });
    rig.claude.always('decide', say('hold'));
    rig.venue.setFault(() => ({ kind: 'status', status: 503 }));
    await rig.turn();
    rig.venue.setFault(undefined);
    await rig.runFor(10_000, 10_000);
    expect(rig.decisions()).toMatchObject([{ time: '2025-06-02T12:00:00Z', answered: true }]);
  });

  it('closes on a late reply, since that can only lower risk', async () => {
    const rig = await inALong();
    rig.claude.next('decide', () => {
      rig.clock.advance(6 * MINUTE_MS);
      return say('close');
    });
    await rig.runFor(HOUR_MS, HOUR_MS);
    expect(rig.trades()).toMatchObject([{ exit_reason: 'signal' }]);
  });

  it('fills no paper exit at an old price while the feed is down', async () => {
    const rig = await inALong();
    rig.venue.setFault(() => ({ kind: 'status', status: 503 }));
    await rig.runFor(5 * MINUTE_MS);
    rig.venue.setPrice(rig.price * 0.9);
    command(rig.wired().journal, 'flatten');
    await rig.runFor(5 * MINUTE_MS);
    rig.venue.setFault(undefined);
    await rig.runFor(MINUTE_MS);
    expect(rig.trades()).toHaveLength(1);
    expect(rig.trades()[0].exit_price).toBeLessThan(rig.price * 0.98);
  });

  it('does not give up on the prices that it missed over a short outage', async () => {
    const rig = await inALong();
    rig.clock.advance(10 * MINUTE_MS);
    rig.venue.setPrice(rig.price * 0.97);
    rig.clock.advance(10 * MINUTE_MS);
    rig.venue.setPrice(rig.price);
    await rig.restart(10 * MINUTE_MS);
    rig.venue.setFault(({ path }) => (path.includes('candles') ? { kind: 'status', status: 503 } : undefined));
    await rig.runFor(MINUTE_MS, 5000);
    rig.venue.setFault(undefined);
    await rig.runFor(5000, 5000);
    expect(rig.trades()).toMatchObject([{ exit_reason: 'hard_stop' }]);
  });

  it('pays funding that falls due in a restart of seconds', async () => {
    const rig = await inALong({ venue: { fundingRate: 0.001 } });
    await rig.runFor(4 * HOUR_MS - 12_000, 4 * HOUR_MS - 12_000);
    await rig.restart(20_000);
    await rig.turn();
    expect(rig.wired().journal.trades.totals().funding).toBeCloseTo(
      0.001 * rig.status().position.quantity * rig.price,
      6,
    );
  });

  it('says once that the budget is spent, restarts included', async () => {
    const rig = await paperDaemon({ startAt: NOON, config: { analyst: { max_daily_cost_usd: 0 } } });
    await rig.runFor(2 * MINUTE_MS);
    await rig.restart(HOUR_MS);
    await rig.runFor(2 * MINUTE_MS);
    expect(rig.decisions().map(({ blocked_by }) => blocked_by)).toEqual(['budget', 'budget']);
    expect(rig.logs.filter(({ trouble }) => trouble === 'budget')).toHaveLength(1);
  });

  it('says so when the clock has been put back behind its last decision', async () => {
    const rig = await paperDaemon({ startAt: NOON });
    await rig.turn();
    await rig.restart(-3 * HOUR_MS);
    await rig.turn();
    expect(rig.status().troubles.market_data).toMatch(/clock is behind/);
  });
});

it('a replay does not see news before its time', async () => {
  const headlines = [{ time: FIRST + HOUR_MS + 1, title: 'Bitcoin ETF approved', source: 'wire', url: '' }];
  const seen = [];
  await replayOf({
    series: warmedUp([100, 100]),
    headlines,
    script: ({ news }) => void seen.push(news.headlines.length),
  });
  expect(seen).toEqual([0, 0, 1]);
});

it("the daemon's journal gives back its hours, as minutes wherever it has them", async () => {
  const rig = await paperDaemon({ startAt: NOON + 30 * MINUTE_MS, config: { analyst: { kind: 'rules' } } });
  await rig.runFor(150 * MINUTE_MS, 10 * MINUTE_MS);
  const { journal } = rig.wired();
  const series = journalSeries(journal, HOUR_MS, HOUR_MS);
  const { journal: replayed } = await replayOf({ series });
  const hours = journal.candles.series(HOUR_MS);
  expect(series.time.length).toBe(hours.time.length + 2 * 59);
  const last = hours.time.length - 1;
  expect({ ...candleAt(replayed.candles.series(HOUR_MS), last), volume: 0 }).toEqual({
    ...candleAt(hours, last),
    volume: 0,
  });
});

it('a week of a failing model and failing feeds loses no review and misses no stop', async () => {
  const random = seededRandom(7);
  let outage = false;
  const failing = () => outage || random.next() < 0.3;
  const faults = [{ text: '{"action":' }, { stopReason: 'refusal' }, 'html', { error: 'bad_request' }];
  const fault = () => faults[Math.floor(random.next() * faults.length)];
  const services = {
    'feed.test': async () => (failing() ? new Response('', { status: 500 }) : new Response(rss(['Bitcoin steadies']))),
  };
  const params = {
    hard_stop_pct: { start: 0.8 },
    trail_activate_pct: { start: 0.5 },
    trail_giveback_pct: { start: 0.3 },
  };
  const config = { news: { feeds: ['https://feed.test/rss'] }, playbook: { params } };
  const rig = await paperDaemon({ startAt: NOON, services, config });
  rig.claude.always('any', () => (failing() ? fault() : undefined));
  rig.claude.always('decide', () => (failing() ? fault() : say(random.next() < 0.5 ? 'open_long' : 'open_short')));

  for (let elapsed = 0; elapsed < 7 * DAY_MS; elapsed += 5 * MINUTE_MS) {
    if (elapsed % (6 * HOUR_MS) === 0) outage = random.next() < 0.3;
    await rig.runFor(5 * MINUTE_MS, 5 * MINUTE_MS);
    const { position, price } = rig.status();
    if (position && (position.side === 'long') !== price > position.stop_price)
      expect.fail(`A stop was missed at ${iso(rig.clock.now())}`);
  }
  rig.claude.always('any').always('decide', say('hold'));
  await rig.runFor(2 * DAY_MS, HOUR_MS);

  const trades = rig.trades();
  expect(rig.decisions().filter(({ blocked_by }) => blocked_by === 'analyst_failed').length).toBeGreaterThan(30);
  expect(trades.filter(({ exit_reason }) => exit_reason.endsWith('stop')).length).toBeGreaterThan(10);
  expect(trades.filter(({ review }) => review === null)).toEqual([]);
});
