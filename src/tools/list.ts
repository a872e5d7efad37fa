// Every tool that we know.
import { actionlint } from './general/actionlint.js';
import { codespell } from './general/codespell.js';
import { cspell } from './general/cspell.js';
import { gitDiff } from './general/git-diff.js';
import { gitleaks } from './general/gitleaks.js';
import { make } from './general/make/index.js';
import { markdownlint } from './general/markdownlint.js';
import { preCommit } from './general/pre-commit/index.js';
import { secretlint } from './general/secretlint.js';
import { yamllint } from './general/yamllint.js';
import { go } from './go/go/index.js';
import { gofmt } from './go/gofmt.js';
import { golangciLint } from './go/golangci-lint.js';
import { staticcheck } from './go/staticcheck.js';
import { ava } from './javascript/ava.js';
import { biome } from './javascript/biome/index.js';
import { borp } from './javascript/borp.js';
import { bun } from './javascript/bun.js';
import { c8 } from './javascript/c8/index.js';
import { deno } from './javascript/deno.js';
import { dprint } from './javascript/dprint.js';
import { eslint } from './javascript/eslint/index.js';
import { jasmine } from './javascript/jasmine.js';
import { jest } from './javascript/jest/index.js';
import { knip } from './javascript/knip.js';
import { mocha } from './javascript/mocha/index.js';
import { node } from './javascript/node/index.js';
import { npm } from './javascript/npm.js';
import { nx } from './javascript/nx.js';
import { nyc } from './javascript/nyc/index.js';
import { oxfmt } from './javascript/oxfmt.js';
import { oxlint } from './javascript/oxlint/index.js';
import { pnpm } from './javascript/pnpm.js';
import { prettier } from './javascript/prettier/index.js';
import { publint } from './javascript/publint.js';
import { standard } from './javascript/standard.js';
import { stylelint } from './javascript/stylelint.js';
import { svelteCheck } from './javascript/svelte-check.js';
import { tap } from './javascript/tap.js';
import { tape } from './javascript/tape.js';
import { tsc } from './javascript/tsc/index.js';
import { tsd } from './javascript/tsd.js';
import { turbo } from './javascript/turbo.js';
import { uvu } from './javascript/uvu.js';
import { vitest } from './javascript/vitest/index.js';
import { xo } from './javascript/xo.js';
import { yarn } from './javascript/yarn.js';
import { black } from './python/black.js';
import { coveragePy } from './python/coverage/index.js';
import { flake8 } from './python/flake8.js';
import { isort } from './python/isort.js';
import { mypy } from './python/mypy/index.js';
import { nox } from './python/nox.js';
import { pyflakes } from './python/pyflakes.js';
import { pylint } from './python/pylint.js';
import { pyright } from './python/pyright.js';
import { pytest } from './python/pytest/index.js';
import { ruff } from './python/ruff/index.js';
import { ty } from './python/ty.js';
import { unittest } from './python/unittest/index.js';
import { cargo } from './rust/cargo/index.js';
import { bats } from './shell/bats.js';
import { shellcheck } from './shell/shellcheck/index.js';
import { shfmt } from './shell/shfmt.js';
import type { Tool } from './tool.js';

/** Within a language the commonest tools come first, as a new row takes its label from the first that has one. */
export const BUILT_IN: Tool[] = [
  eslint,
  prettier,
  tsc,
  biome,
  oxlint,
  oxfmt,
  xo,
  standard,
  dprint,
  svelteCheck,
  tsd,
  deno,
  bun,
  node,
  vitest,
  jest,
  mocha,
  ava,
  tap,
  tape,
  uvu,
  borp,
  jasmine,
  c8,
  nyc,
  knip,
  publint,
  stylelint,
  ruff,
  mypy,
  pytest,
  unittest,
  nox,
  coveragePy,
  black,
  flake8,
  pyflakes,
  pylint,
  pyright,
  ty,
  isort,
  shellcheck,
  shfmt,
  bats,
  go,
  gofmt,
  golangciLint,
  staticcheck,
  cargo,
  markdownlint,
  yamllint,
  gitleaks,
  secretlint,
  gitDiff,
  preCommit,
  actionlint,
  codespell,
  cspell,
  make,
  turbo,
  pnpm,
  npm,
  nx,
  yarn,
];
