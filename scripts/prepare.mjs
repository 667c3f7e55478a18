// npm runs this after installing in a clone, before packing one, and when it installs from a git URL.
import { existsSync } from 'node:fs';
import { installHere, run } from './shell.mjs';

const { env } = process;
const fromGitUrl = Boolean(env._PACOTE_NO_PREPARE_);
const global = env.npm_config_global === 'true';
const packing = fromGitUrl || ['pack', 'publish'].includes(env.npm_command);

if (fromGitUrl && global && env.npm_config_install_links !== 'true') {
  // Left alone, npm reports success and leaves a link to the temporary clone that it has just deleted.
  console.error('To install globally from a git URL, pack it first: npm install -g "./$(npm pack --silent URL)"');
  process.exit(1);
}

if (!existsSync('node_modules/esbuild')) {
  // An install with --omit=dev asked for no build tools, so it gets no build.
  if (!packing && !global) process.exit(0);
  installHere();
}
run('node', 'scripts/build.mjs');
