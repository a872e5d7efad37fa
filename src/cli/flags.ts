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
  new Option('-C <dir>', 'the project root'),
  new Option('--table <glob>', 'read these files, not mutations/*').argParser(gather),
  new Option('-j, --jobs <n>', 'how many copies run at once (default: the cores)').argParser(number),
  new Option('--in-place', 'mutate the working tree itself, under a lock and a journal'),
  new Option('--strict', 'fail a row that trips checks beside its own'),
  new Option('--no-skips', 'fail a row that is skipped'),
  new Option('--bail', 'stop at the first finding'),
  new Option('--timeout <seconds>', 'for each trial (default: 5 × the baseline, 120 at least)').argParser(number),
  new Option('--trials <n>', 'run each row and the baseline this many times').argParser(number),
  new Option('--changed <ref>', 'only the rows that the changes since this ref bear on'),
  new Option('--staged', 'only the rows that the staged changes bear on, against the index'),
  new Option('--shard <i/n>', 'one of n shares of the rows, from 1'),
  new Option('--fast', "sweep files and pool rows, or use the gate's focus"),
  new Option('--failed', 'only the results that did not pass last time'),
  new Option('--budget <seconds>', 'start no row that would end later than this').argParser(number),
  new Option('--allow-edits', 'let the working tree change during a run in copies'),
  new Option('--cold', 'neither use nor leave a warm copy'),
  new Option('--json', 'print JSON, and nothing else'),
  new Option('--report <file>', 'also write a .json, .xml, .md, .html or .sarif report (repeatable)').argParser(gather),
  new Option('--verbose', 'show the diff and output of every result'),
];

export const gatesFlag = (): Option =>
  Object.assign(new Option('--gate <command>', 'a gate, in place of those that are found (repeatable)'), {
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
