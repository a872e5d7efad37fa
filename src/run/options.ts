import { UsageError } from '../base/errors.js';
import type { RunEvent } from './events.js';

/** Each is the flag of the same name, but for the first and the last two. */
export interface RunOptions {
  /** Where to start looking for the project. Default: the current folder. */
  cwd?: string;
  /** The project root, as `-C` gives it. */
  root?: string;
  /** Globs of the table's files, relative to the root. */
  table?: string | string[];
  /** Ids or labels of the rows to run. */
  names?: string[];
  jobs?: number;
  inPlace?: boolean;
  strict?: boolean;
  noSkips?: boolean;
  bail?: boolean;
  /** Seconds. */
  timeout?: number;
  trials?: number;
  changed?: string;
  staged?: boolean;
  /** Such as "2/4". */
  shard?: string;
  fast?: boolean;
  /** Stops the gate and restores the tree. The report then has the exit code 130. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

export interface Shard {
  index: number;
  of: number;
}

export function parseShard(shard: string | undefined): Shard | null {
  if (shard === undefined) return null;
  const [index = 0, of = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > of) {
    throw new UsageError(`--shard must be I/N with I from 1 to N, such as 2/4, not "${shard}".`);
  }
  return { index, of };
}

export function checkOptions(options: RunOptions): void {
  for (const name of ['jobs', 'trials'] as const) {
    const value = options[name] ?? 1;
    if (!Number.isInteger(value) || value < 1) throw new UsageError(`--${name} must be a whole number, 1 or more.`);
  }
  if (!((options.timeout ?? 1) > 0)) throw new UsageError('--timeout must be a number of seconds, more than 0.');
  if (options.fast && options.strict) {
    throw new UsageError('--fast does not go with --strict: a pooled trial cannot tell whose collateral a failure is.');
  }
  if (options.staged && options.changed !== undefined) throw new UsageError('Give --staged or --changed, not both.');
  if (options.staged && options.inPlace) {
    throw new UsageError('--staged does not go with --in-place: it would have to write the index over your files.');
  }
  parseShard(options.shard);
}
