// What part a file plays in its project. Paths are relative to the project root.
import path from 'node:path';
import { allTools } from '../tools/index.js';
import type { SourceFile } from './language.js';

const inFolder = (names: string): RegExp => new RegExp(`(^|/)(${names})/`);

const LOCK_FILE =
  /\.lockb?$|[.-]lock\.(json|ya?ml|toml)$|\.lockfile$|^(npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;
const VENDORED = inFolder('_?vendor(ed)?|third[_-]?party|node_modules|\\.yarn');
const FIXTURE = inFolder('[^/]*fixtures?[^/]*|test[_-]?data|(__)?snapshots(__)?|golden');
const GENERATED_NAME = /(^|\/)(dist|(__)?generated(__)?)\/|[._-](generated|gen|pb2?|min)\.\w+$/;
const GENERATED_HEADER =
  /^\W*(\/\/|\/?\*|#|<!--|""").*(@generated|\b(auto-?|code |file (is|was) (\w+ )?)generated\b|^\W*generated (by|from|file)|do not edit)/im;
const NOT_SHIPPED = inFolder('test-d|examples?|docs?|demos?|bench(es|marks?)?|__mocks__|\\.[^/]+');

export const isLockFile = (file: string): boolean => LOCK_FILE.test(path.basename(file));

export const isVendored = (file: string): boolean => VENDORED.test(file);

export const isFixture = (file: string): boolean => FIXTURE.test(file);

export const isGenerated = ({ path: file, text }: Pick<SourceFile, 'path' | 'text'>): boolean =>
  !isLockFile(file) && (GENERATED_NAME.test(file) || GENERATED_HEADER.test(text.slice(0, 500)));

export const isProse = (file: string): boolean => /\.(mdx?|markdown|rst|adoc)$/.test(file);

/** Prose, pictures, and what only an editor, a forge or a site builder reads. */
export const isInert = (file: string): boolean =>
  isProse(file) ||
  /\.(png|jpe?g|gif|svg)$|(^|\/)\.(github|vscode|idea|changeset|vitepress|vuepress)\/|(^|\/)\.(gitkeep|mailmap|nojekyll|DS_Store)$/.test(
    file,
  );

/** Whether something may run what is written in it: code, a script, a recipe, a pipeline or a package's scripts. */
export const isExecutable = (file: string, text: string, mode = 0): boolean =>
  (mode & 0o111) !== 0 ||
  text.startsWith('#!') ||
  /\.([cm]?[jt]sx?|vue|svelte|pyi?|(ba|z|k)?sh|fish|ps1|bat|cmd|rb|pl|php|lua|go|rs|mk|gradle(\.kts)?)$/.test(file) ||
  /(^|\/)((GNU)?makefile|justfile|(Rake|Gem|Docker|Jenkins)file|package\.json|tox\.ini|\.envrc)$/i.test(file) ||
  /(^|\/)(\.husky\/|\.github\/(workflows|actions)\/|\.?(gitlab-ci|lefthook|Taskfile|pre-commit-config)\.ya?ml$)/.test(
    file,
  );

// Tests

const TEST_NAME = /[._-](test|spec)\.\w+$|(^|\/)test(s|_[^/]*|-[^/]*)?\.\w+$/;
const TEST_FOLDER = inFolder('tests?|__tests__|specs?|e2e');
/** A test is declared at the start of a line, with its name. A helper that wraps `test` passes a variable. */
const DECLARES_TEST =
  /^\s*(await |void )?(test|it)(\.\w+)*\(\s*['"`]|^\s*(async )?def test_\w*\(|^func Test\w*\(\w+ \*testing\.T\)|^\s*#\[(\w+::)?test\b/m;

export const hasTestName = (file: string): boolean => TEST_NAME.test(file);

/** It has a test's name, or is in a folder of tests. */
export const isAmongTests = (file: string): boolean =>
  (TEST_NAME.test(file) || TEST_FOLDER.test(file)) && !isInert(file);

/** It declares tests, whatever its name. */
export function holdsTests({ path: file, text }: Pick<SourceFile, 'path' | 'text'>): boolean {
  if (isInert(file) || !DECLARES_TEST.test(text)) return false;
  // Shipped code can have a function that is called `test_connection`, so more must speak for it.
  return isAmongTests(file) || /\b(assert\w*|expect|testing\.T)\b|\bt\.\w+\(|['"](node|bun):test['"]/.test(text);
}

// Settings. A miss is excused only in what surely is settings, and a gate is selected by whatever may be.

const SURELY_SETTINGS =
  /^(\.[^/]+|(package|turbo|nx|renovate)\.jsonc?|.*\.(config|conf|preset|workspace)\.[cm]?[jt]s|(pnpm-workspace|lefthook)\.ya?ml|(setup|noxfile|conf)\.py)$/;

const MAYBE_SETTINGS = [
  /\.(toml|ini|cfg|mk|gradle|gradle\.kts|(cs|fs|vb)proj)$/,
  /\.(config|conf|workspace|setup)\.([\w-]+\.)?([cm]?[jt]s|jsonc?|ya?ml|py)$/,
  /^(package|project|composer|turbo|nx|lerna)\.jsonc?$/,
  /^(pnpm-workspace|lefthook|Taskfile)\.ya?ml$/,
  /^((GNU)?makefile|justfile|Rakefile|Gemfile|pom\.xml|(noxfile|setup)\.py)$/i,
  /^requirements.*\.txt$/,
];

/** A hidden file or folder, or a package of shared settings such as `eslint-config`. */
const AMONG_SETTINGS = /(^|\/)(\.|([\w-]+-config|config-[\w-]+|tsconfig)\/)/;

const isKnownToTool = (name: string): boolean => allTools().some(({ settings }) => settings?.test(name));

/** A tool loads it as its own settings. */
export const isSurelySettings = (file: string): boolean =>
  SURELY_SETTINGS.test(path.basename(file)) || isKnownToTool(path.basename(file));

/** It has the form of a tool's settings, an ignore file or a package's manifest, so it could switch a check off. */
export function mayBeSettings(file: string): boolean {
  const name = path.basename(file);
  return (
    MAYBE_SETTINGS.some((form) => form.test(name)) ||
    isKnownToTool(name) ||
    (AMONG_SETTINGS.test(file) && !isInert(file))
  );
}

/** The program that a data file would be the settings of, as `knip.json` is of `knip`. */
export const programNamedBy = (file: string): string | undefined =>
  /^([\w-]+)\.(jsonc?|json5|ya?ml|conf)$/.exec(path.basename(file))?.[1];

/** Code that users of the project run, as far as its path tells. */
export const isShipped = (file: string): boolean =>
  !TEST_NAME.test(file) &&
  !TEST_FOLDER.test(file) &&
  !isSurelySettings(file) &&
  !NOT_SHIPPED.test(file) &&
  !/(^|\/)bench(mark)?\.\w+$/.test(file);

/** Why no tool is expected to guard this file, if none is. */
export function exemptionOf(source: Pick<SourceFile, 'path' | 'text'>): string | undefined {
  const { path: file } = source;
  if (isLockFile(file)) return 'lock file';
  if (isVendored(file)) return 'vendored';
  if (isFixture(file)) return 'fixture';
  if (isGenerated(source) || /(^|\/)CHANGELOG\.md$/i.test(file)) return 'generated';
  return isSurelySettings(file) ? "a tool's settings" : undefined;
}
