// Reads a rule's entry, such as `['error', { max: 3 }]`. Oxlint writes its entries in the same way.
import { asList, isRecord } from '../../../base/collections.js';
import type { Rule } from '../../answers.js';
import { atMost, canonical } from '../../rules.js';

/** Rules that set a limit → the limit where their options give none. */
const LIMITS: Record<string, number> = {
  complexity: 20,
  'cognitive-complexity': 15,
  'max-classes-per-file': 1,
  'max-depth': 4,
  'max-len': 80,
  'max-lines': 300,
  'max-lines-per-function': 50,
  'max-nested-callbacks': 10,
  'max-params': 3,
  'max-statements': 10,
  'max-statements-per-line': 1,
};
const LIMIT_KEYS = ['max', 'maximum', 'code'];
const BANS = /^(no-restricted-(imports|modules|globals|syntax|properties)|id-denylist)$/;
const EXCEPTION_KEYS = ['allow', 'allowList', 'exceptions', 'except', 'ignore', 'allowed'];

/** `@typescript-eslint/max-params` is `max-params`. */
export const withoutPlugin = (name: string): string => name.replace(/.*\//, '');

/** 0 is off, 1 warns and 2 fails. */
export function severityOf(entry: unknown): number {
  const [severity] = asList(entry);
  return typeof severity === 'number'
    ? severity
    : ({ warn: 1, error: 2, deny: 2 }[String(severity).toLowerCase()] ?? 0);
}

/** The entries of a list of bans, without their messages. One name of a module is `name from module`. */
function bansIn(entry: unknown): string[] {
  if (!isRecord(entry)) return [String(entry)];
  const lists = [entry.paths, entry.patterns, entry.globals].flatMap((list) => asList(list));
  const member = [entry.object, entry.property].some(Boolean)
    ? [entry.object ?? '*', entry.property ?? '*'].join('.')
    : undefined;
  const banned = asList(entry.name ?? entry.group ?? entry.regex ?? entry.selector ?? member).map(String);
  const names = asList(entry.importNames).map(String);
  const own = names.length > 0 ? banned.flatMap((from) => names.map((name) => `${name} from ${from}`)) : banned;
  return [...own, ...lists.flatMap(bansIn)];
}

const omit = (option: unknown, isTaken: (key: string, value: unknown) => boolean): unknown =>
  isRecord(option) ? Object.fromEntries(Object.entries(option).filter(([key, value]) => !isTaken(key, value))) : option;

/** What a rule's options mean, as far as their direction is known. */
export function readOptions(name: string, options: unknown[]): Omit<Rule, 'level'> {
  if (BANS.test(withoutPlugin(name))) {
    // A pattern that starts with `!` takes something out of a ban.
    const all = options.flatMap(bansIn).sort();
    const exceptions = all.filter((ban) => ban.startsWith('!'));
    return { bans: all.filter((ban) => !ban.startsWith('!')), ...(exceptions.length > 0 && { exceptions }) };
  }
  const usual = Object.hasOwn(LIMITS, withoutPlugin(name)) ? LIMITS[withoutPlugin(name)] : undefined;
  const [first] = options;
  const limit = [first, ...LIMIT_KEYS.map((key) => isRecord(first) && first[key]), usual].find(
    (one) => typeof one === 'number',
  );
  const isException = (key: string, value: unknown) => EXCEPTION_KEYS.includes(key) && Array.isArray(value);
  const exceptions = options
    .flatMap((option) => (isRecord(option) ? Object.entries(option) : []))
    .flatMap(([key, value]) => (isException(key, value) ? asList(value) : []))
    .map((one) => (typeof one === 'string' ? one : canonical(one)));
  const rest = options
    .filter((option, index) => usual === undefined || index > 0 || typeof option !== 'number')
    .map((option) =>
      omit(option, (key, value) => isException(key, value) || (usual !== undefined && LIMIT_KEYS.includes(key))),
    )
    .filter((option) => canonical(option) !== '{}');
  return {
    ...(usual !== undefined && { limits: atMost('max', limit ?? usual) }),
    ...(exceptions.length > 0 && { exceptions: exceptions.sort() }),
    ...(rest.length > 0 && { options: canonical(rest) }),
  };
}

/** The rule that an entry sets, unless it is off. Where no warning is allowed, a rule that warns fails too. */
export function ruleOf(name: string, entry: unknown, allowsWarnings: boolean): Rule | undefined {
  const severity = severityOf(entry);
  if (severity === 0) return undefined;
  const options = readOptions(name, asList(entry).slice(1));
  if (severity === 2) return { level: 'fails', ...options };
  return allowsWarnings ? { level: 'warns', ...options } : { level: 'fails', group: 'max-warnings', ...options };
}

/** The rule `max-warnings`, where there is such a limit. */
export const warningLimit = (most: number): Record<string, Rule> =>
  most >= 0 ? { 'max-warnings': { level: 'fails', limits: atMost('max-warnings', most) } } : {};
