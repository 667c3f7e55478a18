import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { Journal } from '../../src/journal/journal.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { chartCandles } from '../../src/report/page/candles.ts';
import { toRows } from '../../src/report/page/columns.ts';
import { savedPage } from '../../src/report/page/html.ts';
import { packedPage } from '../../src/report/page/pack.ts';
import { NOW, syntheticReplay } from './journals.ts';

it('keeps two hourly years under 5 MB, and says what it left out to do so', async () => {
  const { journal, setup, summary } = await syntheticReplay(730, {
    frozen: true,
    config: { limits: { max_drawdown_pct: 100 } },
  });
  const pack = () => {
    const { packed } = packedPage(journal, setup, NOW);
    expect(Buffer.byteLength(savedPage(packed))).toBeLessThan(5_000_000);
    const data = JSON.parse(gunzipSync(packed).toString());
    return { ...data, decisions: toRows(data.decisions) };
  };

  const whole = pack();
  expect(whole.leftOut).toEqual({ trades: null, decisions: null });
  expect([whole.trades.length, whole.decisions.length]).toEqual([summary.trades, summary.decisions]);
  expect(summary.trades).toBeGreaterThan(300);

  // Random letters compress worse than any model's prose.
  const random = seededRandom(1);
  journal.db.function('noise', () =>
    String.fromCharCode(...Array.from({ length: 400 }, () => 97 + random.next() * 26)),
  );
  journal.db.exec('UPDATE decisions SET reason = noise()');
  const cut = pack();
  expect(cut.leftOut.decisions).toMatch(/only the reasons of the newest \d+/);
  expect([cut.trades.length, cut.decisions.length]).toEqual([summary.trades, summary.decisions]);
  expect([cut.decisions.find(({ executed }) => !executed).reason, cut.decisions.at(-1).reason.length]).toEqual([
    null,
    400,
  ]);
  expect(cut.decisions.filter(({ executed, reason }) => executed && reason === null)).toEqual([]);
});

it('merges a long run of short candles, and loses no extreme', () => {
  const journal = new Journal();
  for (let minute = 0; minute < 30_000; minute++) {
    const high = minute === 7 ? 500 : 101;
    journal.candles.add(MINUTE_MS, { time: minute * MINUTE_MS, open: 100, high, low: 99, close: 100, volume: 1 });
  }
  const { stepMs, columns } = chartCandles(journal, MINUTE_MS);
  expect([stepMs, columns.time.length, columns.high.slice(0, 3)]).toEqual([5 * MINUTE_MS, 6000, [101, 500, 101]]);
  expect(chartCandles(journal, HOUR_MS).columns.time).toHaveLength(500);
});
