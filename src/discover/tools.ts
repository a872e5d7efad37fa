import type { Program } from '../shell/follow.js';
import { programName } from '../shell/tasks/launchers.js';

export type Check = 'syntax' | 'type' | 'lint' | 'format' | 'test' | 'secret' | 'coverage' | 'drift';
export type Language =
  'javascript' | 'typescript' | 'python' | 'shell' | 'go' | 'rust' | 'json' | 'yaml' | 'markdown' | 'any';

const JS: Language[] = ['javascript', 'typescript'];

/** Well-known tools, by program and then subcommand or flag, and the faults that each is there to catch. */
export const TOOLS: Record<string, { checks: Check[]; languages: Language[] }> = {
  eslint: { checks: ['syntax', 'lint'], languages: JS },
  oxlint: { checks: ['syntax', 'lint'], languages: JS },
  xo: { checks: ['syntax', 'lint', 'format'], languages: JS },
  standard: { checks: ['syntax', 'lint', 'format'], languages: ['javascript'] },
  'next lint': { checks: ['syntax', 'lint'], languages: JS },
  'biome check': { checks: ['syntax', 'lint', 'format'], languages: [...JS, 'json'] },
  'biome lint': { checks: ['syntax', 'lint'], languages: JS },
  'biome format': { checks: ['syntax', 'format'], languages: [...JS, 'json'] },
  prettier: { checks: ['syntax', 'format'], languages: [...JS, 'json', 'yaml', 'markdown'] },
  oxfmt: { checks: ['syntax', 'format'], languages: JS },
  'dprint check': { checks: ['format'], languages: [...JS, 'json', 'markdown'] },
  tsc: { checks: ['syntax', 'type'], languages: JS },
  tsgo: { checks: ['syntax', 'type'], languages: JS },
  'vue-tsc': { checks: ['syntax', 'type'], languages: JS },
  'svelte-check': { checks: ['syntax', 'type'], languages: JS },
  tsd: { checks: ['type'], languages: ['typescript'] },
  'deno check': { checks: ['syntax', 'type'], languages: ['typescript'] },
  'deno lint': { checks: ['syntax', 'lint'], languages: JS },
  'deno fmt': { checks: ['syntax', 'format'], languages: [...JS, 'json', 'markdown'] },
  'deno test': { checks: ['test'], languages: JS },
  'bun test': { checks: ['test'], languages: JS },
  'node --check': { checks: ['syntax'], languages: ['javascript'] },
  'node --test': { checks: ['test'], languages: JS },
  vitest: { checks: ['test'], languages: JS },
  'vitest --coverage': { checks: ['test', 'coverage'], languages: JS },
  jest: { checks: ['test'], languages: JS },
  'jest --coverage': { checks: ['test', 'coverage'], languages: JS },
  mocha: { checks: ['test'], languages: JS },
  ava: { checks: ['test'], languages: JS },
  tap: { checks: ['test'], languages: JS },
  tape: { checks: ['test'], languages: JS },
  uvu: { checks: ['test'], languages: JS },
  borp: { checks: ['test'], languages: JS },
  jasmine: { checks: ['test'], languages: JS },
  c8: { checks: ['coverage'], languages: JS },
  nyc: { checks: ['coverage'], languages: JS },
  'ruff check': { checks: ['syntax', 'lint'], languages: ['python'] },
  'ruff format': { checks: ['syntax', 'format'], languages: ['python'] },
  black: { checks: ['syntax', 'format'], languages: ['python'] },
  flake8: { checks: ['syntax', 'lint'], languages: ['python'] },
  pyflakes: { checks: ['syntax', 'lint'], languages: ['python'] },
  pylint: { checks: ['syntax', 'lint'], languages: ['python'] },
  mypy: { checks: ['syntax', 'type'], languages: ['python'] },
  pyright: { checks: ['syntax', 'type'], languages: ['python'] },
  'ty check': { checks: ['syntax', 'type'], languages: ['python'] },
  pytest: { checks: ['test'], languages: ['python'] },
  'pytest --cov': { checks: ['test', 'coverage'], languages: ['python'] },
  unittest: { checks: ['test'], languages: ['python'] },
  shellcheck: { checks: ['syntax', 'lint'], languages: ['shell'] },
  shfmt: { checks: ['syntax', 'format'], languages: ['shell'] },
  bats: { checks: ['test'], languages: ['shell'] },
  'go build': { checks: ['syntax', 'type'], languages: ['go'] },
  'go vet': { checks: ['syntax', 'type', 'lint'], languages: ['go'] },
  'go test': { checks: ['syntax', 'type', 'test'], languages: ['go'] },
  gofmt: { checks: ['format'], languages: ['go'] },
  'golangci-lint': { checks: ['syntax', 'type', 'lint'], languages: ['go'] },
  staticcheck: { checks: ['syntax', 'type', 'lint'], languages: ['go'] },
  'cargo build': { checks: ['syntax', 'type'], languages: ['rust'] },
  'cargo check': { checks: ['syntax', 'type'], languages: ['rust'] },
  'cargo clippy': { checks: ['syntax', 'type', 'lint'], languages: ['rust'] },
  'cargo fmt': { checks: ['syntax', 'format'], languages: ['rust'] },
  'cargo test': { checks: ['syntax', 'type', 'test'], languages: ['rust'] },
  markdownlint: { checks: ['lint'], languages: ['markdown'] },
  yamllint: { checks: ['syntax', 'lint'], languages: ['yaml'] },
  gitleaks: { checks: ['secret'], languages: ['any'] },
  secretlint: { checks: ['secret'], languages: ['any'] },
  'git diff': { checks: ['drift'], languages: ['any'] },
  // These are checks too, though of faults that are not listed above.
  'pre-commit run': { checks: [], languages: ['any'] },
  actionlint: { checks: [], languages: ['yaml'] },
  codespell: { checks: [], languages: ['any'] },
  cspell: { checks: [], languages: ['any'] },
  isort: { checks: [], languages: ['python'] },
  knip: { checks: [], languages: JS },
  publint: { checks: [], languages: ['json'] },
  stylelint: { checks: [], languages: [] },
};

/** Other names for a tool, and the ids of pre-commit's hooks. */
const ALIASES: Record<string, string> = {
  'biome ci': 'biome check',
  'cargo nextest': 'cargo test',
  'markdownlint-cli2': 'markdownlint',
  'prek run': 'pre-commit run',
  'tsx --test': 'node --test',
  _mocha: 'mocha',
  basedpyright: 'pyright',
  ruff: 'ruff check',
};

export const toolNamed = (name: string): string | undefined =>
  Object.hasOwn(TOOLS, name) ? name : Object.hasOwn(ALIASES, name) ? ALIASES[name] : undefined;

/** Commands of these tools that check nothing. */
const NO_CHECK = /^(--version|--help|--init|--print-config|--showConfig|--listTests|version|bench|cache|clean)$/;

/** The tools that one program stands for: `c8 vitest --coverage` is `c8`, `vitest` and `vitest --coverage`. */
export function toolsOf({ argv: [program = '', ...args], launchers }: Pick<Program, 'argv' | 'launchers'>): string[] {
  const name = programName(program);
  const flags = args
    .filter((arg) => arg.startsWith('-') && !arg.endsWith('=false'))
    .map((arg) => arg.replace(/[=.].*/, ''));
  if (NO_CHECK.test(args[0] ?? '')) return [];
  if (name === 'git') return args.includes('diff') && /--(exit-code|quiet)/.test(flags.join()) ? ['git diff'] : [];
  const subcommand = args.find((arg) => !/^[-+]/.test(arg));
  const main = toolNamed(`${name} ${subcommand}`) ?? toolNamed(name);
  return [...launchers.map(toolNamed), main, ...flags.map((flag) => toolNamed(`${name} ${flag}`))].filter(
    (tool) => tool !== undefined,
  );
}

export const checksOf = (tools: string[]): Check[] => tools.flatMap((tool) => TOOLS[tool]!.checks);
