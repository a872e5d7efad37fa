// Whether one call of a program does all the work of another.
import path from 'node:path';
import { programName } from '../base/arguments.js';
import { cached } from '../base/cached.js';
import { isInside } from '../base/paths.js';
import { titleOf } from '../discover/purpose.js';
import type { Program } from '../shell/follow.js';
import type { RepoFiles } from '../shell/repo-files.js';
import { isKnown } from '../shell/unknown.js';
import { faultsOf, isSettingsOf, setsCoverageFloor, toolFor, toolsOf, whyNoCheck } from '../tools/index.js';

const flags = (words: string): RegExp => new RegExp(`^--?(${words.trim().replace(/\s+/g, '|')})(=|$)`, 'i');

// Flags that many programs share, by what they do to the work. Any other makes it different work.
const REPORTS_TO =
  flags(`reporters? test-reporter\\S* format(ter)? output\\S* out-format log-?level junit-?xml tb durations
  cov-report cache-\\S+ jobs j max-?workers concurrency timeout test-?timeout coverprofile covermode`);
const REPORTS =
  flags(`v+ q+ s verbose quiet silent run ci (no-)?(colou?rs?|cache|progress|pretty) show-\\S+ statistics count
  check(-only)? diff list-different run-?in-?band r[aAfsxX]+ bail x (no-)?fail-?fast locked frozen no-?emit
  lf last-failed only-?failures`);
const STRICTER = flags(
  `(no-)?cov(er(age)?)?([-.]\\S+)? max-warnings strict\\S* race all all-targets workspace forbid-only`,
);
const MEASURES = flags('cov(er(age)?)?([-.]\\S+)?');
const SELECTS = flags('k m t g grep filter shard project run test-?name-?pattern test-?path-?pattern short');

interface Work {
  /** Absolute, with any glob left in. */
  paths: string[];
  /** Subcommands, and names of tests or the like. */
  words: string[];
  /** Each flag with its value. */
  settings: string[];
}

function workOf(args: string[], cwd: string, files: RepoFiles, ignored: string[]): Work {
  const work: Work = { paths: [], words: [], settings: [] };
  const isPath = (word: string) =>
    /[*/]/.test(word) || !isKnown(word) || files.stat(path.resolve(cwd, word)) !== undefined;
  const rest = args.filter((arg) => arg !== '--' && arg !== '' && !ignored.includes(arg));
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (!arg.startsWith('-')) {
      if (isPath(arg)) work.paths.push(path.resolve(cwd, arg.replace(/(^|\/)\.\.\.$/, '')));
      // `+nightly` picks a toolchain, which does the same work.
      else if (arg !== 'run' && !arg.startsWith('+')) work.words.push(arg);
      // In Go, only `./...` takes the folders inside.
      if (arg.endsWith('...')) work.settings.push('--all');
      continue;
    }
    const next = rest[0] ?? '-';
    const mayTake = !arg.includes('=') && !next.startsWith('-') && !REPORTS.test(arg);
    const takes = mayTake && (REPORTS_TO.test(arg) || SELECTS.test(arg) || /^--cov$/.test(arg) || !isPath(next));
    const setting = takes ? `${arg}=${rest.shift()}` : arg;
    if (!REPORTS_TO.test(arg) && !REPORTS.test(setting.replace(/^-run=/, '-selects='))) work.settings.push(setting);
  }
  return work;
}

/** A known tool takes all that is inside a folder. Of another program that is not known, so its paths must be the same. */
function includes(run: Work, own: Work, cwd: string, isTool: boolean): boolean {
  const pathsOf = ({ paths }: Work) => (paths.length > 0 ? paths : [cwd]);
  return (
    (isTool
      ? pathsOf(own).every((one) => pathsOf(run).some((other) => isInside(other, one)))
      : String(pathsOf(own)) === String(pathsOf(run))) &&
    own.words.every((word) => run.words.includes(word)) &&
    // A variable that is given to make is followed into its recipes.
    run.words.every((word) => own.words.includes(word) || /^\w+=/.test(word)) &&
    own.settings.every((one) => run.settings.includes(one) || SELECTS.test(one)) &&
    run.settings.every((one) => own.settings.includes(one) || (STRICTER.test(one) && !one.endsWith('=false')))
  );
}

/** Whether a script or a make target that is given `run` does all that it does when it is given `own`. */
export const coversArguments = (run: string[], own: string[], cwd: string, files: RepoFiles): boolean =>
  String(run) === String(own) || includes(workOf(run, cwd, files, []), workOf(own, cwd, files, []), cwd, false);

const kindOfCall = cached((argv: string[]) => toolsOf({ argv })[0] ?? titleOf({ argv }).trim());

/** What tells one program from another, whatever it is given: `ruff check`, `node gen.js`. */
export const kindOf = ({ argv }: Pick<Program, 'argv'>): string => kindOfCall(argv);

const workOfProgram = cached(readWork);

function readWork({ argv, cwd }: Program, files: RepoFiles): Work {
  const tools = toolsOf({ argv });
  // Whether it checks, lists or writes is a question of its own.
  const modes =
    faultsOf(tools).includes('format') && !faultsOf(tools).includes('lint') ? ['-c', '-d', '-l', '-w', '--write'] : [];
  const blamed = whyNoCheck(argv)?.flag ?? '';
  const args = argv
    .slice(1)
    .filter((arg, at) => !arg.startsWith(`${blamed}=`) && !(arg === '0' && argv[at] === blamed));
  const work = workOf(args, cwd, files, [...modes, blamed, ...(tools[0]?.split(' ').slice(1) ?? [])]);
  if (!work.settings.some((one) => MEASURES.test(one)) || hasCoverageFloor({ argv, cwd }, files)) return work;
  return { ...work, settings: work.settings.filter((one) => !MEASURES.test(one)) };
}

/** Coverage that has no floor is only a report. */
export function hasCoverageFloor({ argv, cwd }: Pick<Program, 'argv' | 'cwd'>, files: RepoFiles): boolean {
  const tool = toolFor(kindOf({ argv }));
  const settings = files.find(cwd, ['*']).filter((file) => tool && isSettingsOf(tool, file));
  return setsCoverageFloor([...argv, ...settings.map(files.text)].join(' '));
}

/** Whether `run` looks at all that `own` does, and as strictly. It may still be told not to check. */
export function covers(run: Program, own: Program, files: RepoFiles): boolean {
  const isTool = toolFor(kindOf(own)) !== undefined;
  const isSame = isTool ? kindOf(run) === kindOf(own) : nameOf(run) === nameOf(own);
  if (run.cwd !== own.cwd || !isSame) return false;
  return includes(workOfProgram(run, files), workOfProgram(own, files), own.cwd, isTool);
}

const nameOf = ({ argv: [program = ''] }: Program): string => programName(program);
