// Puts what a tool says of its rules into the form of an answer.
import picomatch from 'picomatch';
import { isRecord } from '../base/collections.js';
import type { EffectiveRules, Rule, Rules } from './answers.js';

/** JSON with its keys in order, so that two spellings of the same options are equal. */
export const canonical = (value: unknown): string =>
  JSON.stringify(value, (_, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

/** Groups files by their rules. `rulesOf` gives nothing for a file that is not checked, and is quickest if it reuses objects. */
export function setsOf(files: string[], rulesOf: (file: string) => Rules | undefined): EffectiveRules['sets'] {
  const keys = new Map<Rules, string>();
  const sets = new Map<string, { files: string[]; rules: Rules }>();
  for (const file of files) {
    const rules = rulesOf(file);
    if (!rules) continue;
    const key = keys.get(rules) ?? canonical(rules);
    const set = sets.get(key) ?? { files: [], rules };
    set.files.push(file);
    keys.set(rules, key);
    sets.set(key, set);
  }
  return [...sets.values()];
}

/** Rules without those that `isOff` names. It is the same object if there are none. */
export function dropping(rules: Rules, isOff: (name: string) => boolean): Rules {
  const kept = Object.entries(rules).filter(([name]) => !isOff(name));
  return kept.length === Object.keys(rules).length ? rules : Object.fromEntries(kept);
}

export const atMost = (name: string, value: number): Rule['limits'] => ({ [name]: { value, stricter: 'lower' } });

/** The rule `coverage`, if one of these floors is above 0. `exceptions` are the patterns that it leaves out. */
export function coverageRule(floors: Record<string, unknown>, exceptions: string[] = [], name = 'coverage'): Rules {
  const limits = Object.entries(floors).map(
    ([what, floor]) => [what, { value: Number(floor) || 0, stricter: 'higher' }] as const,
  );
  if (limits.every(([, { value }]) => value === 0)) return {};
  return { [name]: { level: 'fails', limits: Object.fromEntries(limits), exceptions } };
}

export const MEASURES = ['lines', 'branches', 'functions', 'statements'];

/** The four floors among some settings, where `100` stands for all of them. */
export const floorsIn = (settings: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(MEASURES.map((measure) => [measure, settings[100] ? 100 : settings[measure]]));

/** Code that coverage is about: no test, no declarations and no settings. */
const MEASURED =
  /^(?!(.*\/)?(\.|(tests?|__tests__|spec|dist)\/|test_|conftest))(?!.*[._-](test|spec|d|config)\.).*\.([cm]?[jt]sx?|py|vue|svelte)$/;

/** The files that a coverage tool's patterns leave out. */
export function leftOutBy(patterns: string[], files: string[]): string[] {
  const bare = patterns.map((pattern) => pattern.replace(/^(\.|\*+)\/|\/\**$/g, ''));
  const matches = picomatch(
    bare.flatMap((one) => [`**/${one}`, `**/${one}/**`]),
    { dot: true },
  );
  return files.filter((file) => MEASURED.test(file) && matches(file));
}

/** Those of a coverage tool's patterns that leave out some of these files. Any other pattern has no effect. */
export const leavingOut = (patterns: string[], files: string[]): string[] =>
  patterns.filter((pattern) => /^[^!]/.test(pattern) && leftOutBy([pattern], files).length > 0).sort();
