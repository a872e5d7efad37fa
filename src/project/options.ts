import * as z from 'zod/mini';
import { UsageError } from '../base/errors.js';
import { didYouMean, quote } from '../base/words.js';
import type { RunEvent } from '../results/report.js';

/** Each is the flag of the same name, but for the first and the last two. */
export interface RunOptions {
  /** Where to start looking for the project. Default: the current folder. */
  cwd?: string;
  /** The project root, as `-C` gives it. */
  root?: string;
  /** Globs of the table's files, relative to the project root. */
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
  failed?: boolean;
  /** Seconds. */
  budget?: number;
  allowEdits?: boolean;
  cold?: boolean;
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

const [text, flag, whole] = [z.string(), z.boolean(), z.int().check(z.minimum(1))];

/** Each option's type, and how to say it. */
const TYPES: Record<keyof RunOptions, [z.ZodMiniType, string]> = {
  cwd: [text, 'a path'],
  root: [text, 'a path'],
  table: [z.union([text, z.array(text)]), 'a glob or a list of them'],
  names: [z.array(text), 'a list of ids or labels'],
  jobs: [whole, 'a whole number, 1 or more'],
  trials: [whole, 'a whole number, 1 or more'],
  timeout: [z.number().check(z.positive()), 'a number of seconds, more than 0'],
  changed: [text, 'a git ref'],
  shard: [text, 'text such as "2/4"'],
  inPlace: [flag, 'true or false'],
  strict: [flag, 'true or false'],
  noSkips: [flag, 'true or false'],
  bail: [flag, 'true or false'],
  staged: [flag, 'true or false'],
  fast: [flag, 'true or false'],
  failed: [flag, 'true or false'],
  budget: [z.number().check(z.positive()), 'a number of seconds, more than 0'],
  allowEdits: [flag, 'true or false'],
  cold: [flag, 'true or false'],
  signal: [z.instanceof(AbortSignal), 'an AbortSignal'],
  onEvent: [z.instanceof(Function), 'a function'],
};

export function checkOptions(options: RunOptions): void {
  for (const [name, value] of Object.entries(options).filter(([, given]) => given !== undefined)) {
    if (!Object.hasOwn(TYPES, name)) {
      throw new UsageError(`There is no option ${quote(name)}.${didYouMean(name, Object.keys(TYPES))}`);
    }
    const [type, description] = TYPES[name as keyof RunOptions];
    if (!type.safeParse(value).success) throw new UsageError(`The option "${name}" must be ${description}.`);
  }
  if (options.fast && options.strict) {
    throw new UsageError(
      '--fast does not go with --strict: with many rows broken at once, it cannot tell which row tripped another check.',
    );
  }
  if (options.staged && options.changed !== undefined) throw new UsageError('Give --staged or --changed, not both.');
  if (options.staged && options.inPlace) {
    throw new UsageError('--staged does not go with --in-place: it would have to write the index over your files.');
  }
  parseShard(options.shard);
}
