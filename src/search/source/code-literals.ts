// Finds the literals of JavaScript, TypeScript and Python. Other languages are near enough to one of them.
import { type Call, hole, type Literal } from './literal.js';
import { fromPython } from './patterns.js';

export type Syntax = 'javascript' | 'python';

const QUOTED = String.raw`"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`;
const REST = String.raw`(?<number>\d[\d_]*(?:\.\d+| \* \d[\d_]*)*)|(?<name>[\p{L}_$][\p{L}\d_$]*)|\S`;
const TOKENS: Record<Syntax, RegExp> = {
  javascript: new RegExp(String.raw`(?<comment>^#!.*|//.*|/\*[^]*?\*/)|(?<string>${QUOTED})|${REST}`, 'gu'),
  python: new RegExp(
    String.raw`(?<comment>#.*)|(?<prefix>[rRbBfFuU]{0,2})(?<string>"""(?:[^\\]|\\[^])*?"""|'''(?:[^\\]|\\[^])*?'''|${QUOTED})|${REST}`,
    'gu',
  ),
};
const REGEX = /\/((?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+)\/([a-z]*)/y;
/** After these a slash starts a regex. After any other token it divides. */
const BEFORE_REGEX: Record<Syntax, RegExp> = {
  javascript: /^([(,=:[!&|?{;>+]|return|of|in|case|)$/,
  // Python has none. Ruby and Perl, which are read as Python, have `text =~ /x/`.
  python: /^[~(]$/,
};
const KEYWORD = /^(if|elif|for|while|switch|catch|return|in|of|and|or|not|else|with|await|yield)$/;
const TAKES_PATTERN = /^(RegExp|re\.\w+|regexp\.\w+)$/;
const JOINS_PATH = /^((\w+\.)*(join|resolve|joinpath)|Path)$/;
const ESCAPES: Record<string, string> = {
  n: '\n',
  t: '\t',
  r: '\r',
  '\n': '',
  '"': '"',
  "'": "'",
  '`': '`',
  '\\': '\\',
};

function unescaped(text: string): string {
  return text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|u\{([\da-f]{1,5})\}|(033)|([^]))/gi, (whole, ...groups) => {
    const [byte, unit, point, escape, other] = groups as (string | undefined)[];
    const code = byte ?? unit ?? point ?? (escape && '1b');
    return code ? String.fromCodePoint(parseInt(code, 16) || 32) : (ESCAPES[other!] ?? whole);
  });
}

/** A limit is often written as `500 * 1024`. */
const productOf = (text: string): string =>
  String(text.split('*').reduce((product, factor) => product * Number(factor.replaceAll('_', '')), 1));

function pythonString(written: string, prefix: string): string {
  const quotes = /^("""|''')[^]{3}/.test(written) ? 3 : 1;
  const body = written.slice(quotes, -quotes);
  const text = /r/i.test(prefix) ? body : unescaped(body);
  if (!/f/i.test(prefix)) return text;
  return text.replace(/\{\{|\}\}|\{([^{}]*)\}/g, (whole, inner?: string) =>
    inner === undefined ? whole[0]! : hole(inner),
  );
}

/** Reads a template string from its opening backtick. Gives nothing if it never ends. */
function templateAt(source: string, start: number): { text: string; end: number } | undefined {
  let text = '';
  for (let at = start + 1; at < source.length; at++) {
    if (source[at] === '`') return { text: unescaped(text), end: at + 1 };
    if (source[at] === '\\') text += source.slice(at, ++at + 1);
    else if (!source.startsWith('${', at)) text += source[at];
    else {
      const from = (at += 2);
      for (let depth = 1; at < source.length; at++) {
        depth += Number(source[at] === '{') - Number(source[at] === '}');
        if (depth === 0) break;
      }
      text += hole(source.slice(from, at));
    }
  }
  return undefined;
}

const isString = ({ kind }: Literal): boolean => kind === 'text' || kind === 'pattern';

/** Makes one literal of `join(root, 'docs', 'api')` and of `root / "docs" / "api"`, and of `"TO" + "DO"`, by which a gate avoids finding itself. */
function withJoinedParts(literals: Literal[], source: string): Literal[] {
  const joined: Literal[] = [];
  for (const one of literals) {
    const last = joined.at(-1);
    const between = last && isString(last) && isString(one) ? source.slice(last.end, one.start).trim() : '';
    const isPath = between === '/' || (between === ',' && JOINS_PATH.test(one.call?.name ?? ''));
    // In `'names: ' + ', '.join(names)` the second string is no part of the first.
    const isSum = between === '+' && source[one.end] !== '.';
    const sign = isSum ? '' : isPath && last?.kind === 'text' && one.kind === 'text' ? '/' : undefined;
    if (last && sign !== undefined) Object.assign(last, { text: last.text + sign + one.text, end: one.end });
    else joined.push(one);
  }
  return joined;
}

/** `isClosed` is false if the source ends inside a string or a comment. */
export function codeLiterals(source: string, syntax: Syntax): { literals: Literal[]; isClosed: boolean } {
  const literals: Literal[] = [];
  /** For each open bracket, the call that it is in. */
  const open: { call?: Call; isOwn: boolean }[] = [];
  /** Python's `assert` takes its message with no brackets. */
  let assertion: Call | undefined;
  let [previous, callee, calleeStart, isClosed] = ['', '', 0, true];
  const tokens = new RegExp(TOKENS[syntax]);
  for (let match; (match = tokens.exec(source));) {
    const { comment, string, prefix = '', number, name } = match.groups!;
    const [token, start] = [match[0], match.index];
    if (comment) continue;
    if (assertion && open.length === 0 && source.slice(assertion.end, start).includes('\n')) assertion = undefined;
    const call = open.at(-1)?.call ?? assertion;
    const add = (kind: Literal['kind'], text: string, more?: Partial<Literal>) =>
      literals.push({ kind, text, start, end: tokens.lastIndex, call, ...more });
    const addString = (text: string) => {
      const isPattern = TAKES_PATTERN.test(call?.name ?? '') ? previous === '(' : /r/i.test(prefix);
      if (isPattern) add('pattern', '', fromPython(text));
      else add('text', text);
    };
    REGEX.lastIndex = start;
    const regex = token === '/' && BEFORE_REGEX[syntax].test(previous) && REGEX.exec(source);
    if (string) {
      isClosed &&= !(syntax === 'python' && string.length === 2 && source[tokens.lastIndex] === string[0]);
      addString(syntax === 'python' ? pythonString(string, prefix) : unescaped(string.slice(1, -1)));
    } else if (regex) {
      tokens.lastIndex = REGEX.lastIndex;
      add('pattern', regex[1]!, { ignoreCase: regex[2]!.includes('i') });
    } else if (token === '`') {
      const template = templateAt(source, start);
      isClosed &&= template !== undefined;
      tokens.lastIndex = template?.end ?? tokens.lastIndex;
      if (template) addString(template.text);
    } else if (number) add('number', productOf(number));
    else if (name) {
      if (previous === '.' && source[tokens.lastIndex] !== '(') add('key', name);
      [callee, calleeStart] = previous === '.' ? [`${callee}.${name}`, calleeStart] : [name, start];
      if (syntax === 'python' && name === 'assert') assertion = { name, start, end: start };
    } else if ('([{'.includes(token)) {
      const isCall = token === '(' && callee.endsWith(previous) && previous !== '' && !KEYWORD.test(callee);
      const isBlock = token === '{' && syntax === 'javascript' && /^[)>]$/.test(previous);
      const own = { name: callee, start: calleeStart, end: source.length };
      open.push({ call: isCall ? own : isBlock ? undefined : call, isOwn: isCall });
    } else if (')]}'.includes(token)) {
      const closed = open.pop();
      if (closed?.isOwn) closed.call!.end = tokens.lastIndex;
      [callee, calleeStart] = ['', start];
    } else if (syntax === 'javascript' && source.startsWith('/*', start)) isClosed = false;
    if (assertion) assertion.end = tokens.lastIndex;
    previous = regex ? ')' : token;
  }
  return { literals: withJoinedParts(literals, source), isClosed };
}
