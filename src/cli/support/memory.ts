import { setFlagsFromString } from 'node:v8';

/**
 * V8's defaults trade memory for throughput, which a daemon that mostly waits has no use for. Call this before its
 * libraries load. It keeps the young heap from growing to 32 MiB, and skips optimising the HTTP parser's WebAssembly,
 * which alone peaks at about 30 MiB.
 */
export function favourMemory(): void {
  for (const flag of [
    '--semi-space-growth-factor=1',
    '--liftoff-only',
    '--no-wasm-tier-up',
    '--no-wasm-dynamic-tiering',
  ])
    setFlagsFromString(flag);
}
