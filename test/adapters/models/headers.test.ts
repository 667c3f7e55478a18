import { expect, it } from 'vitest';
import { createClaudeSim, SIMULATED_KEY } from '../../../sim/claude/index.ts';
import { InputError } from '../../../src/lib/errors.ts';
import { rig } from './support.ts';

/** The headers of one call. Whatever its address, the simulator answers it in process. */
async function headersWith(env) {
  const sim = createClaudeSim();
  let headers = new Headers();
  const fetch = (url, init) => {
    headers = new Headers(init.headers);
    return sim.fetch(url, init);
  };
  expect((await rig({ sim: { fetch, env: { ...sim.env, ...env } } }).ask()).ok).toBe(true);
  return ['authorization', 'x-api-key', 'anthropic-workspace-id'].map((name) => headers.get(name));
}

it('gives a gateway the key in both headers', async () => {
  expect(await headersWith({})).toEqual([`Bearer ${SIMULATED_KEY}`, SIMULATED_KEY, null]);
});

it("gives Anthropic's API the key once, with the workspace", async () => {
  const env = { ANTHROPIC_BASE_URL: undefined, ANTHROPIC_WORKSPACE_ID: 'wrkspc_01AbC' };
  expect(await headersWith(env)).toEqual([`Bearer ${SIMULATED_KEY}`, null, 'wrkspc_01AbC']);
});

it("refuses a workspace's name in place of its id", async () => {
  await expect(headersWith({ ANTHROPIC_WORKSPACE_ID: 'My bot' })).rejects.toThrow(InputError);
});

it('says what to set when the key needs a workspace', async () => {
  const { sim, ask } = rig();
  sim.next('decide', { error: 'bad_request', message: 'The anthropic-workspace-id header is required.' });
  expect((await ask()).detail).toContain('check ANTHROPIC_WORKSPACE_ID');
});
