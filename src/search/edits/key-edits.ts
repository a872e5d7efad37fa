// Edits of keys and their values: in JSON, and in whatever has one on a line, as YAML, TOML and front matter do.
import { groupBy, isRecord, unique } from '../../base/collections.js';
import { isProse } from '../../files/kind.js';
import { json } from '../../mutate/json-syntax.js';
import { pointerTo } from '../../mutate/pointer.js';
import type { Keys } from '../../mutate/syntax.js';
import type { StepDefinition } from '../../table/schema.js';
import { limitsIn, occurrences, type Proposal, shown, type Subject } from './edit.js';
import type { Clue } from '../source/guard.js';
import { isManifest, NOWHERE } from '../safety/manifests.js';
import { escapeRegex } from '../source/patterns.js';

const DEEPEST = 5;
const MOST_KEYS = 200;
const MOST_UNNAMED = 12;
const MOST_ADDED = 40;
const KEY_LINE = /^( *(?:- )?)([A-Za-z_][\w.-]*)(:(?= |$)| ?=)( *)(.*)$/gm;

/** A key of a file, with the steps that change it. */
interface Entry {
  name: string;
  /** Tells it from other keys of its name. */
  id: string;
  value: unknown;
  drop: StepDefinition;
  set(value: unknown): StepDefinition;
}

function wrongValue(value: unknown): unknown {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value === 999 ? 998 : 999;
  if (Array.isArray(value)) return ['wrong'];
  return typeof value !== 'string' ? undefined : /^\D?\d+\.\d+/.test(value) ? '99.0.0' : 'wrong';
}

function* entryEdits(entries: Entry[], subject: Subject, all: Clue[]): Generator<Proposal> {
  let unnamed = 0;
  for (const entry of entries.slice(0, MOST_KEYS)) {
    const { name, id, value, drop } = entry;
    const clues = [name, ...(typeof value === 'string' ? [value] : [])].flatMap((word) => subject.cluesFor(word));
    const isNamed = clues.length > 0;
    // A manifest is edited only where the gate names the key.
    if (!isNamed && (++unnamed > MOST_UNNAMED || isManifest(subject.file))) continue;
    const was = typeof value === 'string' ? value : typeof value === 'boolean' ? undefined : JSON.stringify(value);
    const about = { subject: id, clues, was };
    const key = shown(name);
    yield {
      kind: isNamed ? 'drop key' : 'drop any key',
      step: drop,
      why: `Leaves out ${/\/\d+$/.test(id) ? 'an item of ' : ''}${key}.`,
      ...about,
      // Files that must have the same keys, as translations do, still have them if each loses the same one.
      ...(!isNamed && { was: subject.file.replace(/\/.*|^[^/]*$/, '') + id }),
    };
    const wrong = wrongValue(value);
    if (wrong === undefined) continue;
    yield {
      kind: isNamed ? 'wrong value' : 'any wrong value',
      step: entry.set(wrong),
      why: `Gives ${key} a wrong value.`,
      ...about,
    };
    if ((!isNamed && unnamed > 1) || (typeof value !== 'string' && !Array.isArray(value))) continue;
    yield {
      kind: 'empty value',
      step: entry.set(Array.isArray(value) ? [] : ''),
      why: `Leaves ${key} empty.`,
      ...about,
    };
    if (!isNamed || Array.isArray(value)) continue;
    yield { kind: 'misname', step: entry.set('Not_A Name'), why: `Gives ${key} a value of the wrong form.`, ...about };
    for (const [most, limit] of limitsIn(all, 20, 2048)) {
      const why = `Makes ${key} longer than ${most} characters.`;
      const step = entry.set('x'.repeat(most + 1));
      yield { kind: 'long value', step, why, subject: id, clues: [...clues, ...limit], limit };
    }
  }
}

/** The names that could be forbidden as keys, and one that no list of allowed keys has. */
function newKeys(all: Clue[], unknown: string): [string, Clue[]][] {
  const named = all.filter(({ kind, text }) => kind !== 'key' && /^"?[@a-z][\w@/-]*\w"? ?[:=]? ?$/i.test(text));
  return [[unknown, []], ...groupBy(named, ({ text }) => text.replace(/[":= ]/g, ''))];
}

function* jsonEdits(subject: Subject, all: Clue[], texts: [string, Clue[]][]): Generator<Proposal> {
  const entries: Entry[] = [];
  const lists: [Keys, unknown[]][] = [];
  const maps: [Keys, object][] = [];
  function visit(value: unknown, keys: Keys): void {
    const id = pointerTo(keys);
    const name = keys.findLast((key) => typeof key === 'string');
    if (name !== undefined) {
      entries.push({ name, id, value, drop: { unset: id }, set: (now) => ({ set: { [id]: now } }) });
    }
    if (keys.length >= DEEPEST || entries.length > 10 * MOST_KEYS) return;
    if (Array.isArray(value)) {
      lists.push([keys, value]);
      // The first item stands for the rest, but for those that the gate names.
      const isNamed = (item: unknown) =>
        (isRecord(item) ? Object.values(item) : [item]).some(
          (one) => typeof one === 'string' && one.length > 5 && all.some(({ text }) => text === one),
        );
      for (const [index, item] of value.slice(0, 100).entries()) {
        if (index === 0 || isNamed(item)) visit(item, [...keys, index]);
      }
    } else if (isRecord(value)) {
      maps.push([keys, value]);
      for (const [key, inner] of Object.entries(value)) visit(inner, [...keys, key]);
    }
  }
  try {
    visit(json.parse(subject.text), []);
  } catch {
    return;
  }
  yield* entryEdits(entries, subject, all);
  for (const [keys, [first]] of lists.slice(0, 4)) {
    const step = { set: { [pointerTo([...keys, '-'])]: first } };
    if (first !== undefined && JSON.stringify(first).length < 500) {
      yield { kind: 'repeat line', step, why: 'Repeats an item of a list.', subject: pointerTo(keys) };
    }
  }
  const isPackage = isManifest(subject.file);
  const holders = isPackage
    ? ['dependencies', 'devDependencies'].filter((key) => subject.cluesFor(key).length > 0).map((key) => [key])
    : maps
        .map(([keys]) => keys)
        .filter((keys) => keys.length === 0 || subject.cluesFor(String(keys.at(-1))).length > 0);
  for (const keys of holders.slice(0, 3)) {
    for (const [name, clues] of newKeys(all, isPackage ? 'left-pad' : 'unknown').slice(0, 4 * MOST_ADDED)) {
      if (subject.text.includes(`"${name}"`) && !isPackage) continue;
      const pointer = pointerTo([...keys, name]);
      const why = `Adds the ${isPackage ? 'dependency' : 'key'} ${shown(name)}.`;
      yield {
        kind: clues.length > 0 ? 'add key' : 'unknown key',
        step: { set: { [pointer]: isPackage ? NOWHERE.json : 'x' } },
        why,
        subject: pointer,
        clues,
        planted: name,
      };
    }
  }
  const forbidden = isPackage ? [] : texts.filter(([, own]) => own.some(({ pattern }) => pattern));
  for (const [planted, clues] of forbidden.slice(0, MOST_ADDED)) {
    const step = { set: { '/note': planted } };
    yield { kind: 'plant data', step, why: `Adds ${shown(planted)}.`, subject: planted, clues, planted };
  }
}

function* keyLineEdits(subject: Subject, all: Clue[]): Generator<Proposal> {
  const { file, text } = subject;
  const front = /^---\n[^]*?\n---\n/.exec(text)?.[0];
  const entries: Entry[] = [];
  let first: { regex: string; sign: string } | undefined;
  for (const match of (front ?? text.slice(0, isProse(file) ? 600 : 50_000)).matchAll(KEY_LINE)) {
    const [line, margin = '', name = '', sign = '', space = '', written = ''] = match;
    const head = margin + name + sign;
    const isOnly = (start: string) => occurrences(`\n${text}`, `\n${start}`) === 1;
    // The key alone is an anchor that outlasts its value.
    if (!isOnly(head) && !isOnly(line)) continue;
    const anchor = `^${escapeRegex(isOnly(head) ? head : line)}.*`;
    const deeper = `\\n {${margin.length + 1},}.*`;
    const regex = new RegExp(`^${deeper}`).test(text.slice(match.index + line.length))
      ? `${anchor}(${deeper})*`
      : anchor;
    const mark = /^["']/.exec(written)?.[0] ?? '';
    const value = /^(true|false|\d+)$/.test(written)
      ? (JSON.parse(written.replace(/^0+\B/, '')) as unknown)
      : written.replace(/^["']|["']$/g, '');
    const set = (now: unknown) => ({
      replace: { regex, with: `${head}${space || (sign === ':' ? ' ' : '')}${mark}${String(now)}${mark}`.trimEnd() },
    });
    entries.push({ name, id: margin + name, value, drop: { replace: { regex: `${regex}\\n`, with: '' } }, set });
    if (margin === '' && isOnly(head)) first ??= { regex: `^${escapeRegex(head)}`, sign: sign + space };
  }
  yield* entryEdits(entries, subject, all);
  const taken = unique(entries.map(({ name }) => name));
  const isPackage = isManifest(file) && occurrences(text, '[dependencies]\n') === 1;
  for (const [name, clues] of newKeys(all, isPackage ? 'left-pad' : 'unknown').slice(0, 4 * MOST_ADDED)) {
    if (!first || taken.includes(name) || /[@/]/.test(name)) continue;
    const replace = isPackage
      ? { find: '[dependencies]\n', with: `[dependencies]\n${name} = { path = "${NOWHERE.toml.path}" }\n` }
      : { regex: first.regex, with: `${name}${first.sign}${file.endsWith('.toml') ? '"x"' : 'x'}\n$&` };
    const why = `Adds the ${isPackage ? 'dependency' : 'key'} ${shown(name)}.`;
    yield {
      kind: clues.length > 0 ? 'add key' : 'unknown key',
      step: { replace },
      why,
      subject: name,
      clues,
      planted: name,
    };
  }
  if (front) {
    const replace = {
      regex: '(?<=.)\\n---$',
      with: '',
      ...(occurrences(text, '\n---\n') > 1 && { regex: '(?<=[^])^---\\n', all: true }),
    };
    yield {
      kind: 'drop line',
      step: { replace },
      why: 'Leaves the front matter open.',
      subject: '---',
      hint: /unterminated|clos/i,
    };
  }
}

export const keyEdits = (subject: Subject, all: Clue[], texts: [string, Clue[]][]): Iterable<Proposal> =>
  /\.jsonc?$/.test(subject.file) ? jsonEdits(subject, all, texts) : keyLineEdits(subject, all);
