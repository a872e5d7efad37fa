// The shape of a tool's module. See "Adding a tool" in docs/contributing.md.
import type { Language } from '../files/language.js';
import type { NamedFormat, ToolOutput } from '../output/known-tools.js';
import type { Questions } from './answers.js';
import type { SettingsReader } from './settings.js';

/** A kind of mistake. Each has the probe of the same name. */
export type Fault = 'syntax' | 'type' | 'lint' | 'format' | 'test' | 'secret' | 'coverage' | 'drift';

/** One way to call a tool. */
export interface Command {
  /** The faults that it is there to catch. None for a check of something else, such as spelling. */
  catches: Fault[];
  /** Only where they are not all of the tool's languages. */
  languages?: Tool['languages'];
  /** Other spellings of it, and the ids of hooks that run it. */
  aliases?: string[];
  /** The flags that only this command takes, written as the tool's `flags` are. */
  flags?: string;
  /** What it exits with for a fault, if that is not 1. */
  exitCode?: number;
  /** It reads what a build has made. A command that runs tests is always taken to. */
  needsBuild?: boolean;
  /** The command of another tool that may do this one's work as a part of its own. */
  includedIn?: string;
}

/** A GitHub action that has the same effect as a shell command. */
export interface Action {
  /** The inputs that are understood, with spaces between them. */
  inputs: string;
  /** It gives nothing if the action is told to run nothing. */
  command: (inputs: Record<string, string | undefined>) => string | undefined;
}

/** What one call of a runner of git hooks runs. */
export interface Hooks {
  /** Its settings file, from the root of the repository. */
  file: string;
  /** A local hook's command is the project's own. `skipped` says why a hook is not run, and `unknown` what is not understood about it. */
  hooks: { id: string; command: string; isLocal: boolean; skipped?: string; unknown?: string }[];
  /** It is given no files to look at. */
  isIdle: boolean;
  unknown?: string;
  /** A service that the settings are written for, which runs the hooks outside the pipeline. */
  service?: string;
}

/** Why one call of a tool does not check. */
export interface NoCheck {
  how: 'rewrites' | 'disables' | 'exits 0';
  /** The word to blame, such as `--write`. It is the command itself for one that does so unless told otherwise. */
  flag: string;
  /** It still fails for what it cannot mend, as a linter with `--fix` does. */
  partly?: boolean;
}

/** The comments that switch a tool off. The group `rules` captures the names of the rules, if the comment has any. */
export interface Suppressions {
  /** For the rest of the file. */
  file?: RegExp;
  /** `file` counts only before the first line of code. */
  onlyAtTop?: boolean;
  /** Switches the tool on again, so that an earlier `file` comment covers only some lines. */
  end?: RegExp;
  /** For one line or statement. */
  line?: RegExp;
}

/** The files of the repository that is being copied. Paths are absolute. */
export interface Tree {
  repoRoot: string;
  /** Its files and folders with this name. */
  named(name: string): { path: string; text(): string }[];
  /** Empty for a file that cannot be read. */
  textOf(file: string): string;
}

/** What would tie a tool in a private copy to a place outside it. */
export interface OutsideCopy {
  /** The variables that name a folder which it builds or caches into. */
  variables: string[];
  /** The folders that it uses while those variables are not set, by variable. */
  folders?: (tree: Tree, projectRoot: string) => Record<string, string>;
  /** Tells the files, given from the repository's root, that a copy must go without. */
  ties?: (tree: Tree) => ((file: string) => boolean) | undefined;
}

export interface Tool {
  /** As its makers write it. */
  name: string;
  /** Where its flags and settings are described. */
  docs: string;
  /** `javascript` includes TypeScript, unless a tool says `plain javascript`. */
  languages: (Language | 'plain javascript' | 'any')[];
  /** By program, then subcommand or flag: `eslint`, `ruff check`, `node --test`. */
  commands: Record<string, Command>;
  /**
   * The flags with which it still fails for a fault, with spaces between them. For a call with any other, `ci` says `unknown`.
   * `--config=` takes a value, `--exit-code=1` is known with that value only, and `--cache-*` is every flag that starts so.
   */
  flags?: string;
  /** Which of `commands` a call of its program is, where the subcommand does not tell. */
  commandOf?: (argv: string[]) => string | undefined;
  /** The check that it fails with when it catches a probe. */
  failsWith?: Partial<Record<Fault, string | Partial<Record<Language, string>>>>;
  /** Faults that it catches too if its command or its settings match, as with a plugin. */
  mayCatch?: Partial<Record<Fault, RegExp>>;
  /** Matches a command or settings that set a coverage floor. */
  coverageFloor?: RegExp;
  /** Matches the names of its own settings files. */
  settings?: RegExp;
  /** Files that it shares with other tools for its settings. */
  sharedSettings?: string[];
  /** Files in the syntax of .gitignore that it obeys. */
  ignoreFiles?: string[];
  suppressions?: Suppressions;
  /** Why this call does not check, if it does not. `command` is one of `commands`. */
  whyNoCheck?: (argv: string[], command: string) => NoCheck | undefined;
  /** What else decides whether this call fails for a fault. `textOf` reads a file, given from the call's folder. */
  doubtAboutStatus?: (argv: string[], textOf: (file: string) => string) => string | undefined;
  /** A variable whose words it takes as further arguments. */
  argumentsVariable?: string;
  /** The GitHub actions that run it, by their names in lower case. */
  actions?: Record<string, Action>;
  /** For a runner of git hooks: its settings file, and the command that runs every hook on every file. */
  allHooks?: { file: string; run: string };
  /** For a task runner whose tasks are code: the file that holds them, and the commands that are written in it. */
  tasks?: { file: string; commandsIn: (text: string) => string[][] };
  /** For a runner of git hooks. `read` gives the value of a YAML file. */
  hooksOf?: (
    call: { argv: string[]; env: Record<string, string> },
    project: {
      read: (file: string) => unknown;
      files: () => Iterable<string>;
      toolNamed: (name: string) => string | undefined;
    },
  ) => Hooks | undefined;
  /** Flags that make this call go on after a failure, and print them all. `settings` is the text of its script and settings. */
  showAll?: (argv: string[], settings: string) => string[];
  /** Flags that make it watch for changes and never end, besides `--watch`. */
  watchFlags?: string;
  /** Its subcommands that check nothing and must not be run unasked. */
  otherCommands?: Record<string, 'rewrites' | 'watches'>;
  /** It starts the command that follows its flags. */
  launches?: boolean;
  /** Matches a command that runs the examples in a project's prose as tests. */
  testsExamples?: RegExp;
  /** Its subcommands that read the coverage which an earlier run has measured. */
  reportCommands?: string[];
  /** Whether a call writes a build, besides checking. */
  builds?: (argv: string[], settings: SettingsReader) => boolean;
  /** The table of pyproject.toml with which it needs no arguments, if the project has it. Its first command is then offered as a gate. */
  configuredBy?: (settings: SettingsReader) => string | undefined;
  /** It follows imports, always or if its settings match, and so may read what a build has made. */
  followsImports?: true | RegExp;
  /** The command that formats its input as if that were in `file`, prints it and writes nothing. */
  formatsInput?: (file: string) => string[];
  outside?: OutsideCopy;
  /** Globs for the tests that it runs, where they are not the usual ones of JavaScript. */
  testFiles?: string[];
  /** Loads how its output is read. */
  output?: () => Promise<ToolOutput>;
  /** The values of a gate's `format` that are its own. */
  formats?: Record<string, NamedFormat>;
  /** It runs other tools of the project's choice, so it may catch anything. */
  runsOthers?: boolean;
  /** Loads what it can be asked about itself. */
  ask?: () => Promise<Questions>;
}

/** One call of a known tool. */
export interface ToolCall {
  /** A key of some tool's `commands`. */
  tool: string;
  /** Without launchers such as npx. Globs are as they are written. */
  argv: string[];
  /** Relative to the project root. */
  cwd: string;
  /** The words of `argv` that are globs without quotes, which the shell expands before the tool sees them. */
  unquoted?: string[];
  /** The words before `argv` that say where the tool is installed, such as `python -m` or `uv run`. */
  launcher?: string[];
  /** Some of its arguments are known only when it runs, as with `xargs` or `$(git ls-files)`. */
  isIncomplete?: boolean;
  /** The variables that the script sets for it. */
  env?: Record<string, string>;
}
