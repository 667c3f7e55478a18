const WIDTH = 30;
const REDRAW_MS = 100;

export interface Progress {
  update(fraction: number): void;
  done(): void;
}

/** A bar on stderr, drawn only on a terminal and only once the work has taken a noticeable time. */
export function progressBar(label: string): Progress {
  let drawAt = performance.now() + 3 * REDRAW_MS;
  return {
    update(fraction) {
      if (!process.stderr.isTTY || performance.now() < drawAt) return;
      drawAt = performance.now() + REDRAW_MS;
      const bar = '█'.repeat(Math.round(Math.min(1, fraction) * WIDTH)).padEnd(WIDTH, '░');
      process.stderr.write(`\r${label} ${bar} ${Math.floor(fraction * 100)}%`);
    },
    done() {
      if (process.stderr.isTTY) process.stderr.write('\r\u001b[K');
    },
  };
}
