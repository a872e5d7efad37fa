import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../base/collections.js';
import { type Location, readText } from '../base/paths.js';
import { hasTestName, isExecutable, isProse, mayBeSettings } from '../files/kind.js';
import { languageOf } from '../files/language.js';
import { literalsOf, pathIn } from '../search/source/guard.js';
import { hasHole, type Literal } from '../search/source/literal.js';
import { startedIn } from '../select/started.js';
import { testFilesOf, toolFor, toolsNamedIn, USUAL_TESTS } from '../tools/index.js';
import { namesIn } from '../workspace/files.js';

/** A task runner's `test`, whose tool is not in sight. */
const RUNS_TESTS = /\s--test\b|\b(npm|pnpm|yarn|bun|turbo|nx|lerna)\b[^;&|\n]* test\b/;

const WORD = /[\w@./-]+/g;
const SETTINGS_FLAG = /\s(?:-[cp]|--[\w-]*(?:config|ignore|project|rc|rules|settings)[\w-]*)[ =]["']?([\w@./-]+)/g;
const IMPORT = /(?:\bfrom|\bimport|\brequire|\bextends"?:)[\s([]*["'](\.\.?\/[^"'\n]+)["']/g;
const PYTHON_IMPORT = /^\s*(?:from|import) ([\w.]+)/gm;
const SOURCED = /^\s*(?:\.|source|-?include) +(.+?)\s*(?:$|[;&|#])/gm;
const COMMENT = /^\s*(#(?!!)|\/\/|\/?\*( |\*|$)).*/gm;
/** As in "Run ./mend.sh to put it right." */
const SENTENCE = /"[A-Z][a-z]+:?( [^\s"$`]+){3,}"/g;
const STARTS_PROGRAMS = /child_process|subprocess|\bos\.(system|popen)|\b(execa|zx|spawn\w*)\b|Deno\.Command|\$`/;
const LARGEST_SCRIPT = 1_000_000;

const captures = (text: string, pattern: RegExp): string[] => Array.from(text.matchAll(pattern), (match) => match[1]!);

/** Follows links, and gives nothing for what is not a file of the project's own. */
function statsOf(projectRoot: string, file: string): fs.Stats | undefined {
  const full = path.join(projectRoot, file);
  if (/^(\.\.|\/)|(^|\/)(node_modules|\.venv|\.git)\//.test(file) || !fs.existsSync(full)) return undefined;
  const stats = fs.statSync(full);
  return stats.isFile() && stats.size <= LARGEST_SCRIPT ? stats : undefined;
}

/** Code that starts no program only reads the scripts that it names. */
const mayStart = (file: string, text: string): boolean =>
  !/^(javascript|typescript|python)$/.test(languageOf(file, text) ?? '') || STARTS_PROGRAMS.test(text);

/** The files of the project that a script starts or gives to a tool as its settings. */
function usedBy(projectRoot: string, text: string, folder: string): string[] {
  const script = text.replace(COMMENT, '').replace(SENTENCE, '');
  const executables = unique(script.match(WORD) ?? [])
    .flatMap((word) => pathsFor(word, folder))
    .filter((file) => (statsOf(projectRoot, file)?.mode ?? 0) & 0o100);
  const named = [...startedIn(script), ...captures(script, SETTINGS_FLAG)].flatMap((word) => pathsFor(word, folder));
  return [...executables, ...named.filter((file) => !isProse(file))];
}

/** What a word of a script may mean, from the root or from the script's folder. `$here/lib.sh` is taken as `lib.sh`. */
function pathsFor(word: string, folder: string): string[] {
  const file = word.replace(/^.*[$)}]\w*\//, '');
  return unique([path.normalize(file), path.join(folder, file)]);
}

/** The modules that a script of the gate loads, and the lists and settings that its code names. */
function namedBy(projectRoot: string, file: string, text: string): string[] {
  const folder = path.dirname(file);
  const code = text.replace(COMMENT, '');
  const modules = [
    ...importedBy(file, code).flatMap((one) => [
      one,
      one.replace(/js$/, 'ts'),
      ...['.js', '.ts', '/index.js', '/index.ts'].map((end) => one + end),
    ]),
    ...captures(code, PYTHON_IMPORT).flatMap((name) =>
      pathsFor(`${name.replace(/^\.+/, '').replaceAll('.', '/')}.py`, folder),
    ),
    ...captures(code, SOURCED).flatMap((word) => pathsFor(word.replace(/["']/g, ''), folder)),
  ];
  // Only a literal that is a whole path counts, so a message that mentions a file does not.
  const all = literalsOf({ file, text });
  // A file that is searched for fixed text is what the check guards. One in which it looks a name up is part of the check.
  const searches = all.filter(
    (one) => one.kind === 'pattern' && !hasHole(one.text) && /grep|^rg$/.test(one.call?.name ?? ''),
  );
  const isGuarded = ({ call }: Literal) =>
    searches.some((one) => one.call?.start === call?.start && !/ -\w*f\b/.test(text.slice(call?.start, call?.end)));
  const literals = all.filter((one) => one.kind !== 'key' && !isGuarded(one));
  const data = literals.flatMap((one) => pathsFor(pathIn(one.text), folder)).filter((one) => /^[\w@./+-]+$/.test(one));
  return [...modules, ...data.filter((one) => statsOf(projectRoot, one) && !isProse(one) && !isExecutable(one, ''))];
}

const importedBy = (file: string, text: string): string[] =>
  captures(text, IMPORT).map((target) => path.join(path.dirname(file), target));

/**
 * The `sources` of a new gate. `script` is the text that it runs, and `files` are the scripts and manifests that it uses.
 * Settings files are left out, as a change to one selects every gate anyway.
 */
export async function sourcesFor(
  { projectRoot }: Location,
  { script, files }: { script: string; files: string[] },
): Promise<string[]> {
  const textOf = (file: string) => (statsOf(projectRoot, file) && readText(path.join(projectRoot, file))) ?? '';
  const manifests = files.filter(mayBeSettings);
  const folders = unique(['.', ...manifests.map((file) => path.dirname(file))]);
  const commands = files.reduce(
    (all, file) => (mayStart(file, textOf(file)) ? all : all.replace(textOf(file), '')),
    script,
  );
  // A set visits what is added to it while it is walked.
  const used = new Set([...files, ...folders.flatMap((folder) => usedBy(projectRoot, commands, folder))]);
  const texts = [script];
  for (const file of used) {
    if (mayBeSettings(file)) continue;
    const text = textOf(file);
    if (!isExecutable(file, text, statsOf(projectRoot, file)?.mode) || !text) continue;
    texts.push(text);
    const named = hasTestName(file) ? [] : namedBy(projectRoot, file, text);
    for (const next of [...(mayStart(file, text) ? usedBy(projectRoot, text, path.dirname(file)) : []), ...named]) {
      used.add(next);
    }
  }
  // Those of another tool may import shipped source, an edit of which must not select the whole gate.
  const words = new Set(texts.flatMap((text) => text.match(/[\w-]+/g) ?? []));
  const tools = texts.flatMap(toolsNamedIn);
  const isOfItsTool = (file: string) =>
    words.has(/^\.?([\w-]*?)(rc)?(\.|$)/.exec(file)?.[1] ?? '') ||
    tools.some((tool) => toolFor(tool)?.settings?.test(file));
  const settings = namesIn(projectRoot).filter((file) => mayBeSettings(file) && isOfItsTool(file));
  const shared = settings.flatMap((file) => importedBy(file, textOf(file)));
  const own = unique([...used, ...shared]).filter((file) => statsOf(projectRoot, file) && !mayBeSettings(file));
  // An edit to a test can hollow it out, so tests are sources of the gate that runs them.
  const tests = [...testFilesOf(tools), ...(texts.some((text) => RUNS_TESTS.test(text)) ? USUAL_TESTS : [])];
  // A gate with no `sources` is selected by every change, so the list is never empty.
  const first = manifests.slice(0, 1);
  const sources = unique([...first, ...own, ...tests]);
  return sources.length > 0 ? sources : [statsOf(projectRoot, 'package.json') ? 'package.json' : '*.config.*'];
}
