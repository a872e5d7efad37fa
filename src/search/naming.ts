// How rows are to name what a gate says: by the labels that it prints, or by a `fail` pattern that is written for it.
import { unique } from '../base/collections.js';
import { messageHolds } from '../output/messages.js';
import type { Gate } from '../table/model.js';
import type { GateDefinition } from '../table/schema.js';
import type { Complaint } from './complaints.js';
import { phraseOf, saysOf } from './phrases.js';
import type { Guard, Site } from './source/guard.js';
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

const LONGEST_LABEL = 70;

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
  /^\w+Error(?: \[\w+\])?: /,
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

export const anyOf = (patterns: string[]): string =>
  patterns.length > 1 ? `(?:${patterns.join('|')})` : (patterns[0] ?? '');

export const unless = (texts: string[]): string => (texts.length > 0 ? `(?!.*${anyOf(texts.map(escapeRegex))})` : '');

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
  const saidOf = (one: Complaint, isListed = false) =>
    one.site ? saysOf(one.site, guard, isListed ? [] : one.lines) : wordsOf(one);
  const isShared = (label: string, site: Site) =>
    !messageHolds(site.pieces.join(' '), label) ||
    guard.sites.some((one) => one !== site && messageHolds(one.pieces.join(' '), label));
  function labelled(label: string, one: Complaint): Name {
    const { site } = one;
    const says = site && site.role !== 'target' && isShared(label, site) ? saidOf(one) : label;
    return says === label ? { label } : { label, says };
  }
  const own = (one: Complaint) =>
    one.label && one.targets[0] === one.label && (isLasting(one.label) || !one.site)
      ? labelled(one.label, one)
      : undefined;
  const byMessage = (one: Complaint) =>
    one.label && one.lines[0]!.includes(one.label) && isLasting(one.label) && one.label.length <= LONGEST_LABEL
      ? own(one)
      : { label: wordsOf(one) };
  // Where `checks` may list the messages, only their fixed words cover them.
  const byExit = (one: Complaint) => ({ says: saidOf(one, one.site?.role === 'complaint') });
  const isByMessage = gate.patterns.failed?.source.includes('(?<message>');
  const asItIs: Naming = { keys: {}, nameOf: gate.format === 'exit' ? byExit : isByMessage ? byMessage : own };
  if (!mayChange) return [asItIs];

  const format = gate.format === 'exit' ? ({ format: 'text' } as const) : {};
  const rules = unique(complaints.flatMap((one) => rulePattern(one)?.fail ?? []));
  const byRule = (one: Complaint) => {
    const { label } = rulePattern(one) ?? {};
    const isOnly =
      guard.sites.filter(({ rule }) => rule?.text === one.site?.rule?.text).length === 1 && !/\d/.test(label ?? '');
    return label ? { label, ...(!isOnly && { says: saidOf(one) }) } : undefined;
  };
  const leads = unique(complaints.flatMap((one) => leadOf(one) ?? []));
  // A summary that starts as the complaints do would pass for a second check.
  const summaries = guard.sites
    .filter(({ role, pieces }) => role === 'summary' && new RegExp(`^${anyOf(leads)}`).test(`${pieces.join(' 1 ')} `))
    .map((site) => saysOf(site, guard, []));
  return [
    ...(gate.format === 'exit' ? [] : [asItIs]),
    ...(rules.length > 0 ? [{ keys: { ...format, fail: rules.join('|') }, nameOf: byRule }] : []),
    ...(leads.length > 0
      ? [{ keys: { ...format, fail: `^${anyOf(leads)}${unless(summaries)}(?<message>.+)` }, nameOf: byMessage }]
      : []),
    gate.format === 'exit' ? asItIs : { keys: { format: 'exit' }, nameOf: byExit },
  ];
}
