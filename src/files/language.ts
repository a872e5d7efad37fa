// The language of a file.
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
