// The floor for a replay: read candles, keep the indicators, trade a moving-average rule with both stops and fees.
// No validation, journal or report. Usage: node bare-loop.mjs CANDLES.csv
import { readFileSync } from 'node:fs';

const rows = readFileSync(process.argv[2], 'utf8').split('\n');
const smooth = (average, value, weight) => (average === undefined ? value : average + (value - average) * weight);
const closes = [];
const state = { trades: 0, equity: 1, bands: 0, lastTime: 0 };
let fast, slow, signal, up, down, range, position, wanted;

function leave(price) {
  state.equity *= 1 + position.sign * (price / position.entry - 1) - 0.001;
  state.trades++;
  position = undefined;
}

for (let row = 1; row < rows.length - 1; row++) {
  const cells = rows[row].split(',');
  const [open, high, low, close] = [Number(cells[1]), Number(cells[2]), Number(cells[3]), Number(cells[4])];
  state.lastTime = Date.parse(cells[0]);

  if (wanted && !position) position = { sign: wanted, entry: open, stop: open * (1 - wanted * 0.02) };
  if (position) {
    const { sign, entry, stop } = position;
    const best = sign > 0 ? high : low;
    const trail = best * (1 - sign * 0.01);
    if (sign > 0 ? low <= stop : high >= stop) leave(stop);
    else if (sign * (best - entry) >= entry * 0.02 && sign * (trail - stop) > 0) position.stop = trail;
  }

  const before = closes[(row - 1) % 20] ?? close;
  closes[row % 20] = close;
  fast = smooth(fast, close, 2 / 13);
  slow = smooth(slow, close, 2 / 27);
  signal = smooth(signal, fast - slow, 2 / 10);
  up = smooth(up, Math.max(0, close - before), 1 / 14);
  down = smooth(down, Math.max(0, before - close), 1 / 14);
  range = smooth(range, Math.max(high, before) - Math.min(low, before), 1 / 14);
  let squares = 0;
  for (const value of closes) squares += ((value ?? close) - close) ** 2;
  state.bands += Math.sqrt(squares / 20) + range;

  const sign = Math.sign(fast - slow);
  wanted = row >= 100 && sign * (fast - slow - signal) > 0 && sign * (up / (up + down) - 0.5) < 0.2 ? sign : 0;
}
console.log(JSON.stringify(state));
