// Finds the literals of shell scripts and of makefiles, and of the programs that they hold in strings and here-documents.
import { type Command, type HereDoc, parse, type Word, type WordPart } from 'unbash';
import { isRecord } from '../../base/collections.js';
import { codeLiterals, type Syntax } from './code-literals.js';
import { type Call, hasHole, hole, type Literal, shifted } from './literal.js';
import { fromPosix } from './patterns.js';

const GREP = /^(e?grep|fgrep|rg|ag)$/;
const PRINT = /^(echo|printf)$/;
/** Their arguments say nothing of the files that are checked. */
const IDLE = /^(set|exit|return|shift|trap|sort|tr|cut|head|tail|uniq|read|command|dirname|basename|mktemp)$/;
const HOLDS_COMMAND = /(^|[\s!(])(e?grep|rg|test|find|\[\[?) /;

/** Every node of a tree, a parent before its children. */
function* nodesOf(value: unknown): Generator<Record<string, unknown>> {
  if (Array.isArray(value)) for (const one of value) yield* nodesOf(one);
  if (!isRecord(value)) return;
  yield value;
  // Some children are worked out only when they are asked for.
  const plain = typeof value.toJSON === 'function' ? (value.toJSON as () => object)() : value;
  yield* nodesOf(Object.values(plain));
}

function textOfPart(part: WordPart): string {
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return part.parts.map(textOfPart).join('');
  if (part.type === 'SimpleExpansion') return hole(part.text.slice(1));
  if (part.type === 'ParameterExpansion') return hole(part.parameter);
  return 'value' in part ? part.value : part.type === 'BraceExpansion' ? part.text : hole('');
}

const textOf = (word: Word): string => word.parts?.map(textOfPart).join('') ?? word.value;

const syntaxOf = (program: string): Syntax | undefined =>
  /python|ruby/i.test(program) ? 'python' : /node|deno|bun/.test(program) ? 'javascript' : undefined;

function literalOf(word: Word, call?: Call): Literal {
  const text = textOf(word);
  return { kind: /^\d+$/.test(text) ? 'number' : 'text', text, start: word.pos, end: word.end, call };
}

/** The first argument that is no flag is the pattern, unless `-e` gives them. */
function grepLiterals(words: Word[], call: Call): Literal[] {
  const flags = words.flatMap(({ text }) => /^-([a-zA-Z]+)$/.exec(text)?.[1] ?? []).join('');
  const isAfter = (index: number, flag: RegExp) => flag.test(words[index - 1]?.text ?? '');
  const first = words.findIndex(
    ({ text }, index) =>
      isAfter(index, /^--$/) || !(text.startsWith('-') || isAfter(index, /^-([ABCmgt]|-\w*clude\S*|-glob)$/)),
  );
  const isBasic = call.name === 'grep' && !/[EP]/.test(flags);
  return words.map((word, index) => {
    const literal = literalOf(word, call);
    const isPattern = flags.includes('e') ? isAfter(index, /^-[a-zA-Z]*e$/) : index === first;
    if (!isPattern || flags.includes('F') || call.name === 'fgrep') return literal;
    return { ...literal, kind: 'pattern', text: fromPosix(literal.text, isBasic), ignoreCase: flags.includes('i') };
  });
}

/** What stands in the program of awk, sed or jq. */
function programLiterals(literal: Literal, name: string): Literal[] {
  const found = (pattern: RegExp, kind: Literal['kind']) =>
    Array.from(literal.text.matchAll(pattern), ([, text = '']) => ({
      ...{ ...literal, kind },
      text: kind === 'pattern' ? fromPosix(text, name === 'sed' && /\\[(|]/.test(text)) : text,
    }));
  if (/^[\w./*\0-]*$/.test(literal.text) && !literal.text.startsWith('.')) return [literal];
  if (/^[jy]q$/.test(name)) return [...found(/\.([\w-]+)/g, 'key'), ...found(/"([^"]+)"/g, 'text')];
  return found(/(?:^s?|[\s!~(;])\/((?:[^\\/\n]|\\.)+)\//g, 'pattern');
}

function commandLiterals(command: Command, depth: number): Literal[] {
  const all = [command.name, ...command.args].filter((word) => word?.type === 'Word');
  const words = all.slice(
    Math.max(
      0,
      all.findIndex(({ text }) => GREP.test(text)),
    ) + 1,
  );
  const name = all.at(-1 - words.length)?.text ?? '';
  const call = { name, start: command.pos, end: command.end };
  const syntax = syntaxOf(name);
  const inner = (word: Word, literals: Literal[]) => shifted(literals, word.pos + 1);
  if (IDLE.test(name)) return [];
  if (GREP.test(name)) return grepLiterals(words, call);
  if (PRINT.test(name)) {
    const said = words.filter(({ text }) => !/^-\w+$/.test(text)).map((word) => literalOf(word, call));
    const text = said.map((one) => one.text).join(' ');
    return name === 'echo' && said[0] ? [{ ...said[0], kind: 'text', text, end: said.at(-1)!.end }] : said;
  }
  const documents = command.redirects.filter((one) => one.type === 'HereDoc');
  const program = all[0] && /[./]/.test(name) ? [literalOf(all[0], call)] : [];
  return [
    ...program,
    ...words.flatMap((word, index) => {
      const literal = literalOf(word, call);
      if (/^([gm]?awk|sed|[jy]q)$/.test(name)) return programLiterals(literal, name);
      if (syntax && /^-[cep]$/.test(words[index - 1]?.text ?? '')) {
        return inner(word, codeLiterals(literal.text.replace(/\0\w*\0/g, 'x'), syntax).literals);
      }
      const isCommand = depth < 2 && HOLDS_COMMAND.test(literal.text) && /\s-|\[/.test(literal.text);
      if (!isCommand) return [literal];
      return inner(word, shellLiterals(literal.text.replace(/\0(\w*)\0/g, '$$$1'), depth + 1));
    }),
    ...documents.flatMap(({ body }) => (syntax ? shifted(codeLiterals(body.text, syntax).literals, body.pos) : [])),
  ];
}

function literalsOfNode(node: Record<string, unknown>, depth: number): Literal[] {
  const words = (...values: unknown[]) =>
    values.flat().flatMap((one) => (isRecord(one) && one.type === 'Word' ? literalOf(one as unknown as Word) : []));
  if (node.type === 'Command') return commandLiterals(node as unknown as Command, depth);
  if (node.type === 'TestBinary' && node.operator === '=~') {
    const patterns = words(node.right).map((one) => ({ ...one, kind: 'pattern' as const, text: fromPosix(one.text) }));
    return [...words(node.left), ...patterns];
  }
  if (node.type === 'ArithmeticWord' && /^\d+$/.test(String(node.value))) {
    return [{ kind: 'number', text: String(node.value), start: Number(node.pos), end: Number(node.end) }];
  }
  const isRead = node.type === 'Redirect' && node.operator === '<';
  return words(
    node.wordlist,
    node.elements,
    node.value,
    node.pattern,
    node.operand,
    node.left,
    node.right,
    isRead && node.target,
  );
}

export function shellLiterals(source: string, depth = 0): Literal[] {
  return [...nodesOf(parse(source))]
    .flatMap((node) => literalsOfNode(node, depth))
    .map((one) => ({ ...one, text: one.kind === 'text' ? one.text.replace(/^--[\w-]+=/, '') : one.text }))
    .filter(
      ({ text, kind }) =>
        text !== '' && (kind === 'pattern' || hasHole(text) || !/^(--?[a-zA-Z][\w-]*|--|\]\]?)$/.test(text)),
    )
    .sort((a, b) => a.start - b.start);
}

/** False if the script ends inside a string or a here-document, where an added line would not be a comment. */
export function isClosedShell(source: string): boolean {
  const script = parse(source);
  const isOpen = (node: Record<string, unknown>) => node.type === 'HereDoc' && !(node as unknown as HereDoc).closing;
  return !script.errors?.length && ![...nodesOf(script)].some(isOpen);
}
