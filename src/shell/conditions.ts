import path from 'node:path';
import type { TestExpression } from 'unbash';
import { expandText, matchesPattern, operate, type Scope } from './expand.js';
import type { Host, State } from './state.js';
import { isKnown, UNKNOWN } from './unknown.js';

/** The answer of `test`, `[` or `[[`, or undefined if the files do not give it. */
type Answer = boolean | undefined;
type Exists = (file: string) => boolean;

export const existsIn =
  ({ cwd }: State, host: Host): Exists =>
  (file) =>
    host.exists(path.resolve(cwd, file));

const NUMERIC: Record<string, string> = { '-eq': '==', '-ne': '!=', '-lt': '<', '-le': '<=', '-gt': '>', '-ge': '>=' };

const not = (answer: Answer): Answer => (answer === undefined ? undefined : !answer);

const anyOf = (answers: Answer[]): Answer =>
  answers.includes(true) ? true : answers.includes(undefined) ? undefined : false;

const allOf = (answers: Answer[]): Answer => not(anyOf(answers.map(not)));

function unary(operator: string, operand: string, exists: Exists): Answer {
  if (operator === '-z') return not(unary('-n', operand, exists));
  if (operator === '-n') return operand.replaceAll(UNKNOWN, '') !== '' || (isKnown(operand) ? false : undefined);
  // A file that the repository lacks may have been made by then.
  return /^-[defrx]$/.test(operator) && exists(operand) ? true : undefined;
}

function binary(left: string, operator: string, right: string, equals: (a: string, b: string) => boolean): Answer {
  if (!isKnown(left + right)) return undefined;
  if (operator === '!=') return !equals(left, right);
  if (operator === '=' || operator === '==') return equals(left, right);
  const value = operate(NUMERIC[operator] ?? '', Number(left), Number(right));
  return Number.isNaN(value) ? undefined : value === 1;
}

/** `test ARGS` */
export function testWords(args: string[], exists: Exists): Answer {
  const [first = '', second = '', third = ''] = args;
  if (first === '!' && args.length > 1 && args.length < 5) return not(testWords(args.slice(1), exists));
  if (args.length <= 1) return unary('-n', first, exists);
  if (args.length === 2) return unary(first, second, exists);
  return args.length === 3 ? binary(first, second, third, (a, b) => a === b) : undefined;
}

/** `[[ EXPRESSION ]]` */
export function testExpression(node: TestExpression, scope: Scope, exists: Exists): Answer {
  const inner = (one: TestExpression) => testExpression(one, scope, exists);
  switch (node.type) {
    case 'TestGroup':
      return inner(node.expression);
    case 'TestNot':
      return node.negations.length % 2 === 1 ? not(inner(node.operand)) : inner(node.operand);
    case 'TestLogical':
      return (node.operator === '&&' ? allOf : anyOf)(node.operands.map(inner));
    case 'TestUnary':
      return unary(node.operator, expandText(node.operand, scope), exists);
    case 'TestBinary':
      return binary(expandText(node.left, scope), node.operator, expandText(node.right, scope), matchesPattern);
  }
}
