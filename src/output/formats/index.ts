import type { Format as FormatName } from '../../table/model.js';
import type { Format } from '../format.js';

/** Loaded on demand, as most runs need none of the parsers. */
export const FORMATS: Record<FormatName, () => Promise<Format>> = {
  text: async () => (await import('./text.js')).text,
  tap: async () => (await import('./tap.js')).tap,
  junit: async () => (await import('./junit.js')).junit,
  sarif: async () => (await import('./sarif.js')).sarif,
  eslint: async () => (await import('./eslint.js')).eslint,
  'pre-commit': async () => (await import('./pre-commit.js')).preCommit,
  make: async () => (await import('./make.js')).make,
  // Its one check comes from the exit code.
  exit: async () => ({ read: () => [] }),
};
