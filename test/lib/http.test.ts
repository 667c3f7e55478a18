import { expect, it } from 'vitest';
import { readBody } from '../../src/lib/http.ts';

it('reads a body up to its limit', async () => {
  expect(new TextDecoder().decode(await readBody(new Response('four'), 4))).toBe('four');
  expect(await readBody(new Response(null), 4)).toHaveLength(0);
});

it('hangs up on an endless body', async () => {
  let cancelled = false;
  const endless = new ReadableStream({
    pull: (controller) => controller.enqueue(new Uint8Array(100)),
    cancel() {
      cancelled = true;
    },
  });
  await expect(readBody(new Response(endless), 1000)).rejects.toThrow('larger than 1000 bytes');
  expect(cancelled).toBe(true);
});
