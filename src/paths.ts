import { fileURLToPath } from 'node:url';

/** A file shipped in the package. This module sits one level below the root both in src/ and in the bundle. */
export const packagePath = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
