// Regular expressions as gates write them, and a short text that matches each of their alternatives.
import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { unique } from '../../base/collections.js';

const POSIX_CLASSES: Record<string, string> = {
  ...{ space: '\\s', blank: ' \\t', digit: '0-9', xdigit: '0-9a-fA-F', alpha: 'a-zA-Z', alnum: 'a-zA-Z0-9' },
  ...{ upper: 'A-Z', lower: 'a-z', punct: '!-/:-@', print: ' -~', graph: '!-~', cntrl: '\\x00-\\x1f' },
};

/** A pattern of grep, sed or awk in JavaScript's syntax. In a basic one, `\|` is what `|` is elsewhere. */
export function fromPosix(pattern: string, isBasic = false): string {
  return pattern.replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|[(){}|+?]/g, (token) => {
    if (token.startsWith('[')) {
      return token
        .replace(/\[:(\w+):\]/g, (_, name: string) => POSIX_CLASSES[name] ?? '')
        .replace(/^(\[\^?)\]/, '$1\\]');
    }
    if (/^\\[<>]$/.test(token)) return '\\b';
    if (token === '\\K') return '';
    if (!isBasic || !/[(){}|+?]/.test(token)) return token;
    return token.length === 1 ? `\\${token}` : token.slice(1);
  });
}

export function fromPython(pattern: string): { text: string; ignoreCase: boolean } {
  const [, flags = '', rest = ''] = /^(?:\(\?([a-z]+)\))?([^]*)$/.exec(pattern)!;
  const tight = flags.includes('x') ? rest.replace(/\s+#.*|\s+/g, '') : rest;
  const text = tight.replaceAll('(?P<', '(?<').replace(/\\[AZ]/g, (anchor) => (anchor === '\\A' ? '^' : '$'));
  return { text, ignoreCase: flags.includes('i') };
}

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export function compile(pattern: string, flags = ''): RegExp | undefined {
  try {
    return new RegExp(pattern, /\\[pu]\{/.test(pattern) ? `${flags}u` : flags);
  } catch {
    return undefined;
  }
}

const MOST_SAMPLES = 40;
const LONGEST_REPEAT = 2000;
/** The characters that read best come first. */
const CHARACTERS = [
  ...'xaXA1 0"\'-_./:=,;#@!*()[]{}<>|$%&+?^~`\\\tbcdefghijklmnopqrstuvwyzBCDEFGHIJKLMNOPQRSTUVWYZ23456789é—😀中\r\n',
];

/** What `.*` or `[^)]*` matches: an x in brackets or quotes, a space between words, and nothing at an end. */
const ANYTHING = '\uf8fe';

const filled = (sample: string): string =>
  sample
    .replace(/(?<=[[("'<])\uf8fe+(?=[\])"'>])/g, 'x')
    .replace(/(?<=\w)\uf8fe+(?=[\w"'])/g, ' ')
    .replaceAll(ANYTHING, '');

type Element = AST.Element | AST.Pattern;

function characterOf(set: AST.Node): string {
  const matches = compile(`^${set.raw}$`);
  const first = set.type === 'CharacterClass' && !set.negate ? set.elements[0] : undefined;
  const own = first?.type === 'CharacterClassRange' ? first.min.value : first?.type === 'Character' ? first.value : 120;
  return CHARACTERS.find((one) => matches?.test(one)) ?? String.fromCodePoint(own);
}

/** The first sample takes the first alternative everywhere. Each of the others differs from it in one place. */
function samplesOfSequence(elements: AST.Element[]): string[] {
  const choices = elements.map(samplesOfElement);
  const usual = choices.map(([first = '']) => first);
  const others = choices.flatMap((own, index) => own.slice(1).map((one) => usual.with(index, one).join('')));
  return [usual.join(''), ...others].slice(0, MOST_SAMPLES);
}

function samplesOfElement(element: Element): string[] {
  switch (element.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup':
      return element.alternatives.flatMap(({ elements }) => samplesOfSequence(elements));
    case 'Character':
      return [String.fromCodePoint(element.value)];
    case 'Quantifier': {
      const samples = samplesOfElement(element.element);
      if (element.min > 0) return samples.map((one) => one.repeat(Math.min(element.min, LONGEST_REPEAT)));
      // An optional group, as in `tauri(-build)?`, is a part that could be removed.
      return element.element.type.endsWith('Group')
        ? ['', ...samples]
        : [/^(\.|\[\^.*)$/.test(element.element.raw) ? ANYTHING : ''];
    }
    case 'Assertion':
      return 'negate' in element && !element.negate && 'alternatives' in element
        ? element.alternatives.flatMap(({ elements }) => samplesOfSequence(elements))
        : [''];
    case 'Backreference':
      return samplesOfElement([element.resolved].flat()[0]!).slice(0, 1);
    default:
      return [characterOf(element)];
  }
}

function parsed(pattern: string): AST.Pattern | undefined {
  try {
    return new RegExpParser().parsePattern(pattern, 0, pattern.length, { unicode: /\\[pu]\{/.test(pattern) });
  } catch {
    return undefined;
  }
}

/** A text for each alternative. It is made from the pattern's shape: the pattern is not run, so it cannot hang. */
export function samplesOf(pattern: string): string[] {
  const tree = parsed(pattern);
  const samples = tree
    ? samplesOfElement(tree)
        .map(filled)
        .map((one) => (/\S/.test(one) ? one.trimStart() : one))
    : [];
  // `(^|\s)TODO` has two samples that are the same to a reader.
  const isAlike = (one: string, other: string) => /\w/.test(one) && one.replace(/^\W|\W$/g, '') === other;
  return unique(samples)
    .filter((one, _, all) => one !== '' && !all.some((other) => other !== one && isAlike(one, other)))
    .slice(0, MOST_SAMPLES);
}
