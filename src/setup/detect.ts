import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { lstat, readText } from '../base/paths.js';
import { shellWord } from '../base/words.js';
import type { GateDefinition } from '../table/schema.js';
import { namesIn } from '../workspace/files.js';
import { packageScripts } from './package-scripts.js';

/** A gate that `init` has found, before it has been run. */
export interface Found {
  name: string;
  gate: GateDefinition & { run: string };
  /** The text of what it runs, as far as that is known. */
  script: string;
}

const SCRIPTS = ['verify.sh', 'scripts/verify.sh', 'bin/verify.sh', 'verify', 'check.sh', 'scripts/check.sh'];
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const MAKE_TARGETS = ['verify', 'check', 'ci', 'test', 'lint'];
export const PRE_COMMIT_CONFIG = '.pre-commit-config.yaml';

/** Listed whether or not they exist yet, since a new one can switch a check off. */
const TOOL_CONFIGS: [tool: RegExp, globs: string[]][] = [
  [/eslint/, ['eslint.config.*', '.eslint{rc*,ignore}']],
  [/tsc\b/, ['tsconfig*.json']],
  [/prettier/, ['.prettier*', 'prettier.config.*', '.editorconfig']],
  [/biome/, ['biome.json*']],
  [/vitest|jest|mocha/, ['{vite,vitest,jest}.config.*', '.mocharc*']],
  [/vitest|jest|mocha|--test/, ['**/{test,tests,__tests__}', '**/*.{test,spec}.*']],
  [/pytest/, ['**/{conftest,test_*,*_test}.py']],
  [/shellcheck/, ['.shellcheckrc']],
  [/ruff|mypy|pytest|black|flake8/, ['*.{toml,cfg,ini}', '.flake8']],
];

const isFile = (projectRoot: string, file: string): boolean =>
  file.length < 255 && (lstat(path.join(projectRoot, file))?.isFile() ?? false);

/** The programs of the project's own that a text runs, and those that they run in turn. */
function programsIn(projectRoot: string, text: string, found = new Map<string, string>()): Map<string, string> {
  for (const word of unique(text.match(/[\w@./-]+/g) ?? []).map((one) => path.normalize(one))) {
    if (found.has(word) || /^(\.\.|\/|node_modules)/.test(word) || !isFile(projectRoot, word)) continue;
    const { mode, size } = fs.statSync(path.join(projectRoot, word));
    const started = new RegExp(
      `(\\b(node|tsx|python3?|(ba)?sh|source|include) +|(^|[\\s"'])\\. +)["']?(\\./)?${word.replaceAll('.', '\\.')}`,
      'm',
    );
    if (size > 1_000_000 || !(mode & 0o100 || started.test(text))) continue;
    found.set(word, readText(path.join(projectRoot, word)) ?? '');
    programsIn(projectRoot, found.get(word)!, found);
  }
  return found;
}

function describe(projectRoot: string, name: string, gate: Found['gate'], text: string, own: string[]): Found {
  const programs = programsIn(projectRoot, `${gate.run}\n${text}`);
  const script = [gate.run, text, ...programs.values()].join('\n');
  const configs = TOOL_CONFIGS.flatMap(([tool, globs]) => (tool.test(script) ? globs : []));
  const sources = unique([...own, ...programs.keys(), ...configs]);
  return { name, gate: { ...gate, ...(sources.length > 0 && { sources }) }, script };
}

function fromMakefile(projectRoot: string, command?: string): Found | undefined {
  const file = MAKEFILES.find((name) => namesIn(projectRoot).includes(name));
  const text = (file && readText(path.join(projectRoot, file))) ?? '';
  const ruleOf = (target: string) =>
    /^[\w./-]+$/.test(target) && new RegExp(`^${target}[ \\t]*:(?!=)([^#;\\n]*)`, 'm').exec(text);
  const target = command ? command.split(/\s+/).slice(1).find(ruleOf) : MAKE_TARGETS.find(ruleOf);
  if (!file || (!target && !command)) return undefined;
  const needs = ((target && ruleOf(target)) || [])[1]?.trim().split(/\s+/) ?? [''];
  // The targets that it depends on are its checks, if they are spelt out.
  const checks = needs.every(ruleOf) && {
    files: file,
    pattern: `(?<=^${target}[ \\t]*:[^#;\\n]*)(?<![\\w./-])([\\w./-]+)`,
  };
  return describe(
    projectRoot,
    'gate',
    { run: command ?? `make -k ${target}`, format: 'make', ...(checks && { checks }) },
    text,
    [file],
  );
}

function fromPreCommit(projectRoot: string, run = 'pre-commit run --all-files'): Found | undefined {
  const text = readText(path.join(projectRoot, PRE_COMMIT_CONFIG));
  return text === undefined
    ? undefined
    : describe(projectRoot, 'gate', { run, format: 'pre-commit' }, text, [PRE_COMMIT_CONFIG]);
}

function fromScript(projectRoot: string): Found | undefined {
  const file = SCRIPTS.find((name) => isFile(projectRoot, name));
  if (!file) return undefined;
  const text = readText(path.join(projectRoot, file))!;
  const executable = fs.statSync(path.join(projectRoot, file)).mode & 0o100;
  return describe(
    projectRoot,
    'gate',
    { run: executable ? `./${file}` : `${/^#!.*bash/.test(text) ? 'bash' : 'sh'} ${file}` },
    text,
    [file],
  );
}

export function detectGates(projectRoot: string, command?: string): Found[] {
  const scripts = packageScripts(projectRoot);
  if (command !== undefined) {
    const known = /^g?make\b/.test(command)
      ? fromMakefile(projectRoot, command)
      : /^pre-commit\b/.test(command)
        ? fromPreCommit(projectRoot, command)
        : undefined;
    const text = scripts.expand(command);
    return [known ?? describe(projectRoot, 'gate', { run: command }, text, text === command ? [] : ['package.json'])];
  }
  const script = fromScript(projectRoot);
  if (script) return [script];
  // A gate for each, since `a && b` names nothing and stops at its first failure.
  const fromPackage = scripts.gates.map((name) => {
    const run = `${scripts.manager} run ${shellWord(name)}`;
    return describe(projectRoot, scripts.gates.length > 1 ? name : 'gate', { run }, scripts.expand(run), [
      'package.json',
    ]);
  });
  const found =
    fromPackage.length > 0 ? fromPackage : [fromMakefile(projectRoot) ?? fromPreCommit(projectRoot) ?? []].flat();
  if (found.length > 0) return found;
  throw new UsageError(
    `Found no gate in ${projectRoot}: no verify.sh, package script, Makefile target or pre-commit config that checks it.\n` +
      "Name yours: gate-mutate init --gate 'COMMAND'",
  );
}
