import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../base/collections.js';
import { didYouMean, quote } from '../base/words.js';
import { type Replacement, TextView } from './line-ends.js';
import type { Keys, Syntax } from './syntax.js';
import { Unapplied } from './unapplied.js';

export const pointerTo = (keys: Keys): string =>
  keys.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

type Container = Record<string | number, unknown>;

/** How far a pointer leads into the data: the keys that exist, and the rest. */
function follow(data: unknown, pointer: string, file: string) {
  const segments = pointer.split('/').slice(1);
  const rest: Keys = segments.map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
  const found: Keys = [];
  let node = data;
  let parent = data;
  for (; rest.length > 0; found.push(rest.shift()!)) {
    if (Array.isArray(node)) rest[0] = rest[0] === '-' ? node.length : /^\d+$/.test(`${rest[0]}`) ? +rest[0]! : NaN;
    if (Array.isArray(node) ? !(+rest[0]! <= node.length) : !isRecord(node)) {
      throw new Unapplied(`${quote(pointer)} leads nowhere in ${file}: /${found.join('/')} cannot hold that key`);
    }
    parent = node;
    if (!Object.hasOwn(node as Container, rest[0]!)) break;
    node = (node as Container)[rest[0]!];
  }
  return { found, rest, parent: parent as Container };
}

async function syntaxOf(file: string): Promise<Syntax> {
  return /\.ya?ml$/i.test(file) ? (await import('./yaml-syntax.js')).yaml : (await import('./json-syntax.js')).json;
}

function parseOr(syntax: Pick<Syntax, 'parse'>, text: string, unapplied: (cause: string) => Unapplied): unknown {
  try {
    // The round trip refuses an alias that stands inside its own anchor.
    return JSON.parse(JSON.stringify(syntax.parse(text) ?? null));
  } catch (error) {
    throw unapplied((error as Error).message.split(/\n|; please/)[0]!);
  }
}

/** Sets the value at a JSON Pointer or, given `undefined`, removes it. */
export const editAt = async (content: string, file: string, pointer: string, value: unknown): Promise<string> =>
  editIn(await syntaxOf(file), content, file, pointer, value);

export function editIn(syntax: Syntax, content: string, file: string, pointer: string, value: unknown): string {
  const view = new TextView(content);
  const useReplace = 'use a replace step instead';
  const invalid = (why: string) => new Unapplied(`${file} is not ${syntax.name} that can be edited`, useReplace, why);
  const meant = follow(parseOr(syntax, view.text, invalid), pointer, file);
  const holder = meant.rest.length > 0 ? meant.found : meant.found.slice(0, -1);
  // An edit behind an alias is for that place alone. One at an anchor reaches its aliases, as it would by hand.
  const writtenOut = syntax.aliases?.writeOut(view.text, holder);
  if (writtenOut) return editIn(syntax, view.replace([writtenOut]), file, pointer, value);
  const asWritten = syntax.aliases ?? syntax;
  const data = parseOr(asWritten, view.text, invalid);
  const { found, rest, parent } = follow(data, pointer, file);
  let replacements: Replacement[];
  if (value === undefined) {
    const hint = rest.length > 0 && didYouMean(String(rest[0]), Object.keys(parent)).trim();
    if (rest.length > 0) throw new Unapplied(`${quote(pointer)} is not in ${file}`, hint || undefined);
    replacements = syntax.unset(view.text, found);
    if (Array.isArray(parent)) parent.splice(Number(found.at(-1)), 1);
    else delete parent[found.at(-1)!];
  } else {
    const keys = [...found, ...rest.slice(0, 1)];
    const nested = rest
      .slice(1)
      .reduceRight((inner, key) => (key === '-' ? [inner] : { [key]: inner }), JSON.parse(JSON.stringify(value)));
    if (isDeepStrictEqual(meant.parent[keys.at(-1)!], nested)) {
      throw new Unapplied(`${pointer} has that value in ${file}`);
    }
    replacements = syntax.set(view.text, keys, nested);
    parent[keys.at(-1)!] = nested;
  }
  const edited = view.replace(replacements);
  // A slip here would trip a syntax check, and pass for proof of something else.
  const unsafe = () => new Unapplied(`${quote(pointer)} cannot be edited alone in ${file}`, useReplace);
  if (!isDeepStrictEqual(parseOr(asWritten, new TextView(edited).text, unsafe), data)) throw unsafe();
  return edited;
}
