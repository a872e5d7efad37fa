// How rows are to name what a gate says: by the labels that it prints, or by a `fail` pattern that is written for it.
import { asList, groupBy, unique } from '../base/collections.js';
import { messageHolds } from '../output/messages.js';
import type { Gate } from '../table/model.js';
import type { GateDefinition } from '../table/schema.js';
import type { Complaint } from './complaints.js';
import type { Guard, Site } from './source/guard.js';
import { FAILING_LEAD } from './source/messages.js';
import { escapeRegex } from './source/patterns.js';

export type GateKeys = Pick<GateDefinition, 'fail' | 'format' | 'checks'>;

/** A gate with `format: exit` has no labels. */
export interface Name {
  label?: string;
  says?: string;
}

export interface Naming {
  keys: GateKeys;
  nameOf(complaint: Complaint): Name | undefined;
}

const LONGEST_PHRASE = 60;
const MOST_EXCEPTIONS = 3;

function trimmed(clause: string): string {
  const whole = clause.replace(/^(?:["'`)\]]\s|[^\p{L}\d"'.@#`!])+/u, '').replace(/^["'`.]\W+/, '');
  const cut = whole.length > LONGEST_PHRASE ? whole.slice(0, LONGEST_PHRASE).replace(/\s\S*$/, '') : whole;
  return cut.replace(/(\s[^\p{L}\d]*|[^\p{L}\d"'`)\]]+)$/u, '');
}

/** The words of a site's message that tell it best from the others, and that hold no value. */
export function phraseOf(site: Site, { sites }: Guard): string {
  const pieces = site.pieces.map((piece) => piece.replace(FAILING_LEAD, '').replace(/\s+/g, ' '));
  const clauses = [...pieces.flatMap((piece) => piece.split(/: | [—–-] |; | \(|\. /)), ...pieces].map(trimmed);
  // Words that led up to a value read better without the last of them.
  clauses.unshift(
    ...clauses.flatMap((one) => /^(\S+ .+?) (?:in|for|to|at|is|but|and|from|with|has)$/.exec(one)?.[1] ?? []),
  );
  const others = sites.filter((one) => one !== site && one.role !== 'listed').map((one) => one.pieces.join('\n'));
  const worth = (clause: string, index: number) =>
    (others.some((text) => messageHolds(text, clause)) ? 0 : 100) +
    (site.script.text.includes(clause) ? 20 : 0) +
    Math.min(clause.length, 24) -
    (/ (in|for|to|at|is|but|and|from|with|has)$/.test(clause) ? 8 : 0) -
    2 *
      Math.min(
        4,
        pieces.findIndex((piece) => piece.includes(clause)),
      ) -
    index / 10;
  const ranked = clauses.map((clause, index) => ({
    clause,
    worth: /\p{L}/u.test(clause) ? worth(clause, index) : -100,
  }));
  return ranked.sort((a, b) => b.worth - a.worth)[0]!.clause;
}

/** The fixed start of a line as a pattern, with any path or number in it left open. */
const patternFor = (text: string): string =>
  escapeRegex(text)
    .replace(/\S*(\/|\w\\\.\w)[^\s:]*/g, '\\S+')
    .replace(/\d+/g, '\\d+')
    .replace(/^\s+/, '\\s*');

/** `  rule no-dump — …` gives `^\s*rule (\S+) —`. A bare number keeps the word before it. */
function rulePattern({ lines: [line = ''], site }: Complaint): { fail: string; label: string } | undefined {
  const rule = site?.rule?.text;
  const head = site ? line.slice(0, line.lastIndexOf(site.pieces[0]!)) : '';
  const [, before, after] =
    (rule && new RegExp(`^(.*?)(?<![\\w./-])${escapeRegex(rule)}(?![\\w./-])(\\s*[^\\w\\s]?)`).exec(head)) || [];
  if (!rule || before === undefined || (before + after).trim() === '') return undefined;
  const word = /^\d+$/.test(rule) ? (/[A-Za-z]+ $/.exec(before)?.[0] ?? '') : '';
  const name = word ? `${word}\\d+` : after?.startsWith(':') ? '[\\w-]+' : '[\\w:-]+';
  return {
    fail: `^${patternFor(before.slice(0, before.length - word.length))}(${name})${escapeRegex(after ?? '')}`,
    label: word + rule,
  };
}

/** A `fail` that reads a label from lines like this one, and the labels of the gate's other checks with it. */
export function failPatternFor(line: string, label: string): string {
  const at = line.indexOf(label);
  const start = `^${patternFor(line.slice(0, at))}`;
  const end = /^\s*[^\w\s]|^$/.exec(line.slice(at + label.length))?.[0];
  if (/\d/.test(label)) return `${start}(${patternFor(label)})${escapeRegex(end ?? '')}`;
  if (end !== undefined) return `${start}(.+?)${escapeRegex(end) || '$'}`;
  return start + (label.includes(' ') ? '(?<message>.+)' : '(\\S+)');
}

const LEADS = [
  /^\s*(?:[^\p{L}\d\s"'./(]{1,3} *)?\[?(?:[A-Z]{3,}|not ok|[Ee]rror|[Pp]roblem|[Vv]iolation|[Ff]ail(?:ed)?)\b[\]:]*\s+/u,
  /^\s*::error\b.*?::/,
  /^\s*[^\p{L}\d\s"'./([]{1,3}\s+/u,
  /^\s*(?:\[[\w -]+\]:?|[\w-]+:)\s+/,
];

/** What a gate puts before each of its complaints, such as `ERROR: ` or a bullet. */
function leadOf({ lines: [line = ''] }: Complaint): string | undefined {
  const lead = LEADS.map((one) => one.exec(line)?.[0]).find(Boolean);
  if (lead?.includes('::error')) return '::error\\b.*?::';
  if (lead) return patternFor(lead).replace(/\s+$/, ' +');
  return /^\s*\S+\.\w+(:\d+)*: /.test(line) ? '\\s*\\S+\\.\\w+[:\\d]*: ' : undefined;
}

const anyOf = (patterns: string[]): string => (patterns.length > 1 ? `(?:${patterns.join('|')})` : (patterns[0] ?? ''));

const unless = (texts: string[]): string => (texts.length > 0 ? `(?!.*${anyOf(texts.map(escapeRegex))})` : '');

/**
 * The ways to name these complaints, the best first. `isLasting` tells a label with no part that changes. The gate's own
 * keys may change only while no row depends on them.
 */
export function namingsFor(
  complaints: Complaint[],
  {
    gate,
    guard,
    isLasting,
    mayChange,
  }: { gate: Gate; guard: Guard; isLasting(label: string): boolean; mayChange: boolean },
): Naming[] {
  const wordsOf = ({ site, targets: [words] }: Complaint) => (site ? phraseOf(site, guard) : (words as string));
  const isShared = (label: string, site: Site) =>
    !messageHolds(site.pieces.join(' '), label) ||
    guard.sites.some((one) => one !== site && messageHolds(one.pieces.join(' '), label));
  function labelled(label: string, { site }: Complaint): Name {
    const says = site && site.role !== 'target' && isShared(label, site) ? phraseOf(site, guard) : label;
    return says === label ? { label } : { label, says };
  }
  const own = (one: Complaint) =>
    one.label && one.targets[0] === one.label && (isLasting(one.label) || !one.site)
      ? labelled(one.label, one)
      : undefined;
  const byMessage = (one: Complaint) =>
    one.label && one.lines[0]!.includes(one.label) && isLasting(one.label) && one.label.length <= LONGEST_PHRASE
      ? own(one)
      : { label: wordsOf(one) };
  const byExit = (one: Complaint) => ({ says: wordsOf(one) });
  const isByMessage = gate.patterns.failed?.source.includes('(?<message>');
  const asItIs: Naming = { keys: {}, nameOf: gate.format === 'exit' ? byExit : isByMessage ? byMessage : own };
  if (!mayChange) return [asItIs];

  const format = gate.format === 'exit' ? ({ format: 'text' } as const) : {};
  const rules = unique(complaints.flatMap((one) => rulePattern(one)?.fail ?? []));
  const byRule = (one: Complaint) => {
    const { label } = rulePattern(one) ?? {};
    const isOnly =
      guard.sites.filter(({ rule }) => rule?.text === one.site?.rule?.text).length === 1 && !/\d/.test(label ?? '');
    return label ? { label, ...(!isOnly && { says: wordsOf(one) }) } : undefined;
  };
  const leads = unique(complaints.flatMap((one) => leadOf(one) ?? []));
  // A summary that starts as the complaints do would pass for a second check.
  const summaries = guard.sites
    .filter(({ role, pieces }) => role === 'summary' && new RegExp(`^${anyOf(leads)}`).test(`${pieces.join(' 1 ')} `))
    .map((site) => phraseOf(site, guard));
  return [
    ...(gate.format === 'exit' ? [] : [asItIs]),
    ...(rules.length > 0 ? [{ keys: { ...format, fail: rules.join('|') }, nameOf: byRule }] : []),
    ...(leads.length > 0
      ? [{ keys: { ...format, fail: `^${anyOf(leads)}${unless(summaries)}(?<message>.+)` }, nameOf: byMessage }]
      : []),
    gate.format === 'exit' ? asItIs : { keys: { format: 'exit' }, nameOf: byExit },
  ];
}

const QUOTE = '["\'`]';

/** The patterns that could list the rules of a script which names them as a site does. */
function listings({ call, script, literals, rule }: Site, { label }: Name): string[] {
  if (!call) return [];
  const hasBrackets = script.text[call.start + call.name.length] === '(';
  const start = `${/^\w/.test(call.name) ? '\\b' : ''}${escapeRegex(call.name)}${hasBrackets ? '\\(\\s*' : ' +'}`;
  if (rule && label?.endsWith(rule.text)) {
    return [start + (rule.kind === 'number' ? '(\\d+)' : `${QUOTE}${hasBrackets ? '' : '?'}([\\w:-]+)`)];
  }
  const lead = FAILING_LEAD.exec(literals[0]!.text)?.[0];
  const message = `${/[\s(]f["']/.test(script.text) ? 'f?' : ''}(${QUOTE})(?<message>.+?)\\1`;
  if (/^(echo|printf?|console\.\w+)$/.test(call.name)) {
    return lead
      ? [
          `${QUOTE}${escapeRegex(lead)}\\W*(?<message>[^"'\`\\n]*\\w)`,
          `${QUOTE}${escapeRegex(lead)}\\W*(?<message>.+)${QUOTE}`,
        ]
      : [];
  }
  // The message may hold its own quote, escaped. Then it is taken up to the last one on its line.
  const messages = [message, message.replace('.+?', '.+')];
  return [start, `${start}.+?,\\s*`].flatMap((before) => messages.map((one) => before + one));
}

/** A `checks` for a gate that prints only failures, if its script names all of these rules in one way. */
export function checksFor(found: { site?: Site; name: Name }[], checks: Site[]): GateKeys['checks'] {
  const [most] = [...groupBy(found, ({ site }) => site?.call?.name).values()].sort((a, b) => b.length - a.length);
  const { site, name } = most?.[0] ?? {};
  if (!site || !name || most!.length < 0.7 * found.length) return undefined;
  const files = unique(most!.flatMap((one) => asList(one.site!.script.file)));
  const texts = unique(most!.map((one) => one.site!.script)).flatMap(({ file, text }) => (file ? text : []));
  const listedBy = (pattern: string) =>
    texts.flatMap((text) =>
      Array.from(text.matchAll(new RegExp(pattern, 'gm')), (match) => match.groups?.message ?? match[1] ?? ''),
    );
  const isOfCheck = (text: string) =>
    checks.some(({ pieces }) =>
      pieces
        .map((piece) => trimmed(piece.replace(FAILING_LEAD, '')))
        .some((words) => words.length > 3 && (text.includes(words) || words.includes(text))),
    );
  for (const pattern of listings(site, name)) {
    const isOfMessages = pattern.includes('(?<message>');
    // A summary or a line of success can have no row, so it must not be listed.
    const others = isOfMessages ? unique(listedBy(pattern).filter((text) => !isOfCheck(text))) : [];
    const narrowed = pattern.replace(
      '(?<message>',
      () => `${unless(others.map((text) => text.slice(0, 24)))}(?<message>`,
    );
    const listed = listedBy(narrowed);
    const isListed = (words = '') =>
      listed.some((text) => (isOfMessages ? messageHolds(text, words) : ` ${words}`.endsWith(` ${text}`)));
    const isWhole = most!.every(({ name: { label, says } }) => isListed(label) || isListed(says));
    if (isWhole && others.length <= MOST_EXCEPTIONS) {
      return { files: files.length === 1 ? files[0]! : files, pattern: narrowed };
    }
  }
  return undefined;
}
