import { findPackageJSON } from 'node:module';
import { dirname, join } from 'node:path';

const ROOT = dirname(findPackageJSON(import.meta.url) as string);

/** The path of a file that ships in the package, whether the source or the bundle is running. */
export const packagePath = (path: string): string => join(ROOT, path);
