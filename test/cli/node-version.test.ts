import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/lib/paths.ts';
import { sharedBuild } from '../support/build.ts';

const POSE_AS_24 = "data:text/javascript,Object.defineProperty(process.versions,'node',{value:'24.1.0'})";

test('on an older Node, the command, `npm start` and the install each stop with one sentence', () => {
  const scripts = ['ensure', 'prepare'].map((name) => packagePath(`scripts/${name}.mjs`));
  for (const entry of [join(sharedBuild(), 'looptrader.js'), ...scripts]) {
    expect(spawnSync(process.execPath, ['--import', POSE_AS_24, entry], { encoding: 'utf8' })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^looptrader needs Node\.js 26 or later, but this is 24\.1\.0.*\n$/),
    });
  }
});
