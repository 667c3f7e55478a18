#!/usr/bin/env node
// The installed command. The program is imported only after the check, since an older Node cannot even parse it.
import './node-version.mjs';
import module from 'node:module';

// The cache of compiled code stays beside the program, since another user could plant code in a shared temporary folder.
// The daemon starts only once, and would hold the cache in memory for as long as it runs.
if (!process.argv.includes('run')) module.enableCompileCache(`${import.meta.dirname}/.cache`);

await import('../src/cli/main.ts');
