import { createRequire } from 'node:module';

// By the package's own name, so that the library and the bundle both find it.
export const VERSION = (createRequire(import.meta.url)('gate-mutate/package.json') as { version: string }).version;
