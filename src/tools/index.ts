// Looks things up in the tools' modules. A `command` is a key of some tool's `commands`, such as `ruff check`.
import path from 'node:path';
import { programName } from '../base/arguments.js';
import { unique } from '../base/collections.js';
import type { Language } from '../files/language.js';
import { BUILT_IN } from './list.js';
import type { Command, Fault, NoCheck, Tool } from './tool.js';

export type { Fault, NoCheck, Tool, ToolCall } from './tool.js';

const tools: Tool[] = [];
/** By each spelling of a command. */
const commands = new Map<string, Command & { name: string; tool: Tool }>();
const byProgram = new Map<string, Tool>();

/** Makes a tool known. */
export function register(tool: Tool): void {
  tools.push(tool);
  for (const [name, command] of Object.entries(tool.commands)) {
    for (const spelling of [name, ...(command.aliases ?? [])]) {
      commands.set(spelling, { ...command, name, tool });
      byProgram.set(spelling.replace(/ .*/, ''), tool);
    }
  }
}

BUILT_IN.forEach(register);

export const allTools = (): readonly Tool[] => tools;

/** The command that a name or an alias stands for. */
export const toolNamed = (name: string): string | undefined => commands.get(name)?.name;

/** The module that has this command. */
export const toolFor = (command: string): Tool | undefined => commands.get(command)?.tool;

/** The command that may do this one's work as a part of its own. */
export const includedIn = (command: string): string | undefined => commands.get(command)?.includedIn;

/** A first argument that makes any tool do something other than check, and a flag that does so anywhere. */
const OTHER_WORK = /^(--init|--print-config|--showConfig|--listTests|version|bench|cache|clean)$/;
const ONLY_INFORMS = /^(--version|-V|--help|-h)$/;

/** The commands that one program stands for: `c8 vitest --coverage` is `c8`, `vitest` and `vitest --coverage`. */
export function toolsOf({ argv, launchers = [] }: { argv: string[]; launchers?: string[] }): string[] {
  const [program = '', ...args] = argv;
  const name = programName(program);
  const asksVersion = args.join() === '-v' && !/(^|\s)-v\s/.test(byProgram.get(name)?.flags ?? '');
  if (asksVersion || OTHER_WORK.test(args[0] ?? '') || args.some((arg) => ONLY_INFORMS.test(arg))) return [];
  const flags = args
    .filter((arg) => arg.startsWith('-') && !arg.endsWith('=false'))
    .map((arg) => arg.replace(/[=.].*/, ''));
  const subcommand = args.find((arg) => !/^[-+]/.test(arg));
  const commandOf = byProgram.get(name)?.commandOf;
  const own = commandOf
    ? [commandOf(argv)]
    : [toolNamed(`${name} ${subcommand}`) ?? toolNamed(name), ...flags.map((flag) => toolNamed(`${name} ${flag}`))];
  return unique([...launchers.map(toolNamed), ...own].filter((command) => command !== undefined));
}

/** The faults that these commands are there to catch. */
export const faultsOf = (names: string[]): Fault[] => names.flatMap((name) => commands.get(name)?.catches ?? []);

/** Whether one of these commands takes files of this language. */
export function reads(names: string[], language: Language): boolean {
  const isTypeScript = language === 'typescript' || language === 'declarations';
  const fitting = ['any', language, ...(isTypeScript ? ['typescript', 'javascript'] : [`plain ${language}`])];
  return names.some((name) => {
    const command = commands.get(name);
    return (command?.languages ?? command?.tool.languages)?.some((one) => fitting.includes(one));
  });
}

/** Whether a command runs the project's code, and does not only read it. */
export const runsCode = (command: string): boolean =>
  faultsOf([command]).some((fault) => fault === 'test' || fault === 'coverage');

/** Whether a command always needs the build that comes before it. */
export const needsBuild = (command: string): boolean => runsCode(command) || commands.get(command)?.needsBuild === true;

/** Linters have rules for layout, and tests load, measure and compare files. */
const ALSO_CAUGHT_BY: Partial<Record<Fault, Fault[]>> = {
  syntax: ['type', 'lint', 'format', 'test'],
  format: ['lint'],
  coverage: ['test'],
  drift: ['test'],
};

/** Whether a command that is there for other faults may catch this one too, given its script and its settings as one text. */
export const mayCatch = (command: string, fault: Fault, settings: string): boolean =>
  faultsOf([command]).some((own) => ALSO_CAUGHT_BY[fault]?.includes(own)) ||
  toolFor(command)?.mayCatch?.[fault]?.test(settings) === true;

/** Whether a script or settings set a coverage floor. Without one, coverage is measured and was never meant to fail. */
export const setsCoverageFloor = (settings: string): boolean =>
  tools.some((tool) => tool.coverageFloor?.test(settings));

/** The check that one of these commands fails with when it catches a probe. With none named, the commonest tool's. */
export function failsWith(fault: Fault, language: Language, names = [...commands.keys()]): string | undefined {
  return names
    .filter((name) => faultsOf([name]).includes(fault) && reads([name], language))
    .map((name) => toolFor(name)?.failsWith?.[fault])
    .map((label) => (typeof label === 'object' ? label[language] : label))
    .find(Boolean);
}

/** Why a call of a known tool does not check, if it does not. `argv` is without launchers. */
export function whyNoCheck(argv: string[]): NoCheck | undefined {
  const [command] = toolsOf({ argv });
  return command === undefined ? undefined : toolFor(command)?.whyNoCheck?.(argv, command);
}

/** The flags with which a command still fails for a fault. */
export const flagsOf = (command: string): string =>
  `${toolFor(command)?.flags ?? ''} ${commands.get(command)?.flags ?? ''}`;

export const exitCodeOf = (command: string): number => commands.get(command)?.exitCode ?? 1;

/** Whether a tool reads this file for its settings or its ignore patterns, as far as the name tells. */
export function isSettingsOf({ settings, sharedSettings = [], ignoreFiles = [] }: Tool, file: string): boolean {
  const name = path.basename(file);
  return settings?.test(name) === true || sharedSettings.includes(name) || ignoreFiles.includes(name);
}

/** The module of the program that a command line starts. */
export const toolOfProgram = (argv: string[]): Tool | undefined => byProgram.get(programName(argv[0] ?? ''));

/** Whether a call reads the coverage that an earlier run of the tests has measured. */
export const reportsCoverage = (argv: string[]): boolean =>
  toolOfProgram(argv)?.reportCommands?.includes(argv.slice(1).find((arg) => !arg.startsWith('-')) ?? '') === true;

/** The commands that a text names anywhere, for a script that cannot be followed. */
export function toolsNamedIn(text: string): string[] {
  const words = text.match(/[\w-]+/g) ?? [];
  const pairs = words.flatMap((word, at) =>
    word.startsWith('--')
      ? [`${words.slice(Math.max(0, at - 8), at).findLast((one) => byProgram.has(one))} ${word}`]
      : [word, `${words[at - 1]} ${word}`],
  );
  return unique(pairs.flatMap((name) => toolNamed(name) ?? []));
}

/** Globs for the tests that these commands run. */
export const testFilesOf = (names: string[]): string[] =>
  unique(
    names
      .filter((name) => faultsOf([name]).includes('test'))
      .flatMap((name) => toolFor(name)?.testFiles ?? USUAL_TESTS),
  );

export const USUAL_TESTS = ['**/{test,tests,__tests__}', '**/*.{test,spec}.*'];

/** Whether a command says which of its rules or errors it fails for. */
export const namesRules = (command: string): boolean =>
  faultsOf([command]).some((fault) => (fault === 'lint' || fault === 'type') && toolFor(command)?.failsWith?.[fault]);
