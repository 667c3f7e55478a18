import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Real market data lives beside the checkout, not in it: use `describe.skipIf(!hasShared)`. */
export const shared = (path: string) => join(import.meta.dirname, '../../../shared/data', path);
export const hasShared = existsSync(shared('.'));
