#!/usr/bin/env node
// The installed command. The program is imported only after the check, since an older Node cannot even parse it.
import './node-version.mjs';

await import('../src/cli/main.ts');
