import glob from 'fast-glob';
import picomatch from 'picomatch';
import type { ArithmeticExpression, ParameterExpansionPart, ParsedScript, Word, WordPart } from 'unbash';
import { isKnown, UNKNOWN } from './unknown.js';

/** What the words of a command can refer to. */
export interface Scope {
  /** A plain variable has one value, and an array or `@` any number. One that is not set has no list. */
  get(name: string): string[] | undefined;
  set(name: string, value: string): void;
  /** What a variable that is not set expands to: nothing, or `UNKNOWN` if the environment may hold it. */
  missing(name: string): string;
  substitute(script: ParsedScript): string;
}

export const matchesPattern = (text: string, pattern: string): boolean =>
  /^\*+$/.test(pattern) ||
  text === pattern ||
  (/[*?[(]/.test(pattern) &&
    picomatch.isMatch(text, pattern, { bash: true, dot: true, nonegate: true, nobrace: true }));

/** `a{1,2}` is `a1` and `a2`. */
export const expandBraces = (text: string): string[] =>
  text ? glob.generateTasks(text).flatMap(({ patterns }) => patterns) : [];

function parameter(part: ParameterExpansionPart, scope: Scope): string[] {
  const { parameter: name, prefix, index, operation } = part;
  // `${!name}` is the variable whose name is in `name`.
  const named = prefix === '!' && !index && !/[@*]\}$/.test(part.text) ? scope.get(name)?.[0] : undefined;
  if (named && /^\w+$/.test(named)) return parameter({ ...part, parameter: named, prefix: undefined }, scope);
  const all = scope.get(name);
  const isList = ['@', '*'].includes(index?.text ?? name);
  const values = isList ? all : all?.slice(index ? Number(expandText(index, scope)) : 0).slice(0, 1);
  const text = values?.length ? values.join(' ') : undefined;
  if (prefix === '!' || (index && !isList && !/^\d+$/.test(expandText(index, scope)))) return [UNKNOWN];
  if (prefix === '#') {
    return [isList ? String(all?.length ?? 0) : isKnown(text ?? '') ? String(text?.length ?? 0) : UNKNOWN];
  }
  if (!operation) return values ?? (isList ? [] : [scope.missing(name)]);
  if (operation.type !== 'Default') return [UNKNOWN];
  const isSet = operation.operator.startsWith(':') ? Boolean(text) : text !== undefined;
  if (operation.operator.endsWith('+')) return [isSet ? expandText(operation.operand, scope) : ''];
  if (isSet) return values!;
  if (operation.operator.endsWith('?')) return [UNKNOWN];
  const fallback = expandText(operation.operand, scope);
  if (operation.operator.endsWith('=')) scope.set(name, fallback);
  return [fallback];
}

function valuesOf(part: WordPart, scope: Scope): string[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
    case 'Glob':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.length === 1
        ? valuesOf(part.parts[0]!, scope)
        : [part.parts.map((inner) => valuesOf(inner, scope).join(' ')).join('')];
    case 'SimpleExpansion': {
      const name = part.text.slice(1);
      const values = scope.get(name) ?? [scope.missing(name)];
      return name === '@' ? values : [name === '*' ? values.join(' ') : (values[0] ?? '')];
    }
    case 'ParameterExpansion':
      return parameter(part, scope);
    case 'CommandExpansion':
      return [part.script ? scope.substitute(part.script) : UNKNOWN];
    case 'ProcessSubstitution':
      if (part.script) scope.substitute(part.script);
      return [UNKNOWN];
    case 'ArithmeticExpansion': {
      const value = calculate(part.expression, scope);
      return [Number.isNaN(value) ? UNKNOWN : String(value)];
    }
    default:
      return [part.text];
  }
}

/** A word as one text, as in an assignment. */
export const expandText = (word: Word, scope: Scope): string =>
  word.parts?.map((part) => valuesOf(part, scope).join(' ')).join('') ?? word.value;

const IS_SPLIT = new Set(['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion']);

/** A word as the arguments that it becomes. Globs stay as they are written. */
export function expandWord(word: Word, scope: Scope): string[] {
  if (!word.parts) return [word.value];
  const fields: string[] = [];
  let isOpen = false;
  for (const part of word.parts) {
    const values = valuesOf(part, scope);
    const isSplit = IS_SPLIT.has(part.type);
    for (const [index, piece] of (isSplit ? values.join(' ').split(/\s+/) : values).entries()) {
      if (index > 0) isOpen = false;
      if (isSplit && piece === '') continue;
      fields.push((isOpen ? fields.pop() : '') + piece);
      isOpen = true;
    }
  }
  return fields;
}

const OPERATORS: Record<string, (left: number, right: number) => number | boolean> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '|': (a, b) => a | b,
  '&': (a, b) => a & b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '&&': (a, b) => a !== 0 && b !== 0,
  '||': (a, b) => a !== 0 || b !== 0,
};

export const operate = (operator: string, left: number, right: number): number =>
  Number.isNaN(left + right) ? NaN : Number(OPERATORS[operator]?.(left, right));

/** The value of `$(( … ))`, or NaN if it is not known. */
export function calculate(node: ArithmeticExpression | undefined, scope: Scope): number {
  const assign = (target: ArithmeticExpression, value: number) => {
    if (target.type === 'ArithmeticWord') scope.set(target.value, Number.isNaN(value) ? UNKNOWN : String(value));
    return value;
  };
  switch (node?.type) {
    case 'ArithmeticGroup':
      return calculate(node.expression, scope);
    case 'ArithmeticWord': {
      const text = node.parts?.map((part) => valuesOf(part, scope).join(' ')).join('') ?? node.value;
      const name = /^(?:\$(?=.)|(?=[a-z_]))(\w+|[?#])$/i.exec(text)?.[1];
      return Number(name === undefined ? text : (scope.get(name)?.[0] ?? scope.missing(name)));
    }
    case 'ArithmeticUnary': {
      const value = calculate(node.operand, scope);
      if (node.operator === '!') return operate('==', value, 0);
      if (node.operator.length === 1) return operate(node.operator, 0, value);
      const changed = assign(node.operand, operate(node.operator[0]!, value, 1));
      return node.prefix ? changed : value;
    }
    case 'ArithmeticBinary': {
      const [left, right] = [calculate(node.left, scope), calculate(node.right, scope)];
      if (node.operator === '=') return assign(node.left, right);
      if (node.operator in OPERATORS || !node.operator.endsWith('=')) return operate(node.operator, left, right);
      return assign(node.left, operate(node.operator.slice(0, -1), left, right));
    }
    default:
      return NaN;
  }
}
