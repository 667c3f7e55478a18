import { expect, test } from 'vitest';
import { createNotifier } from '../../src/adapters/notify/index.ts';
import { PaperBroker } from '../../src/adapters/paper/broker.ts';
import { journalStorage } from '../../src/adapters/paper/storage.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { Alerts } from '../../src/domain/events.ts';
import { NO_NEWS } from '../../src/domain/news.ts';
import { startParams } from '../../src/domain/parameters.ts';
import { Journal } from '../../src/journal/journal.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { floorTo, HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { Daemon } from '../../src/loop/daemon.ts';
import { scripted } from '../support/replay.ts';
import { Follower } from './follower.ts';

const CANDLE_MS = 5 * MINUTE_MS;

/** A random walk with one price a minute, on a price step of 0.1. */
function walk(random) {
  let [time, price] = [Date.UTC(2025, 0, 1), 60_000];
  const candles = [];
  return {
    now: () => time,
    last: () => price,
    step() {
      const open = price;
      // The pull towards the start keeps prices within the seven digits that a message prints.
      price = Math.round(price * (1 + (random() - 0.5) * 0.012 + (60_000 / price - 1) * 0.002) * 10) / 10;
      if (time % CANDLE_MS === 0) candles.push({ time, open, high: open, low: open, close: open, volume: 1 });
      const candle = candles.at(-1);
      Object.assign(candle, { high: Math.max(candle.high, price), low: Math.min(candle.low, price), close: price });
      time += MINUTE_MS;
    },
    price: async () => ({ time, price, swept: false }),
    candles: async (stepMs, since) =>
      stepMs === CANDLE_MS
        ? candles.slice(-200).filter((one) => one.time >= since && one.time < floorTo(time, stepMs))
        : [],
    funding: async () => [],
    fundingRate: () => null,
  };
}

/** The paper daemon, with an analyst that acts at random, and a phone that gets its messages through ntfy. */
function paperBot(random, market, onMessage) {
  const limits = { max_daily_loss_pct: 50, max_drawdown_pct: 90, loss_streak: { trades: 50 } };
  const config = parseConfig({ timeframe: '5m', limits, paper: { quantity_step: 0.0001 } });
  const setup = setupOf(config);
  setup.contract.priceStep = 0.1;
  const journal = new Journal();
  journal.claim(setup);
  const fetch = async (_url, { body }) => {
    onMessage(body);
    return new Response('{}');
  };
  const env = { WEBHOOK_URL: 'https://ntfy.example/phone' };
  const notifier = createNotifier({ config, env, setup, journal, clock: market, log: console, fetch });
  const emit = (event) => notifier.enqueue(event);

  const playbook = { version: 1, params: startParams(setup.playbook.params), rules: [] };
  const analyst = scripted(({ position }) => {
    if (!position) return random() < 0.5 ? 'open_long' : 'open_short';
    const roll = random();
    return roll < 0.04 ? 'close' : roll < 0.2 ? `add_${position.side}` : 'hold';
  }, setup);
  const learner = { playbook: () => playbook, refresh() {}, observe() {}, due: () => false, reviewed() {} };
  const news = { at: () => NO_NEWS, refresh: async () => {} };
  function start() {
    const alerts = new Alerts(emit);
    const broker = new PaperBroker(setup, journalStorage(journal, alerts), market);
    const parts = { setup, journal, clock: market, market, analyst, learner, news, broker, emit, alerts };
    return { broker, daemon: new Daemon(parts) };
  }
  return { journal, notifier, playbook, start };
}

test('a follower who reads only the messages holds what the bot holds, over 200 trades', async () => {
  const random = seededRandom(17).next;
  const market = walk(random);
  const follower = new Follower();
  const inbox = [];
  const { journal, notifier, playbook, start } = paperBot(random, market, (text) => inbox.push(text));
  let { daemon, broker } = start();
  let [lastMessageAt, worstLagPct, read] = [0, 0, 0];
  for (let minute = 0; minute < 500; minute++) market.step();

  while (follower.trades.length < 200) {
    market.step();
    const [time, price, closedBefore] = [market.now(), market.last(), follower.trades.length];
    const roll = random();
    if (roll < 0.005) ({ daemon, broker } = start());
    else if (roll < 0.007) command(journal, 'close');
    const exitDue = follower.position && follower.wouldExit(time, price);
    await daemon.guard();
    if (random() < 0.01) {
      const pick = (...values) => values[Math.floor(random() * values.length)];
      const exits = { take_profit_pct: pick(0, 0, 3), max_hold_candles: pick(0, 0, 10) };
      playbook.params = { ...playbook.params, ...exits, hard_stop_pct: pick(1.5, 2), trail_giveback_pct: pick(0.6, 1) };
      await daemon.guard();
    }
    await daemon.cycle();
    await daemon.learn();
    await notifier.deliver();
    for (const text of inbox.slice(read)) {
      follower.read(text);
      if (/^.*\n(?:OPEN|ADD|MOVE|STOP)/.test(text)) lastMessageAt = time;
    }
    read = inbox.length;

    if (exitDue) expect(follower.trades.length).toBe(closedBefore + 1);
    const venue = await broker.book();
    const { position } = follower;
    expect(position?.size ?? 0).toBeCloseTo(venue.position, 8);
    if (!position) continue;

    const sign = Math.sign(position.size);
    const lagPct = sign * (venue.orders[0].price / position.stop - 1) * 100;
    const allowedPct = time - lastMessageAt >= HOUR_MS ? 0 : position.givebackPct / 2;
    expect(lagPct >= 0 && lagPct <= allowedPct, `${lagPct}% behind at ${time}`).toBe(true);
    worstLagPct = Math.max(worstLagPct, lagPct);
    expect(position.saidAtStop).toBeCloseTo(follower.netAtStop(), 1);
    const { trailing, bestPrice } = daemon.loop.store.account.position;
    expect(position.trailsFrom === null).toBe(trailing);
    if (!trailing) expect(sign * (position.trailsFrom - bestPrice)).toBeGreaterThan(0);
  }

  const trades = journal.trades.closed();
  expect(follower.trades).toEqual(
    trades.map(({ side, quantity, exitPrice }) => {
      return { side, quantity, price: expect.closeTo(exitPrice, 1), left: expect.closeTo(0, 8) };
    }),
  );
  const kinds = ['signal', 'hard_stop', 'trailing_stop', 'take_profit', 'max_hold', 'close'];
  expect(new Set(trades.map(({ exitReason }) => exitReason))).toEqual(new Set(kinds));
  expect(worstLagPct).toBeGreaterThan(0.4);

  // Apart from the stop's moves, blocked signals and summaries, each action took exactly one message.
  const actions = trades.reduce((sum, { adds }) => sum + 2 + adds, follower.position ? 1 : 0);
  expect(inbox.filter((text) => !/^.*\n(?:MOVE STOP|STOP STAYS|NO TRADE|Daily summary)/.test(text))).toHaveLength(
    actions,
  );
});
