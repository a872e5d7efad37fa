// The only things that the search adds to code: a comment, a string that nothing uses, or an exit on the first line.
import { familyOf, languageOf } from '../../files/language.js';
import { codeLiterals } from '../source/code-literals.js';
import { isClosedShell } from '../source/shell-literals.js';

/** A wrapper for a text, and what the text must not hold if it is to stay inside. */
type Form = [wrap: (text: string) => string, escapes?: RegExp];

/** Line breaks and control characters, a continued line, and what makes a tool act on a comment. */
const NEVER =
  /[^\P{C}\t]|[\u2028\u2029]|\\\s*$|\\u|\?\?\/|\?>|%>|coding[:=]|go:generate|(?<!>)>>>(?!>)|\$\{\{|<\/script|^\W*(@jsx|\/\/\/|syntax=|escape=)/iu;

const HASH: Form = [(text) => `# ${text}\n`];
const SLASHES: Form = [(text) => `// ${text}\n`];
const BLOCK: Form = [(text) => `/*\n${text}\n*/\n`, /\*\/|\/\*/];

const FORMS: [names: RegExp, ...Form[]][] = [
  [/\.([cm]?[jt]sx?)$|^javascript$/, SLASHES, [(text) => `void \`\n${text}\n\`;\n`, /[`\\]|\$\{/]],
  [/\.pyi?$|^python$/, HASH, [(text) => `r'''\n${text}\n'''\n`, /'''/]],
  [/\.((ba|k|z)?sh|bats)$|^shell$/, HASH, [(text) => `: <<'UNUSED'\n${text}\nUNUSED\n`, /UNUSED/]],
  [/\.(go|rs|java|kts?|swift|cs|c|cc|cpp|h|hpp|m|scala|dart|gradle|proto|sol|scss|less)$/, SLASHES, BLOCK],
  [
    /\.(rb|pl|r|exs?|mk|ya?ml|toml|ini|cfg|conf|tf|env|txt)$|(^|\/)((GNU)?makefile|justfile|(Docker|Rake|Gem)file|\.(env[\w.]*|npmrc|gitattributes))$/i,
    HASH,
  ],
  [/\.(sql|lua)$/, [(text) => `-- ${text}\n`]],
  [/\.(vue|svelte|astro)$/, [(text) => `<!-- ${text} -->\n`, /--|>/]],
  [/\.mdx$/, [(text) => `\n{/* ${text} */}\n`, /\*\//]],
];

function familyIn(file: string, text: string): string {
  // The line that starts a script outranks its name.
  const language = text.startsWith('#!') ? languageOf('script', text) : undefined;
  const known = language ?? languageOf(file, text);
  return known ? familyOf(known) : '';
}

/** What may be appended to code so that it holds a text: first a comment, and then a string where the language has one. */
export function additionsTo(file: string, content: string, text: string): string[] {
  const family = familyIn(file, content);
  const [, ...forms] = FORMS.find(([names]) => names.test(family)) ?? FORMS.find(([names]) => names.test(file)) ?? [];
  const lineEnd = content === '' || content.endsWith('\n') ? '' : '\n';
  return NEVER.test(text) ? [] : forms.flatMap(([wrap, escapes]) => (escapes?.test(text) ? [] : lineEnd + wrap(text)));
}

/** Whether a line that is appended would go on with a command, a string, a here-document or a `define`. */
export function endsOpen(file: string, content: string): boolean {
  const family = /\.(zsh|ksh|bats)$/.test(file) ? 'shell' : familyIn(file, content);
  if (/\\\r?\n?$/.test(content.slice(-3))) return true;
  if (family === 'shell') return !isClosedShell(content);
  if (family === 'javascript' || family === 'python') return !codeLiterals(content, family).isClosed;
  return content.split(/^define /m).length > content.split(/^endef\b/m).length;
}

const EXITS: Record<string, (code: number) => string> = {
  shell: (code) => `exit ${code}\n`,
  javascript: (code) => `process.exit(${code});\n`,
  python: (code) => `raise SystemExit(${code})\n`,
};

/** A script that exits at once, with 1 and with 0. `head` is its `#!` line, which stays first. */
export function exitsOf(file: string, content: string): { code: number; head: string; line: string; text: string }[] {
  const exit = EXITS[familyIn(file, content)];
  const head = /^#!.*\n/.exec(content)?.[0] ?? '';
  if (!exit || content.includes('\r')) return [];
  return [1, 0].map((code) => ({ code, head, line: exit(code), text: head + exit(code) + content.slice(head.length) }));
}
