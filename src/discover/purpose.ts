import path from 'node:path';
import { isInside } from '../base/paths.js';
import type { Program } from '../shell/follow.js';
import { programName } from '../base/arguments.js';
import type { Task } from '../shell/tasks/task.js';
import { isKnown } from '../shell/unknown.js';
import { flagIn } from '../tools/flags.js';
import { allTools, faultsOf, toolFor, toolsOf, whyNoCheck } from '../tools/index.js';
import type { Survey } from './survey.js';

// What a command is for, as far as its name and its arguments tell.

const oneOf = (words: string): RegExp => new RegExp(`^(${words.replaceAll(' ', '|')})$`);

const CHECK = oneOf('tests? lint checks? guards? invariants? typecheck typing types verify validate gate qa spec vet');
const BUILD = oneOf('build compile bundle dist tsup tsdown unbuild rollup esbuild webpack babel');
const GENERATE = oneOf('gen generate codegen typegen protoc');

const INSTALLS = 'it installs';
export const REWRITES = 'it rewrites files';
const WATCHES = 'it watches or serves, and does not end';
const REACHES_OUT = 'it works with a service or a container';

/** Words that rule a command out when they are in the name of a script, a program or a subcommand. */
const HAZARD_WORDS: [RegExp, string][] = [
  [oneOf('install bootstrap'), INSTALLS],
  [oneOf('publish deploy release upload push ship'), 'it publishes or deploys'],
  [oneOf('watch serve server dev start preview debug nodemon'), WATCHES],
  [oneOf('fix write update upgrade bump migrate'), REWRITES],
];

/** The same for a program with its first operand. */
const HAZARD_COMMANDS: [RegExp, string][] = [
  [
    /^((npm|pnpm|yarn|bun) (ci|i|add|link|)|(uv|poetry|pdm|pipenv) (sync|add|pip|venv)|go get|(apt|apt-get|apk|brew|pip|conda) .*)$/,
    INSTALLS,
  ],
  [/^(tox|nox|hatch) /, 'it installs environments of its own'],
  [/^(git (commit|tag)|(npm|changeset) version)$/, REWRITES],
  [/^(vite |http-server .*)$/, WATCHES],
  [/^(playwright|cypress|karma|wdio) /, 'it drives a browser'],
  [/^lint-staged /, 'it works on staged files only'],
  [
    /^((npm|pnpm|yarn) audit$|git (clone|fetch|pull)$|(curl|wget|ssh|scp|docker|podman|docker-compose|gh|aws|gcloud|az|kubectl|helm|terraform|vercel|netlify|wrangler|firebase|twine|codecov|coveralls|gh-pages|np) )/,
    REACHES_OUT,
  ],
];

const CHANGES_FILES = oneOf('rm rmdir rimraf del del-cli premove shx mkdir mkdirp cp cpy mv ln touch chmod tee');
const READS_ONLY = oneOf(
  'cat ls grep egrep rg sed awk find sort uniq head tail wc tr cut diff cmp jq date sleep mktemp basename uname id env printenv which type command hash tput nproc seq',
);

const GIT_READS = /^git (ls-files|grep|rev-parse|status|log|show|diff)$/;

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);

const hasWord = (name: string, words: RegExp): boolean => wordsOf(name).some((word) => words.test(word));

export const isBuildName = (name: string): boolean => hasWord(name, BUILD) || isGenerateName(name);
export const isGenerateName = (name: string): boolean => hasWord(name, GENERATE);
/** `make demo` may well run the checks, to show them off. */
export const isDemoName = (name: string): boolean => hasWord(name, /^(demos?|showcase)$/) && !isCheckName(name);
export const isCleanName = (name: string): boolean => hasWord(name, /^clean(up)?$/);

/** As `test:unit` and `format-check` are, and `print-test-flags` and `build:types` are not. */
export function isCheckName(name: string): boolean {
  const words = wordsOf(name.replace(/^(node|python|tsx|(ba)?sh) |\.\w+$/g, '')).filter(Boolean);
  const [first = '', last = ''] = [words[0], words.at(-1)];
  const saysCheck = (word: string) => CHECK.test(word) || faultsOf([word]).includes('type');
  return (first === 'ci' || saysCheck(first) || saysCheck(last)) && !isBuildName(first) && !isCleanName(name);
}

/** A program that any script uses, and that says nothing of the script's purpose. */
export const isEveryday = (program: Program): boolean =>
  changesFiles(program.argv) ||
  READS_ONLY.test(programName(program.argv[0]!)) ||
  (GIT_READS.test(titleOf(program)) && toolsOf(program).length === 0);

export const changesFiles = (argv: string[]): boolean => CHANGES_FILES.test(programName(argv[0] ?? ''));

const firstOperand = (argv: string[]): string => argv.slice(1).find((arg) => !arg.startsWith('-')) ?? '';

/** A program's name with that of its subcommand or script: `vite build`, `node gen.js`. */
export const titleOf = ({ argv }: Pick<Program, 'argv'>): string =>
  `${programName(argv[0]!)} ${path.basename(firstOperand(argv))}`;

export const nameOfTask = ({ kind, name }: Task): string =>
  kind === 'inline' ? '' : kind === 'file' ? path.basename(name) : name;

export function hazardOfName(name: string): string | undefined {
  // In `no-debug` and `check-release-notes` the word only says what is checked. In `lint-fix` it does not.
  const rest = name.replace(
    /pre-?push|\bno[-_]\w+|\b(check|verify|validate|lint)([-_](?!fix|write|watch|and)[a-z]+(?=[-_][a-z]))+/gi,
    '',
  );
  return HAZARD_WORDS.find(([words]) => hasWord(rest, words))?.[1];
}

function hazardOfSubcommand(title: string): string | undefined {
  const does = allTools().find(({ otherCommands }) => otherCommands && Object.hasOwn(otherCommands, title))
    ?.otherCommands?.[title];
  return does && { rewrites: REWRITES, watches: WATCHES }[does];
}

function hazardOfFlags({ argv }: Program, tools: string[]): string | undefined {
  const has = (flag: RegExp) => argv.slice(1).some((arg) => flag.test(arg.replace(/=true$/, '')));
  if (has(/^--(watch(All)?|ui|inspect-brk)$/) || tools.some((tool) => flagIn(argv, toolFor(tool)?.watchFlags))) {
    return WATCHES;
  }
  const isToldToWrite = has(/^--(write|fix|apply(-unsafe)?|in-place|update(-?[sS]napshots?)?)$/);
  return isToldToWrite || whyNoCheck(argv)?.how === 'rewrites' ? REWRITES : undefined;
}

/** Why a program must not be run unasked, if it must not. */
export function hazardOf(program: Program, repoRoot: string): string | undefined {
  const { argv, launchers, cwd } = program;
  if (launchers.includes('sudo')) return 'it runs as root';
  if (isEveryday(program)) {
    const isOutside = (arg: string) =>
      arg.startsWith('~') ||
      (isKnown(arg) && ![repoRoot, '/tmp', '/dev'].some((one) => isInside(one, path.resolve(cwd, arg))));
    if (argv[0] === 'sed' && argv.some((arg) => arg.startsWith('-i')) && isKnown(argv.join())) return REWRITES;
    return changesFiles(argv) && argv.slice(1).some(isOutside) ? 'it changes files outside the repository' : undefined;
  }
  if (argv.includes('--version')) return undefined;
  const tools = toolsOf(program);
  const title = titleOf(program);
  return (
    hazardOfSubcommand(title) ??
    HAZARD_COMMANDS.find(([command]) => command.test(title))?.[1] ??
    hazardOfFlags(program, tools) ??
    (tools.length === 0 || /^\S+ (watch|install)$/.test(title) ? hazardOfName(title) : undefined)
  );
}

export const isInstall = (program: Program): boolean => hazardOf({ ...program, launchers: [] }, '/') === INSTALLS;

/** Whether a script hands work to a task runner that we cannot look into, or cannot be followed itself. */
export const mayRunAnyCheck = ({ programs, hazard }: Survey): boolean =>
  hazard?.startsWith('it cannot be followed') === true ||
  programs.some(({ argv: [program = ''] }) =>
    /^(tox|nox|hatch|just|task|rake|mise|invoke|poe|turbo|nx|lerna|moon|bazel)$/.test(programName(program)),
  );
