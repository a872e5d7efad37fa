// What kind of file a probe is looking at.
import fs from 'node:fs';
import path from 'node:path';
import { toText } from '../base/bytes.js';
import { lstat, native } from '../base/paths.js';

interface LanguageEntry {
  names: RegExp;
  shebang?: RegExp;
  /** What starts a comment. */
  comment?: string;
  /** The language with which it shares its tools, if that is not itself. */
  family?: string;
}

/** The first that matches counts. */
export const LANGUAGES = {
  declarations: { names: /\.d(\.\w+)?\.[cm]?ts$/, comment: '//', family: 'javascript' },
  typescript: { names: /\.([cm]?ts|tsx)$/, comment: '//', family: 'javascript' },
  javascript: { names: /\.([cm]?js|jsx)$/, shebang: /\bnode\b/, comment: '//' },
  python: { names: /\.pyi?$/, shebang: /\bpython/, comment: '#' },
  shell: { names: /\.(ba)?sh$/, shebang: /\b(ba|da|k)?sh\b/, comment: '#' },
  go: { names: /\.go$/, comment: '//' },
  rust: { names: /\.rs$/, comment: '//' },
  json: { names: /\.jsonc?$/ },
  yaml: { names: /\.ya?ml$/, comment: '#' },
  markdown: { names: /\.(md|markdown)$/ },
  settings: { names: /\.(toml|ini|cfg|conf|properties|tf|env)$|^\.env\b/, comment: '#' },
} satisfies Record<string, LanguageEntry>;

export type Language = keyof typeof LANGUAGES;

export const entryOf = (language: Language): LanguageEntry => LANGUAGES[language];

export const familyOf = (language: Language): string => entryOf(language).family ?? language;

export interface SourceFile {
  /** Relative to the project root. */
  path: string;
  language: Language;
  text: string;
}

const LARGEST = 1024 * 1024;

export function languageOf(file: string, text: string): Language | undefined {
  const name = path.basename(file);
  const shebang = name.includes('.') ? '' : (/^#!.*/.exec(text)?.[0] ?? '');
  return (Object.keys(LANGUAGES) as Language[]).find(
    (language) => entryOf(language).names.test(name) || entryOf(language).shebang?.test(shebang),
  );
}

/** Nothing for a link, a binary file, one over 1 MB, or one in a language that no probe knows. */
export function readSource(projectRoot: string, file: string): SourceFile | undefined {
  const full = path.resolve(projectRoot, file);
  if (path.basename(file).includes('.') && !languageOf(file, '')) return undefined;
  const stats = lstat(full);
  if (!stats?.isFile() || stats.size > LARGEST) return undefined;
  const text = toText(fs.readFileSync(native(full)));
  const language = text.includes('\0') ? undefined : languageOf(file, text);
  return language && { path: file, language, text };
}

const inFolder = (names: string): RegExp => new RegExp(`(^|/)(${names})/`);

const LOCK_FILE = /(^|\/)([^/]*[.-]lock\.(json|ya?ml|toml)|npm-shrinkwrap\.json)$/;
const VENDORED = inFolder('_?vendor(ed)?|third[_-]?party|node_modules|\\.yarn');
const FIXTURE = inFolder('[^/]*fixtures?[^/]*|test[_-]?data|(__)?snapshots(__)?|golden');
const GENERATED_NAME = /(^|\/)(dist|(__)?generated(__)?)\/|[._-](generated|gen|pb2?|min)\.\w+$/;
const GENERATED_HEADER =
  /^\W*(\/\/|\/?\*|#|<!--|""").*(@generated|\b(auto-?|code |file (is|was) (\w+ )?)generated\b|^\W*generated (by|from|file)|do not edit)/im;
/** What tools load as their own settings. */
const SETTINGS =
  /(^|\/)(\.[^/]+|(package|[tj]sconfig[^/]*|biome|deno|turbo|nx|knip|renovate)\.jsonc?|[^/]*\.(config|conf|preset|workspace)\.[cm]?[jt]s|(pnpm-workspace|lefthook)\.ya?ml|(conftest|setup|noxfile|conf)\.py|build\.rs)$/;
const TEST_NAME = /[._-](test|spec)\.\w+$|(^|\/)test(s|_[^/]*|-[^/]*)?\.\w+$/;
const TEST_FOLDER = inFolder('tests?|__tests__|specs?|e2e');
const NOT_SHIPPED = inFolder('test-d|examples?|docs?|demos?|bench(es|marks?)?|__mocks__|\\.[^/]+');

export const isGenerated = ({ path: file, text }: SourceFile): boolean =>
  !LOCK_FILE.test(file) && (GENERATED_NAME.test(file) || GENERATED_HEADER.test(text.slice(0, 500)));

export const isSettings = (file: string): boolean => SETTINGS.test(file);

export const hasTestName = (file: string): boolean => TEST_NAME.test(file);

export const isAmongTests = (file: string): boolean => TEST_NAME.test(file) || TEST_FOLDER.test(file);

/** Code that users of the project run, as far as its path tells. */
export const isShipped = (file: string): boolean =>
  !isAmongTests(file) && !isSettings(file) && !NOT_SHIPPED.test(file) && !/(^|\/)bench(mark)?\.\w+$/.test(file);

/** Why no tool is expected to guard this file, if none is. */
export function exemptionOf(source: SourceFile): string | undefined {
  const { path: file } = source;
  if (LOCK_FILE.test(file)) return 'lock file';
  if (VENDORED.test(file)) return 'vendored';
  if (FIXTURE.test(file)) return 'fixture';
  if (isGenerated(source) || /(^|\/)CHANGELOG\.md$/i.test(file)) return 'generated';
  return isSettings(file) ? "a tool's settings" : undefined;
}
