import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { UsageError } from '../base/errors.js';
import { lstat, readText } from '../base/paths.js';
import { shellWord } from '../base/words.js';
import type { GateDefinition } from '../table/schema.js';
import { namesIn } from '../tree/walk.js';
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

const isFile = (root: string, file: string): boolean =>
  file.length < 255 && (lstat(path.join(root, file))?.isFile() ?? false);

/** The programs of the project's own that a text runs, and those that they run in turn. */
function programsIn(root: string, text: string, found = new Map<string, string>()): Map<string, string> {
  for (const word of unique(text.match(/[\w@./-]+/g) ?? []).map((one) => path.normalize(one))) {
    if (found.has(word) || /^(\.\.|\/|node_modules)/.test(word) || !isFile(root, word)) continue;
    const { mode, size } = fs.statSync(path.join(root, word));
    const started = new RegExp(
      `(\\b(node|tsx|python3?|(ba)?sh|source|include) +|(^|[\\s"'])\\. +)["']?(\\./)?${word.replaceAll('.', '\\.')}`,
      'm',
    );
    if (size > 1_000_000 || !(mode & 0o100 || started.test(text))) continue;
    found.set(word, readText(path.join(root, word)) ?? '');
    programsIn(root, found.get(word)!, found);
  }
  return found;
}

function describe(root: string, name: string, gate: Found['gate'], text: string, own: string[]): Found {
  const programs = programsIn(root, `${gate.run}\n${text}`);
  const script = [gate.run, text, ...programs.values()].join('\n');
  const configs = TOOL_CONFIGS.flatMap(([tool, globs]) => (tool.test(script) ? globs : []));
  const sources = unique([...own, ...programs.keys(), ...configs]);
  return { name, gate: { ...gate, ...(sources.length > 0 && { sources }) }, script };
}

function fromMakefile(root: string, command?: string): Found | undefined {
  const file = MAKEFILES.find((name) => namesIn(root).includes(name));
  const text = (file && readText(path.join(root, file))) ?? '';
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
    root,
    'gate',
    { run: command ?? `make -k ${target}`, format: 'make', ...(checks && { checks }) },
    text,
    [file],
  );
}

function fromPreCommit(root: string, run = 'pre-commit run --all-files'): Found | undefined {
  const text = readText(path.join(root, PRE_COMMIT_CONFIG));
  return text === undefined
    ? undefined
    : describe(root, 'gate', { run, format: 'pre-commit' }, text, [PRE_COMMIT_CONFIG]);
}

function fromScript(root: string): Found | undefined {
  const file = SCRIPTS.find((name) => isFile(root, name));
  if (!file) return undefined;
  const text = readText(path.join(root, file))!;
  const executable = fs.statSync(path.join(root, file)).mode & 0o100;
  return describe(
    root,
    'gate',
    { run: executable ? `./${file}` : `${/^#!.*bash/.test(text) ? 'bash' : 'sh'} ${file}` },
    text,
    [file],
  );
}

export function detectGates(root: string, command?: string): Found[] {
  const scripts = packageScripts(root);
  if (command !== undefined) {
    const known = /^g?make\b/.test(command)
      ? fromMakefile(root, command)
      : /^pre-commit\b/.test(command)
        ? fromPreCommit(root, command)
        : undefined;
    const text = scripts.expand(command);
    return [known ?? describe(root, 'gate', { run: command }, text, text === command ? [] : ['package.json'])];
  }
  const script = fromScript(root);
  if (script) return [script];
  // A gate for each, since `a && b` names nothing and stops at its first failure.
  const fromPackage = scripts.gates.map((name) => {
    const run = `${scripts.manager} run ${shellWord(name)}`;
    return describe(root, scripts.gates.length > 1 ? name : 'gate', { run }, scripts.expand(run), ['package.json']);
  });
  const found = fromPackage.length > 0 ? fromPackage : [fromMakefile(root) ?? fromPreCommit(root) ?? []].flat();
  if (found.length > 0) return found;
  throw new UsageError(
    `Found no gate in ${root}: no verify.sh, package script, Makefile target or pre-commit config that checks it.\n` +
      "Name yours: gate-mutate init --gate 'COMMAND'",
  );
}
