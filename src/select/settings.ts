// The files that can switch a check off in any gate, whatever its `sources` say.
import path from 'node:path';

const LOCK_FILE =
  /\.lockb?$|[.-]lock\.(json|ya?ml|toml)$|\.lockfile$|^(npm-shrinkwrap\.json|go\.sum|Package\.resolved)$/;

const SETTINGS_NAMES = [
  /\.(toml|ini|cfg|mk|gradle|gradle\.kts|(cs|fs|vb)proj)$/,
  /\.(config|conf|workspace|setup)\.([\w-]+\.)?([cm]?[jt]s|jsonc?|ya?ml|py)$/,
  /^([jt]sconfig|pyrightconfig|eslint-suppressions).*\.json$/,
  /^(package|project|composer|biome|deno|turbo|nx|lerna)\.jsonc?$/,
  /^(pnpm-workspace|lefthook|Taskfile)\.ya?ml$/,
  /^((GNU)?makefile|justfile|Rakefile|Gemfile|pom\.xml|go\.(mod|work)|pylintrc|(conftest|noxfile|setup)\.py)$/i,
  /^requirements.*\.txt$/,
];

/** A hidden file or folder, or a package of shared settings such as `eslint-config`. */
const SETTINGS_PATH = /(^|\/)(\.|([\w-]+-config|config-[\w-]+|tsconfig)\/)/;

/** Prose, pictures, and what only an editor, a forge or a site builder reads. */
const INERT =
  /\.(mdx?|rst|adoc|png|jpe?g|gif|svg)$|(^|\/)\.(github|vscode|idea|changeset|vitepress|vuepress)\/|(^|\/)\.(gitkeep|mailmap|nojekyll|DS_Store)$/;

const TEST_FILE = /(^|\/)(tests?|__tests__|spec)\/|[._](test|spec)\.\w+$|(^|\/)test_[^/]*\.py$/;

export const isLockFile = (file: string): boolean => LOCK_FILE.test(path.basename(file));

/** Whether a path has the form of a tool's settings, an ignore file or a package's manifest. */
export const isSettings = (file: string): boolean =>
  SETTINGS_NAMES.some((name) => name.test(path.basename(file))) || (SETTINGS_PATH.test(file) && !INERT.test(file));

export const isTest = (file: string): boolean => TEST_FILE.test(file) && !INERT.test(file);

/** The program that a data file would be the settings of, as `knip.json` is of `knip`. */
export const programNamedBy = (file: string): string | undefined =>
  /^([\w-]+)\.(jsonc?|json5|ya?ml|conf)$/.exec(path.basename(file))?.[1];

/** What may stand before a script: a keyword, an interpreter, a flag or a variable. */
const BEFORE_SCRIPT =
  /^([!{.]|@?-.*|\w+=.*|if|then|else|do|exec|time|source|include|npx|run|(.*\/)?(env|node|tsx|bun|deno|uv|python3?|ruby|perl|(ba|z|da)?sh))$/;

/** The words of a shell text that stand where a program or a script does. Most of them name no file. */
export const startedIn = (text: string): string[] =>
  text.split(/[;&|()`\n]/).flatMap((command) => {
    const words = command.replace(/["']/g, '').match(/\S+/g) ?? [];
    const first = words.find((word) => !BEFORE_SCRIPT.test(word));
    return first === undefined ? [] : path.normalize(first.replace(/^@/, ''));
  });
