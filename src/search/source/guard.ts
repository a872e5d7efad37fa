// What a gate's scripts tell of its checks: where each complains, and the words, patterns and paths that it looks for.
import picomatch from 'picomatch';
import { cached } from '../../base/cached.js';
import { groupBy, unique } from '../../base/collections.js';
import { isExecutable } from '../../files/kind.js';
import { languageOf } from '../../files/language.js';
import { lineAt } from '../../mutate/line-ends.js';
import type { Span } from '../../mutate/syntax.js';
import { codeLiterals } from './code-literals.js';
import { hasHole, HOLE, type Literal } from './literal.js';
import { isMakefile, makeLiterals, targetsOf, withoutIdleRules } from './make.js';
import { FAILING_LEAD, FAILS, fit, type Message, messagesOf } from './messages.js';
import { compile, escapeRegex, fromPosix, samplesOf } from './patterns.js';
import { holds, Layout } from './regions.js';
import { shellLiterals } from './shell-literals.js';

/** `file` is missing for the gate's own command. */
export interface Script {
  file?: string;
  text: string;
}

/** One thing that a check looks for: a string, a key, a limit, a path, or one alternative of a pattern. */
export interface Clue {
  kind: Literal['kind'];
  /** For a pattern, a text that matches this alternative. */
  text: string;
  pattern?: RegExp;
  /** It is the sample that takes the pattern's first alternative everywhere. */
  isPlainest?: boolean;
  /** The same for the alternatives of one pattern, and for the items of one list. */
  list: object;
  /** Where it could be a path or a glob, whether a file is or lies in what it names. */
  names?: (file: string) => boolean;
}

/** A place where the gate complains. */
export interface Site extends Message {
  script: Script;
  line: number;
  clues: Set<Clue>;
}

export interface Guard {
  scripts: Script[];
  sites: Site[];
  clues: Clue[];
}

const MOST_FILLINGS = 30;
const LONGEST_CLUE = 200;
const LOOKS_LIKE_PATTERN = /\\[.bdswS(]|\[[^\]]+-[^\]]+\]|\[\[:|\.[*+]|\w\|\w|^\^./;

/** What stands between two items of a list, also where each is wrapped, as in `root / "a", root / "b"`. */
const BETWEEN_ITEMS = /^(?:[\s,|\\]*|\)?,\s*(?:\w+ \/ |[\w.]+\((?:\w+, )?))$/;

const isList = (file: string, text: string): boolean => !isExecutable(file, text) && !/\.(jsonc?|toml)$/.test(file);

/** A list of banned words or patterns, with one on a line. */
const listLiterals = (text: string): Literal[] =>
  Array.from(
    text.matchAll(/^ *(?:- +)?(?:[\w-]+: +)?(["']?)([^#\s].*?)\1 *$/gm),
    ({ 0: line, 2: item = '', index }) => ({
      ...{ kind: 'text' as const, text: item, start: index, end: index + line.length },
    }),
  );

export function literalsOf({ file, text }: Script): Literal[] {
  if (isMakefile(file)) return makeLiterals(text);
  if (file && isList(file, text)) return listLiterals(text);
  const language = file ? languageOf(file, text) : 'shell';
  if (language === 'shell') return shellLiterals(text);
  return codeLiterals(text, language === 'python' || /\.(rb|pl|toml)$/.test(file!) ? 'python' : 'javascript').literals;
}

/** A path without the root that a script puts before it, and with a wildcard for each value that is filled in. */
export const pathIn = (text: string): string => text.replace(HOLE, '*').replace(/^(\.{0,2}\/|\*\/)+|(\/\*\*)?\/$/g, '');

function namer(text: string): Clue['names'] {
  const glob = pathIn(text);
  if (!/^[\w@.*/{},[\]+-]+$/.test(glob) || !/[A-Za-z]/.test(glob) || glob.split('*').length > 6) return undefined;
  const globs = [`**/${glob}`, `**/${glob}/**`, ...(/^\.[\w.]+$/.test(glob) ? [`**/*${glob}`] : [])];
  // Most clues name no file, which their longest piece tells at little cost.
  const [piece = ''] = glob
    .replace(/\{.*\}|\[.*\]/g, '*')
    .split(/\/?\*+\/?/)
    .sort((a, b) => b.length - a.length);
  let matches: ((file: string) => boolean) | undefined;
  return (file) =>
    file.includes(piece) && (matches ??= cached(picomatch(globs, { dot: true }) as (file: string) => boolean))(file);
}

/** `"^$key:"` in a loop over `owner licence` is `^owner:` and `^licence:`. Other holes stay. */
function fillings(literal: Literal, all: Literal[], layout: Layout): string[] {
  for (const [whole, name] of literal.text.matchAll(HOLE)) {
    const definition = name ? layout.definitionOf(name, literal.start) : undefined;
    if (!definition || definition.isRoutine) continue;
    const valuesIn = (spans: Span[]) =>
      all.filter((one) => one.kind === 'text' && !hasHole(one.text) && spans.some((span) => holds(span, one)));
    const near = valuesIn([definition]).filter(({ start, call }) => start < literal.start && !call);
    const values = near.length > 0 ? near : valuesIn(layout.used([definition], 1)).filter(({ call }) => !call);
    if (values.length === 0 || values.length > MOST_FILLINGS) continue;
    return values.map(({ text }) => literal.text.replaceAll(whole, () => text));
  }
  return [literal.text];
}

function cluesOf(literal: Literal, text: string, list: object): Clue[] {
  const { kind, ignoreCase } = literal;
  if (kind === 'key' || kind === 'number') return [{ kind, text, list }];
  const mayBePattern = kind === 'pattern' || LOOKS_LIKE_PATTERN.test(text);
  const source = (kind === 'pattern' ? text : fromPosix(text, text.includes('\\|'))).replace(HOLE, '\\w+');
  const pattern =
    mayBePattern && /\w|([<=>-])\1\1/.test(text.replace(HOLE, ''))
      ? compile(source, ignoreCase ? 'gim' : 'gm')
      : undefined;
  const samples = (pattern ? samplesOf(source) : []).map((sample, index): Clue => ({
    isPlainest: index === 0,
    kind: 'pattern',
    text: sample,
    pattern,
    list,
    names: /[./]/.test(sample) ? namer(sample) : undefined,
  }));
  if (kind === 'pattern' || text.length > LONGEST_CLUE) return samples;
  // A variable often holds a list of words.
  const items = !literal.call && /^[\w./*@-]+(\s+[\w./*@-]+)+$/.test(text.trim()) ? text.trim().split(/\s+/) : [];
  return [...samples, ...[text, ...items].map((one): Clue => ({ kind, text: one, list, names: namer(one) }))];
}

function readScript(script: Script, labels: Set<string>, usual: string[]): Omit<Guard, 'scripts'> {
  const { text } = script;
  const literals = literalsOf(script);
  const messages = messagesOf(text, literals, labels, usual);
  const said = messages.filter(({ role }) => role !== 'listed').flatMap((one) => one.literals);
  const layout = new Layout(text, said);
  const isImport = ({ start }: Literal) =>
    /\b(from|import|require)[ (]$/.test(text.slice(Math.max(0, start - 9), start));
  const isPrinted = (one: Literal) =>
    [/^(echo|print|console)/, FAILS].some((name) => name.test(one.call?.name ?? '')) && said.includes(one);

  const cluesAt = new Map<Literal, Clue[]>();
  let list = {};
  for (const [index, literal] of literals.entries()) {
    const last = literals[index - 1];
    if (last?.kind !== literal.kind || !BETWEEN_ITEMS.test(text.slice(last.end, literal.start))) list = {};
    if (isImport(literal)) continue;
    // A message tells which files its check is about. One of the script's own functions may look for its very words.
    const files = said.includes(literal) ? (literal.text.match(/[\w./-]+\.[a-z]+\b/g) ?? []) : [];
    const isOnlySaid = isPrinted(literal) || (said.includes(literal) && literal.text.split(' ').length > 5);
    const texts = isOnlySaid ? [] : fillings(literal, literals, layout);
    cluesAt.set(literal, [
      ...texts.flatMap((one) => cluesOf(literal, one, list)),
      ...files.map((file): Clue => ({ kind: 'key', text: file, list, names: namer(file) })),
    ]);
  }

  const targets = isMakefile(script.file) ? targetsOf(text) : [];
  const sites = [...messages, ...targets].map((message, index): Site => {
    const previous = messages
      .slice(0, index)
      .findLast(({ role, end }) => end <= message.start && (role !== 'listed' || message.role === role));
    const own = [{ start: previous?.end ?? 0, end: message.end }, ...layout.around(message.start)];
    // What stands before the first check is shared by all, and counts for it only where it is used.
    const start = message.role === 'target' ? message.start : targets.find((one) => holds(one, message))?.start;
    if (start !== undefined) own[0]!.start = message.role === 'target' ? start : Math.max(start, previous?.end ?? 0);
    else if (!previous) own[0]!.start = text.lastIndexOf('\n\n', message.start) + 1;
    const spans = [...own, ...layout.used(own)];
    const clues = [...cluesAt].flatMap(([literal, found]) => (spans.some((span) => holds(span, literal)) ? found : []));
    return { ...message, script, line: lineAt(text, message.start), clues: new Set(clues) };
  });
  return { sites, clues: [...cluesAt.values()].flat() };
}

/** `labels` are the checks that the gate names when it passes, and `usual` the lines that it prints then. */
export function readGuard(scripts: Script[], labels: string[] = [], usual: string[] = []): Guard {
  const callers = scripts.flatMap(({ file, text }) => (isMakefile(file) ? [] : text)).join('\n');
  const read = scripts
    .map((script) => (isMakefile(script.file) ? { ...script, text: withoutIdleRules(script.text, callers) } : script))
    .map((script) => readScript(script, new Set(labels), usual));
  // Two places that say the same cannot be told apart, so they are one.
  const alike = groupBy(
    read.flatMap(({ sites }) => sites),
    ({ pieces, rule, role }) => [role === 'target', rule?.text, ...pieces].join('\n'),
  );
  const sites = [...alike.values()].map((all) => ({
    ...all[0]!,
    clues: new Set(all.flatMap(({ clues }) => [...clues])),
  }));
  return { scripts, sites, clues: read.flatMap(({ clues }) => clues) };
}

/** The site that printed a line: the one of whose text it holds the most. A call outranks a list. */
export function siteOf({ sites }: Guard, line: string, isRuledOut?: (site: Site) => boolean): Site | undefined {
  const hasRule = ({ rule }: Site) => rule && new RegExp(`(?<![\\w-])${escapeRegex(rule.text)}(?![\\w-])`).test(line);
  // One word occurs in many a path and in what a search prints.
  const isChance = ({ pieces }: Site) =>
    /^[\w-]+$/.test(pieces.join(' ')) && /^\S*[/:]\S/.test(line) && !FAILING_LEAD.test(line);
  const scored = sites.flatMap((site) => {
    const length = site.role === 'target' || isChance(site) ? 0 : fit(site, line);
    return length === 0 || isRuledOut?.(site)
      ? []
      : { site, score: length + (hasRule(site) ? 0.5 : 0) + (site.role === 'listed' && length < 20 ? -20 : 0) };
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.site;
}

/** The sites that are checks, as far as the text tells. Where a script has a way to complain, what it prints is none. */
export function checkSites({ sites }: Guard): Site[] {
  const complaining = unique(sites.filter(({ role }) => role === 'complaint').map(({ script }) => script));
  return sites.filter(
    ({ role, script, fails }) => role === 'complaint' || (role === 'print' && (fails || !complaining.includes(script))),
  );
}
