import { InvalidArgumentError, Option } from 'commander';
import type { RunOptions } from '../project/options.js';

export interface Flags extends Omit<RunOptions, 'cwd' | 'root' | 'names' | 'noSkips' | 'signal' | 'onEvent'> {
  C?: string;
  skips?: boolean;
  json?: boolean;
  report?: string[];
  verbose?: boolean;
  diff?: boolean;
  gate?: string;
  /** `--gate` where it is a command, and may be repeated. */
  gates?: string[];
  probe?: string[];
  accept?: string[];
  write?: boolean;
  run?: boolean;
  gap?: string;
  hook?: boolean;
  auto?: boolean;
  label?: string;
  says?: string;
  append?: string;
  find?: string;
  with?: string;
  create?: string;
  delete?: boolean;
}

function number(value: string): number {
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a number.');
}

export const gather = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The flags that may stand before or after a command. */
export const sharedFlags = (): Option[] => [
  new Option('-C <dir>', 'use this folder as the project root'),
  new Option('--table <glob>', 'read the table from these files, not mutations/*').argParser(gather),
  new Option('-j, --jobs <n>', 'how many copies run at once (default: the cores)').argParser(number),
  new Option('--in-place', 'mutate the working tree itself, and not a copy'),
  new Option('--strict', 'fail a row that trips other checks too'),
  new Option('--no-skips', 'fail a row that is skipped'),
  new Option('--bail', 'stop at the first finding'),
  new Option(
    '--timeout <seconds>',
    'limit for one run of the gate (default: 5 × the baseline, and at least 120)',
  ).argParser(number),
  new Option('--trials <n>', 'run each row and the baseline this many times').argParser(number),
  new Option('--changed <ref>', 'only the rows that the changes since this ref could affect'),
  new Option('--staged', 'only the rows that the staged changes could affect, on the files as staged'),
  new Option('--shard <i/n>', 'only share i of n, counted from 1'),
  new Option('--fast', 'test many files and rows in one trial'),
  new Option('--failed', 'only the rows and files that did not pass last time'),
  new Option('--budget <seconds>', 'start no row that would end after this time').argParser(number),
  new Option('--allow-edits', 'let you go on editing during a run in copies'),
  new Option('--cold', 'do not use or keep a copy from an earlier run'),
  new Option('--json', 'print JSON, and nothing else'),
  new Option('--report <file>', 'also write a .json, .xml, .md, .html or .sarif report (repeatable)').argParser(gather),
  new Option('--verbose', 'show the diff and output of every result'),
];

export const gatesFlag = (meaning = 'use this gate, and do not look for one'): Option =>
  Object.assign(new Option('--gate <command>', `${meaning} (repeatable)`), {
    attributeName: () => 'gates',
  }).argParser(gather);

export function toOptions(flags: Flags, names: string[], signal: AbortSignal): RunOptions {
  const { C: root, table, changed, staged, shard, failed, budget } = flags;
  const { jobs, inPlace, strict, bail, timeout, trials, fast, allowEdits, cold } = flags;
  return {
    ...{ root, table, names, changed, staged, shard, failed, budget },
    ...{ jobs, inPlace, strict, noSkips: flags.skips === false, bail, timeout, trials, fast, allowEdits, cold, signal },
  };
}
