import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/build.ts'],
    // Many tests wait on a child process or a timer, so a worker more than there are cores keeps every core busy.
    maxWorkers: availableParallelism() + 1,
    // A worker loads ccxt and the source once for all its files. A test must therefore undo any global change.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    reporters: ['dot'],
  },
});
