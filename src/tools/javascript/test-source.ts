// Finds the suites, tests and hooks in a test file, for what a runner's output leaves unsaid.
import type { Test } from '../../output/diagnostic.js';
import { namesInSuites } from '../../output/names.js';

/** A call such as `it('adds', …)`. */
export interface Block {
  kind: 'suite' | 'test' | 'before' | 'after';
  /** Only where it is written as plain text. */
  title?: string;
  /** Offsets in the file. */
  start: number;
  end: number;
  /** It is written as skipped, or lies in a suite that is. */
  skipped: boolean;
  /** It stands for several tests, as `it.each` does. */
  repeats: boolean;
  parent?: Block;
}

const TOKEN = new RegExp(
  [
    String.raw`//.*|/\*[^]*?(?:\*/|$)`,
    String.raw`'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|\x60(?:\\[^]|[^\x60\\])*\x60?`,
    // A slash starts a regular expression where no value stands before it.
    String.raw`(?<=[(,=:[!&|?>] ?)/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/[\\\n]){1,500}/`,
    String.raw`(?<![\w$.])(?<name>x?(?:describe|suite|it|test)|before(?:All|Each)?|after(?:All|Each)?)(?<modifiers>(?:\.\w+)*)\(`,
    // The second call of `it.each([…])(…)` belongs to the first.
    String.raw`\)\(|[()]`,
  ].join('|'),
  'g',
);
const TITLE = /^\s*(['"`])((?:(?!\1|\$\{)[^\\\n]|\\.)*)\1\s*[,)]/;
const LONGEST_TITLE = 1000;

function kindOf(name: string): Block['kind'] {
  if (/describe|suite/.test(name)) return 'suite';
  return name.includes('before') ? 'before' : name.includes('after') ? 'after' : 'test';
}

/** In the order in which they start, so an inner block comes after the one around it. */
export function blocksIn(source: string): Block[] {
  const blocks: Block[] = [];
  const brackets: (Block | undefined)[] = [];
  let parent: Block | undefined;
  for (const { 0: token, index, groups } of source.matchAll(TOKEN)) {
    const { name, modifiers = '' } = groups!;
    const after = index + token.length;
    if (name) {
      const title = TITLE.exec(source.slice(after, after + LONGEST_TITLE))?.[2]?.replace(/\\(.)/g, '$1');
      const skipped = name.startsWith('x') || /\.(?:skip|todo)\b/.test(modifiers) || parent?.skipped === true;
      const repeats = /\.(?:each|for)\b/.test(modifiers);
      parent = { kind: kindOf(name + modifiers), title, start: index, end: source.length, skipped, repeats, parent };
      blocks.push(parent);
      brackets.push(parent);
    } else if (token === '(') brackets.push(undefined);
    else if (token === ')') {
      const closed = brackets.pop();
      if (closed) [closed.end, parent] = [after, closed.parent];
    }
  }
  return blocks;
}

const suitesOf = ({ parent }: Block): string[] => (parent ? [...suitesOf(parent), parent.title ?? ''] : []);

/** The tests of a file as skipped, for a runner that says so of the file alone. `text` is the line that says it. */
export function skippedTests(blocks: Block[], tool: string, file: string, text: string): Test[] {
  return blocks.flatMap((block): Test[] => {
    if (block.kind !== 'test' || block.title === undefined) return [];
    const names = namesInSuites([file, ...suitesOf(block)], block.title);
    return [
      { kind: 'test', tool, check: block.title, ...names, status: 'skipped', skip: 'unnamed', text, place: { file } },
    ];
  });
}
