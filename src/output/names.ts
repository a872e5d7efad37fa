import type { Test } from './diagnostic.js';
import type { Names } from './format.js';

const LONGEST_LABEL = 300;
/** Where a name can end: `lint` is not the start of `lint:css`, `lint-css` or `lint.js`. */
const NAME_END = /[\s,;=\]"'`”’)…]|[:.!](?!\S)|\.\.|:(?=FAIL|ERROR|OK|PASS|SKIP)|$/g;

const firstWord = (text: string): string => text.slice(0, text.search(NAME_END));
const baseName = (file: string): string => file.slice(file.lastIndexOf('/') + 1);

const longestWord = (label: string): string =>
  label.split(/[^\p{L}\p{N}_]+/u).reduce((longest, word) => (word.length > longest.length ? word : longest));

const indexes = new WeakMap<ReadonlySet<string>, { starts: Set<string>; anyWord: RegExp }>();

export function namesOf(labels: ReadonlySet<string>, brokenPaths: string[]): Names {
  const { starts, anyWord } = indexes.get(labels) ?? {
    starts: new Set(Array.from(labels, firstWord)),
    anyWord: new RegExp([...new Set(Array.from(labels, longestWord))].join('|') || (labels.size > 0 ? '' : '(?!)')),
  };
  indexes.set(labels, { starts, anyWord });
  const broken = new Set(brokenPaths.map(baseName));
  return {
    isLabel: (name) => labels.has(name),
    mayHoldLabel: (text) => anyWord.test(text),
    labelAt(text) {
      if (!starts.has(firstWord(text))) return undefined;
      const ends = Array.from(text.slice(0, LONGEST_LABEL).matchAll(NAME_END), ({ index }) => index);
      return ends.map((end) => text.slice(0, end)).findLast((name) => labels.has(name));
    },
    isBroken: (file) => broken.has(baseName(file)),
  };
}

const WORD = /[^\s"'`“”‘’()<>,;:=]*[^\s"'`“”‘’()<>,;:=.!?]/g;
const FILE_NAME = /\w\.[a-zA-Z]\w{0,9}$/;

/** The file that free text is about: one that the trial broke, or else the first word that looks like one. */
export function fileIn(text: string, { isBroken }: Names): string | undefined {
  const words = text.match(WORD) ?? [];
  return words.find(isBroken) ?? words.find((word) => FILE_NAME.test(word));
}

const PARAMETERS = /(?<=[^\s[(])(?:\([^()]*\))?(?:\[.*\])?$/;

/** `test_adds[1-2]` and `adds(int)[1]` are runs of the tests `test_adds` and `adds`. */
export const withoutParameters = (name: string): string =>
  name.endsWith(']') || name.endsWith(')') ? name.replace(PARAMETERS, '') : name;

/** A path of suites and a test, and each of its ends: `a > b > c`, `b > c`, `c`. */
export function endsOf(parts: string[], separator: string): string[] {
  const ends = parts.slice(-10);
  for (let index = ends.length - 2; index >= 0; index--) ends[index] += separator + ends[index + 1];
  return ends;
}

/** The names of a test that lies in suites, outermost first. */
export function namesInSuites(suites: string[], name: string): { id: string; aliases: string[] } {
  const parts = [...suites, name];
  return { id: parts.join(' > '), aliases: [...endsOf(parts, ' > '), ...endsOf(parts, '.')] };
}

/** A test that a runner reported inside a suite is told by it from others of its name. */
export const qualified = (test: Test): Test => ({
  ...test,
  ...namesInSuites(test.within!.toReversed(), test.check),
});
